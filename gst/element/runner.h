// Takes buffers to an engine.
#pragma once

#include <functional>
#include <memory>

#include "core/engine.h"
#include "core/plan/scene_state.h"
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

  // Fills in the job's frames and stream. On return, `output` may be pushed. If it has to wait for the device, it calls
  // `meanwhile` first.
  virtual void process(PadBuffer input, PadBuffer output, FrameJob job, const Settings& settings,
                       const std::function<void()>& meanwhile) = 0;

  // As Engine::take_report.
  virtual const Report* take_report(bool wait) = 0;

  // As those of Engine.
  virtual void save_scene(SceneState& state) = 0;
  virtual void resume_scene(const SceneState& state) = 0;

  // On return it holds no input buffer.
  virtual void release_inputs() {}
};

std::unique_ptr<Runner> make_host_runner(const StreamConfig& config);

}  // namespace tonemap::gst
