// A pool of NVMM surfaces, from DeepStream's own library.
#pragma once

#include "gst/handles.h"

namespace tonemap::gst {

// A configured pool for fixed NVMM caps. Throws if DeepStream is missing, or refuses the caps.
Pool make_nvmm_pool(GstCaps* caps, int device_id, guint min_buffers, guint max_buffers);

}  // namespace tonemap::gst
