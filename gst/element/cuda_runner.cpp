#include "gst/element/cuda_runner.h"

#include <utility>

#include "cuda/engine.h"
#include "cuda/runtime/resources.h"
#include "gst/memory/input_keeper.h"
#include "gst/memory/mapped_frame.h"

namespace tonemap::gst {
namespace {

class PlacedFrame {
 public:
  PlacedFrame(PadBuffer pad, const CudaContext& context, GstMapFlags access)
      : placement_(placement_of(pad.buffer, context, access)),
        mapped_(pad.buffer, pad.caps, placement_.layout != nullptr ? *placement_.layout : pad.caps.info,
                placement_.flags) {}

  FrameStream stream() const { return placement_.stream; }
  Frame frame() const { return {mapped_.frame().planes, mapped_.frame().strides_bytes, placement_.stream.on_device}; }

 private:
  Placement placement_;
  MappedFrame mapped_;
};

class CudaRunner final : public Runner {
 public:
  CudaRunner(CudaContext context, const StreamConfig& config) : context_(std::move(context)) {
    const CurrentContext current(context_);
    current.check();
    device_ = std::make_unique<DeviceParts>(context_, config);
  }
  CudaRunner(const CudaRunner&) = delete;
  CudaRunner& operator=(const CudaRunner&) = delete;

  ~CudaRunner() override {
    const CurrentContext current(context_);
    device_.reset();
  }

  void process(PadBuffer input, PadBuffer output, FrameJob job, const Settings& settings,
               const std::function<void()>& meanwhile) override {
    const PlacedFrame source(input, context_, GST_MAP_READ);
    const PlacedFrame target(output, context_, GST_MAP_WRITE);
    const StreamChoice choice =
        choose_stream({source.stream(), target.stream(), device_->stream.get(), unfinished_, streams_hidden_});
    job.input = source.frame();
    job.output = target.frame();
    job.stream = choice.stream;

    const CurrentContext current(context_);
    current.check();
    auto* stream = static_cast<cudaStream_t>(choice.stream);
    try {
      wait_for_others(choice, static_cast<cudaStream_t>(source.stream().stream));
      device_->engine->process(job, settings);
      if (choice.wait_until_done) {
        if (job.input.on_device && job.output.on_device) meanwhile();
        cuda::wait(stream);
      } else {
        device_->keeper.keep_until_done(input.buffer, stream);
      }
    } catch (...) {
      // What was queued still uses both buffers. The first error is the one to tell.
      if (cudaStreamSynchronize(stream) != cudaSuccess) static_cast<void>(cudaGetLastError());
      throw;
    }
    unfinished_ = choice.wait_until_done ? nullptr : choice.stream;
  }

  const Report* take_report(bool wait) override {
    const CurrentContext current(context_);
    current.check();
    return device_->engine->take_report(wait);
  }

  void save_scene(SceneState& state) override {
    const CurrentContext current(context_);
    current.check();
    device_->engine->save_scene(state);
  }

  void resume_scene(const SceneState& state) override {
    const CurrentContext current(context_);
    current.check();
    device_->engine->resume_scene(state);
  }

  void release_inputs() override { device_->keeper.drain(); }

 private:
  // All that must be made and destroyed with the context current.
  struct DeviceParts {
    DeviceParts(const CudaContext& context, const StreamConfig& config)
        : engine(cuda::make_engine(config)), keeper(context) {}

    cuda::Stream stream = cuda::make_stream();
    cuda::Event others_done = cuda::make_event();
    std::unique_ptr<Engine> engine;
    InputKeeper keeper;  // goes first, and waits for the frames in flight
  };

  void wait_for_others(const StreamChoice& choice, cudaStream_t input_stream) {
    auto* stream = static_cast<cudaStream_t>(choice.stream);
    if (choice.wait_for_context) cuda::check(cudaDeviceSynchronize(), "wait for the input frame");
    if (choice.order_after_previous) cuda::order_after(stream, device_->keeper.latest_done());
    const auto order_after = [&](cudaStream_t other) {
      cuda::record(device_->others_done, other);
      cuda::order_after(stream, device_->others_done);
    };
    if (choice.order_after_input) order_after(input_stream);
    if (choice.order_after_default) order_after(cudaStreamLegacy);
  }

  CudaContext context_;
  std::unique_ptr<DeviceParts> device_;
  StreamHandle unfinished_ = nullptr;
  bool streams_hidden_ = streams_are_hidden();
};

}  // namespace

std::unique_ptr<Runner> make_cuda_runner(CudaContext context, const StreamConfig& config) {
  return std::make_unique<CudaRunner>(std::move(context), config);
}

}  // namespace tonemap::gst
