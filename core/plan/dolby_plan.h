// From a frame's Dolby Vision metadata to the constants and tables of its decoding.
#pragma once

#include "core/format/dolby.h"
#include "core/pixel/pixel_params.h"

namespace tonemap {

// Leaves `tables` null, for the caller to point at the engine's copy.
DolbyParams plan_dolby(const DolbyMetadata& metadata);

void fill_dolby_tables(const DolbyCurves& curves, DolbyTables& tables);

}  // namespace tonemap
