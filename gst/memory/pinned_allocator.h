// System memory that the device copies at full speed. To other elements it is ordinary memory.
#pragma once

#include "gst/handles.h"
#include "gst/memory/cuda_interop.h"

namespace tonemap::gst {

ObjectRef<GstAllocator> make_pinned_allocator(CudaContext context);

}  // namespace tonemap::gst
