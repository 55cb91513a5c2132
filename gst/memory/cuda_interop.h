// What the rest of the element needs of GStreamer's CUDA library. cuda_interop.cpp makes every call into it.
#pragma once

#include <gst/video/video.h>

#include "cuda/runtime/context.h"
#include "cuda/runtime/stream_choice.h"
#include "gst/handles.h"

namespace tonemap::gst {

// A GstCudaContext.
using CudaContext = ObjectRef<GstObject>;

cuda::ContextHandle handle_of(const CudaContext& context);

struct CurrentContext : cuda::ContextScope {
  explicit CurrentContext(const CudaContext& context) noexcept : ContextScope(handle_of(context)) {}
};

// How to map a buffer for work on a context.
struct Placement {
  cuda::FrameStream stream;
  GstMapFlags flags;
  const GstVideoInfo* layout;  // null for system memory
};

// CUDA memory of another context counts as system memory: a plain map downloads it.
Placement placement_of(GstBuffer* buffer, const CudaContext& context, GstMapFlags access);

// True if this was built against GStreamer 1.22 but runs on a later version, whose memory has streams that it cannot
// see.
bool streams_are_hidden();

}  // namespace tonemap::gst
