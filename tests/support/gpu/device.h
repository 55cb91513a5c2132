// CUDA memory and contexts, as an application or a neighbouring element would have them.
#pragma once

#include <cstdint>

#include "gst/memory/cuda_interop.h"
#include "tests/support/buffers.h"

namespace test {

using tonemap::gst::CurrentContext;

class Device {
 public:
  // A new context on the first GPU.
  Device();

  // One for the whole program, as a context is slow to make.
  static const Device& lasting();

  const tonemap::gst::CudaContext& context() const { return context_; }
  GstContext* shared() const { return shared_.get(); }

  // The same, but one that a pipeline keeps when it goes to NULL.
  tonemap::gst::MiniRef<GstContext> lasting_context() const;

  // A pool of frames. With `own_stream`, and GStreamer 1.24 or later, they have a stream that nothing else uses.
  tonemap::gst::Pool pool(const Video& video, bool own_stream, guint max_buffers = 0) const;

  // Any bytes as CUDA memory.
  Buffer upload(const Bytes& bytes) const;

  // On the whole device, by every process.
  std::int64_t used_bytes() const;

 private:
  tonemap::gst::CudaContext context_;
  tonemap::gst::MiniRef<GstContext> shared_;
};

Buffer acquire(const tonemap::gst::Pool& pool);

// A frame of `pool`, already on the device.
Buffer device_frame(const tonemap::gst::Pool& pool, const Picture& codes, const Video& video);

// Null for system memory.
GstObject* context_of(GstBuffer* buffer);

}  // namespace test
