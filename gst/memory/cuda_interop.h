// What the rest of the element needs of GStreamer's CUDA library. cuda_interop.cpp makes every call into it.
#pragma once

#include <gst/video/video.h>

#include "cuda/runtime/stream_choice.h"
#include "gst/handles.h"

namespace tonemap::gst {

// A GstCudaContext.
using CudaContext = ObjectRef<GstObject>;

// Makes a context current on this thread. A runtime call outside one would silently start another context.
class CurrentContext {
 public:
  explicit CurrentContext(const CudaContext& context) noexcept;
  CurrentContext(const CurrentContext&) = delete;
  CurrentContext& operator=(const CurrentContext&) = delete;
  ~CurrentContext();

  // Throws if the context could not be made current. Destructors skip this check.
  void check() const;

 private:
  bool pushed_;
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
