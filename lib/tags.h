// An output's tags and light levels, as the structs of cudatonemap.h.
#pragma once

#include "lib/cudatonemap.h"
#include "mapper/mapper.h"

namespace tonemap::lib {

LightLevels light_levels_of(const CudaTonemapLightLevels& levels);
CudaTonemapTags tags_of(const OutputFacts& facts);

}  // namespace tonemap::lib
