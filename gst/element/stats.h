// The structure of the cudatonemap-stats message.
#pragma once

#include "core/report.h"
#include "gst/handles.h"

namespace tonemap::gst {

Structure stats_structure(const Report& report);

}  // namespace tonemap::gst
