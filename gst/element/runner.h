// Takes buffers to an engine.
#pragma once

#include <memory>

#include "core/engine.h"
#include "gst/caps/video_caps.h"

namespace tonemap::gst {

struct PadBuffer {
  GstBuffer* buffer;
  const VideoCaps& caps;
};

class Runner {
 public:
  Runner() = default;
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  virtual ~Runner() = default;

  // Fills in the job's frames and stream. On return, `output` may be pushed.
  virtual void process(PadBuffer input, PadBuffer output, FrameJob job, const Settings& settings) = 0;

  // As Engine::take_report.
  virtual const Report* take_report(bool wait) = 0;

  // On return it holds no input buffer.
  virtual void release_inputs() {}
};

std::unique_ptr<Runner> make_host_runner(const StreamConfig& config);

}  // namespace tonemap::gst
