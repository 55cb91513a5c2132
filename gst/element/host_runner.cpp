#include "cpu/engine.h"
#include "gst/element/runner.h"
#include "gst/memory/mapped_frame.h"

namespace tonemap::gst {
namespace {

class HostRunner final : public Runner {
 public:
  explicit HostRunner(const StreamConfig& config) : engine_(cpu::make_engine(config)) {}

  // A plain map of CUDA memory downloads it, so any buffer will do.
  void process(PadBuffer input, PadBuffer output, FrameJob job, const Settings& settings,
               const std::function<void()>& /*meanwhile*/) override {
    const MappedFrame source(input.buffer, input.caps, input.caps.info, GST_MAP_READ);
    const MappedFrame target(output.buffer, output.caps, output.caps.info, GST_MAP_WRITE);
    job.input = source.frame();
    job.output = target.frame();
    engine_->process(job, settings);
  }

  const Report* take_report(bool wait) override { return engine_->take_report(wait); }

  void save_scene(SceneState& state) override { engine_->save_scene(state); }
  void resume_scene(const SceneState& state) override { engine_->resume_scene(state); }

 private:
  std::unique_ptr<Engine> engine_;
};

}  // namespace

std::unique_ptr<Runner> make_host_runner(const StreamConfig& config) { return std::make_unique<HostRunner>(config); }

}  // namespace tonemap::gst
