// The element's link to a GPU, through the CUDA context that it shares with its neighbours.
#pragma once

#include <memory>
#include <stdexcept>

#include "gst/handles.h"
#include "gst/runner/runner.h"

namespace tonemap::gst {

// This machine or this build cannot use CUDA at all, as opposed to a request that went wrong.
class NoGpu : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Who else touches a stream's frames on the GPU. DeepStream works in the primary CUDA context, and GStreamer's CUDA
// elements in a context of their own.
enum class CudaUsers : std::uint8_t { kGStreamer, kDeepStream, kBoth };

// An open device.
class Gpu {
 public:
  Gpu() = default;
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
  virtual ~Gpu() = default;

  virtual int device_id() const = 0;

  virtual std::unique_ptr<Runner> make_runner(CudaUsers users) const = 0;

  // Returns `offered` if it is a CUDA pool on this context, and otherwise a new pool. `offered` may be null.
  virtual Pool device_pool(GstBufferPool* offered) const = 0;
  virtual void configure_device_pool(GstStructure* config) const = 0;

  // An allocator of pinned system memory, which the device copies at full speed.
  virtual ObjectRef<GstAllocator> pinned_allocator() const = 0;
};

// Shares a CUDA context with the pipeline. Any thread may call it.
class GpuSharing {
 public:
  GpuSharing() = default;
  GpuSharing(const GpuSharing&) = delete;
  GpuSharing& operator=(const GpuSharing&) = delete;
  virtual ~GpuSharing() = default;

  // Takes the application's context or a neighbour's, or makes one. `device_id` may be -1 for any.
  virtual std::unique_ptr<Gpu> open(int device_id) = 0;
  virtual void close() {}

  // If the buffer is in another CUDA context on an acceptable device, switches to that context and returns it.
  // Otherwise returns null.
  virtual std::unique_ptr<Gpu> follow(GstBuffer* /*input*/) { return nullptr; }

  virtual void set_context(GstContext* /*context*/) {}
  virtual bool answer_context_query(GstQuery* /*query*/) { return false; }
};

std::unique_ptr<GpuSharing> make_gpu_sharing(GstElement* element);

// Copies to or from the memory of DeepStream on a GPU, and waits for the copy.
void copy_nvmm_bytes(int device_id, std::uint8_t* to, const std::uint8_t* from, std::size_t bytes);

}  // namespace tonemap::gst
