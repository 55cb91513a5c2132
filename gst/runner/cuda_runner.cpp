#include "gst/runner/cuda_runner.h"

#include <optional>
#include <utility>

#include "cuda/runtime/context.h"
#include "cuda/runtime/resources.h"
#include "gst/memory/mapped_frame.h"
#include "gst/nvmm/nvmm_frame.h"

namespace tonemap::gst {
namespace {

class PlacedFrame {
 public:
  // An NVMM frame names no stream. The engine therefore starts after the default stream's work, and the frame is
  // finished before it is pushed, which is what DeepStream's elements expect of one another.
  PlacedFrame(PadBuffer pad, const CudaContext& context, int device_id, GstMapFlags access) {
    if (pad.caps.memory == Memory::kNvmm) {
      const NvmmFrame& surface = surface_.emplace(pad.buffer, pad.caps, access);
      surface.check_device(device_id);
      frame_ = surface.frame();
      return;
    }
    const Placement placement = placement_of(pad.buffer, context, access);
    const GstVideoInfo& layout = placement.layout != nullptr ? *placement.layout : pad.caps.info;
    frame_ = mapped_.emplace(pad.buffer, pad.caps, layout, placement.flags).frame();
    frame_.on_device = placement.stream.on_device;
    frame_.stream = placement.stream.stream;
  }

  const Frame& frame() const { return frame_; }

 private:
  std::optional<NvmmFrame> surface_;
  std::optional<MappedFrame> mapped_;
  Frame frame_;
};

// From another context, the engine's stream cannot be ordered after DeepStream's default stream.
void wait_for_deepstream(int device_id) {
  const cuda::ContextScope primary(cuda::primary_context(device_id));
  primary.check();
  cuda::wait(cudaStreamLegacy);
}

class CudaRunner final : public Runner {
 public:
  CudaRunner(CudaContext context, int device_id, CudaUsers users)
      : context_(std::move(context)), device_id_(device_id), users_(users) {}

  // The GPU takes turns between contexts, so the engine joins the one that its frames are used in.
  std::optional<Device> device() const override {
    return Device{device_id_,
                  users_ == CudaUsers::kDeepStream ? cuda::primary_context(device_id_) : handle_of(context_)};
  }

  Readiness submit(PadBuffer input, PadBuffer output, FrameJob job, const FrameTime& time, Mapper& mapper) override {
    const PlacedFrame source(input, frames_context(), device_id_, GST_MAP_READ);
    const PlacedFrame target(output, frames_context(), device_id_, GST_MAP_WRITE);
    if (users_ == CudaUsers::kBoth) wait_for_deepstream(device_id_);
    job.input = source.frame();
    job.output = target.frame();
    job.streams_unknown = streams_hidden_ && users_ != CudaUsers::kDeepStream;
    InputOwner owner(gst_buffer_ref(input.buffer), [](void* buffer) { gst_buffer_unref(GST_BUFFER(buffer)); });
    return mapper.submit(job, time, std::move(owner));
  }

 private:
  // Caps of system memory may come with CUDA memory. In the primary context, that is of another context like any other.
  const CudaContext& frames_context() const {
    static const CudaContext kNone;
    return users_ == CudaUsers::kDeepStream ? kNone : context_;
  }

  CudaContext context_;
  int device_id_;
  CudaUsers users_;
  bool streams_hidden_ = streams_are_hidden();
};

}  // namespace

std::unique_ptr<Runner> make_cuda_runner(CudaContext context, int device_id, CudaUsers users) {
  return std::make_unique<CudaRunner>(std::move(context), device_id, users);
}

}  // namespace tonemap::gst
