#include "gst/element/cuda_runner.h"

#include <utility>

#include "cuda/engine.h"
#include "gst/memory/mapped_frame.h"

namespace tonemap::gst {
namespace {

class PlacedFrame {
 public:
  PlacedFrame(PadBuffer pad, const CudaContext& context, GstMapFlags access)
      : placement_(placement_of(pad.buffer, context, access)),
        mapped_(pad.buffer, pad.caps, placement_.layout != nullptr ? *placement_.layout : pad.caps.info,
                placement_.flags) {}

  Frame frame() const {
    return {mapped_.frame().planes, mapped_.frame().strides_bytes, placement_.stream.on_device,
            placement_.stream.stream};
  }

 private:
  Placement placement_;
  MappedFrame mapped_;
};

std::unique_ptr<Engine> make_engine_in(const CudaContext& context, const StreamConfig& config) {
  const CurrentContext current(context);
  current.check();
  return cuda::make_engine(config);
}

class CudaRunner final : public Runner {
 public:
  CudaRunner(CudaContext context, const StreamConfig& config)
      : Runner(make_engine_in(context, config)), context_(std::move(context)) {}
  CudaRunner(const CudaRunner&) = delete;
  CudaRunner& operator=(const CudaRunner&) = delete;

  // The context must outlive the engine.
  ~CudaRunner() override { destroy_engine(); }

  Readiness submit(PadBuffer input, PadBuffer output, FrameJob job, const Settings& settings) override {
    const PlacedFrame source(input, context_, GST_MAP_READ);
    const PlacedFrame target(output, context_, GST_MAP_WRITE);
    job.input = source.frame();
    job.output = target.frame();
    job.streams_unknown = streams_hidden_;
    InputOwner owner(gst_buffer_ref(input.buffer), [](void* buffer) { gst_buffer_unref(GST_BUFFER(buffer)); });
    return engine().submit(job, settings, std::move(owner));
  }

 private:
  CudaContext context_;
  bool streams_hidden_ = streams_are_hidden();
};

}  // namespace

std::unique_ptr<Runner> make_cuda_runner(CudaContext context, const StreamConfig& config) {
  return std::make_unique<CudaRunner>(std::move(context), config);
}

}  // namespace tonemap::gst
