// Takes buffers to an engine.
#pragma once

#include <memory>
#include <utility>

#include "core/engine.h"
#include "core/plan/scene_state.h"
#include "gst/caps/video_caps.h"

namespace tonemap::gst {

struct PadBuffer {
  GstBuffer* buffer;
  const VideoCaps& caps;
};

// A runner maps buffers as frames for its engine.
class Runner {
 public:
  explicit Runner(std::unique_ptr<Engine> engine) : engine_(std::move(engine)) {}
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  virtual ~Runner() = default;

  // Fills in the job's frames and submits it. The engine holds a reference to `input` for as long as it reads it.
  virtual Readiness submit(PadBuffer input, PadBuffer output, FrameJob job, const Settings& settings) = 0;

  Engine& engine() { return *engine_; }

 protected:
  void destroy_engine() { engine_.reset(); }

 private:
  std::unique_ptr<Engine> engine_;
};

std::unique_ptr<Runner> make_host_runner(const StreamConfig& config);

}  // namespace tonemap::gst
