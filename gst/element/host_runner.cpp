#include "cpu/engine.h"
#include "gst/element/runner.h"
#include "gst/memory/mapped_frame.h"

namespace tonemap::gst {
namespace {

class HostRunner final : public Runner {
 public:
  explicit HostRunner(const StreamConfig& config) : Runner(cpu::make_engine(config)) {}

  // A plain map of CUDA memory downloads it, so this accepts any buffer.
  Readiness submit(PadBuffer input, PadBuffer output, FrameJob job, const Settings& settings) override {
    const MappedFrame source(input.buffer, input.caps, input.caps.info, GST_MAP_READ);
    const MappedFrame target(output.buffer, output.caps, output.caps.info, GST_MAP_WRITE);
    job.input = source.frame();
    job.output = target.frame();
    return engine().submit(job, settings, no_input_owner());
  }
};

}  // namespace

std::unique_ptr<Runner> make_host_runner(const StreamConfig& config) { return std::make_unique<HostRunner>(config); }

}  // namespace tonemap::gst
