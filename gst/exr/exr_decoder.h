// The exrfloatdec element.
#pragma once

#include <gst/gst.h>

namespace tonemap::gst {

GType gst_exr_float_dec_get_type();

}  // namespace tonemap::gst
