// The cudatonemap element.
#pragma once

#include <gst/gst.h>

namespace tonemap::gst {

GType gst_cuda_tonemap_get_type();

}  // namespace tonemap::gst
