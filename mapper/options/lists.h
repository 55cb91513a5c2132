// The properties whose values are lists of numbers: how each is read, checked and stored.
#pragma once

#include "mapper/options/table.h"

namespace tonemap::lists {

ListKind region();
ListKind knees();
ListKind gains();
ListKind matrix();
ListKind probes();
ListKind crop();
ListKind vignetting();
ListKind fill();
ListKind camera_matrix();
ListKind distortion();
ListKind lens_size();
ListKind view();

}  // namespace tonemap::lists
