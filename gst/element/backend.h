// The processor that one run of the element works on, and the GPU that its buffers may need either way.
#pragma once

#include <memory>

#include "gst/memory/gpu.h"

namespace tonemap::gst {

class ActiveBackend {
 public:
  // Opens the GPU if one is to be used.
  ActiveBackend(GstElement* element, GpuSharing& sharing, const Options& options);

  bool uses_cuda() const { return uses_cuda_; }
  int device_id() const;

  // Null if none is open.
  const Gpu* gpu() const { return gpu_.get(); }

  // The CPU engine needs a GPU too, if its output is in CUDA memory.
  void open_gpu_for_output();

  std::unique_ptr<Runner> make_runner(const VideoCaps& input, const VideoCaps& output) const;

  // If the buffer is in another CUDA context, releases the mapper's engine, moves there and returns true.
  bool follow_context(GstBuffer* input, Mapper& mapper);

 private:
  GstElement* element_;
  GpuSharing& sharing_;
  int wanted_device_id_;
  bool uses_cuda_ = false;
  std::unique_ptr<Gpu> gpu_;
};

}  // namespace tonemap::gst
