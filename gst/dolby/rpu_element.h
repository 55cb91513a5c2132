// The dolbyrpuparse element.
#pragma once

#include <gst/gst.h>

namespace tonemap::gst {

GType gst_dolby_rpu_parse_get_type();

}  // namespace tonemap::gst
