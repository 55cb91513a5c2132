// From a frame's Dolby Vision metadata to the constants and tables of its decoding.
#pragma once

#include "core/format/dolby.h"
#include "core/pixel/pixel_params.h"

namespace tonemap {

// `tables` is where the shader will find the result of fill_dolby_tables().
DolbyParams plan_dolby(const DolbyMetadata& metadata, const DolbyTables* tables);

void fill_dolby_tables(const DolbyCurves& curves, DolbyTables& tables);

}  // namespace tonemap
