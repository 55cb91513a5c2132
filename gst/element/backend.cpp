#include "gst/element/backend.h"

#include <algorithm>
#include <string>

#include "gst/messages.h"

namespace tonemap::gst {
namespace {

CudaUsers cuda_users(const VideoCaps& input, const VideoCaps& output) {
  if (input.memory != Memory::kNvmm && output.memory != Memory::kNvmm) return CudaUsers::kGStreamer;
  return input.memory == Memory::kCuda || output.memory == Memory::kCuda ? CudaUsers::kBoth : CudaUsers::kDeepStream;
}

[[noreturn]] void refuse_cuda(const char* wish, const NoGpu& cause) {
  throw Failure(GST_RESOURCE_ERROR_NOT_FOUND, std::string(wish) + " needs a CUDA GPU, but " + cause.what());
}

}  // namespace

ActiveBackend::ActiveBackend(GstElement* element, GpuSharing& sharing, const Options& options)
    : element_(element), sharing_(sharing), wanted_device_id_(options.device_id) {
  if (options.backend == Backend::kCpu) return;
  try {
    gpu_ = sharing_.open(wanted_device_id_);
    uses_cuda_ = true;
    GST_INFO_OBJECT(element_, "Using CUDA, as there is a usable GPU");
  } catch (const NoGpu& cause) {
    if (options.backend == Backend::kCuda) refuse_cuda("backend=cuda", cause);
    GST_INFO_OBJECT(element_, "Using the CPU, as %s", cause.what());
  }
}

int ActiveBackend::device_id() const { return gpu_ ? gpu_->device_id() : std::max(wanted_device_id_, 0); }

void ActiveBackend::open_gpu_for_output() try {
  if (!gpu_) gpu_ = sharing_.open(wanted_device_id_);
} catch (const NoGpu& cause) {
  refuse_cuda("Output in CUDA memory", cause);
}

std::unique_ptr<Runner> ActiveBackend::make_runner(const VideoCaps& input, const VideoCaps& output) const {
  return uses_cuda_ ? gpu_->make_runner(cuda_users(input, output)) : make_host_runner();
}

bool ActiveBackend::follow_context(GstBuffer* input, Mapper& mapper) {
  std::unique_ptr<Gpu> other = uses_cuda_ ? sharing_.follow(input) : nullptr;
  if (!other) return false;
  GST_INFO_OBJECT(element_, "Moving to the CUDA context of the input");
  mapper.release_engine();
  gpu_ = std::move(other);
  return true;
}

}  // namespace tonemap::gst
