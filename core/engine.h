// The interface of the CPU and CUDA engines. It does not depend on GStreamer.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <stdexcept>

#include "core/analysis/report.h"
#include "core/plan/frame_path.h"
#include "core/settings/settings.h"
#include "core/settings/stream_config.h"

namespace tonemap {

struct SceneState;

// Keeps an input frame's memory alive. An engine destroys it once the frame has been read, which may be on a thread of
// its own. The deleter must not call the engine.
using InputOwner = std::unique_ptr<void, void (*)(void*)>;

inline InputOwner no_input_owner() { return {nullptr, nullptr}; }

// A failure of the GPU or its driver. Any other std::runtime_error of an engine is caused by what it was given.
class DeviceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// When the caller may use a frame's output.
enum class Readiness : std::uint8_t {
  kNow,          // at once, or for a device frame in the order of its stream
  kAfterFinish,  // only after finish()
};

// Tone maps the frames of one stream, in the order of the calls. Any thread may call it, with any CUDA context current,
// and each frame may come on another CUDA stream. Failures are exceptions whose text names the cause.
class Engine {
 public:
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  virtual ~Engine() = default;

  // Allocates the memory that these settings need. Without this call, the first frame that needs it allocates it.
  void reserve(const Settings& settings);

  // Starts a frame. The CUDA engine works on the output's stream, after the input's stream and after the previous
  // frame. A device input may still be read after the call returns, until `input_owner` is destroyed.
  [[nodiscard]] Readiness submit(const FrameJob& job, const Settings& settings, InputOwner input_owner);

  // Waits for all frames, and destroys the owners of their inputs.
  void finish();

  // Calls submit(), and then finish() if the output needs that.
  void process(const FrameJob& job, const Settings& settings, InputOwner input_owner = no_input_owner());

  // Copies out the oldest report that has not been taken. Returns false if there is none or, without `wait`, if its
  // frame is unfinished. The latest ReportRing::kSlots reports are kept; Report::lost_before counts older ones.
  bool take_report(Report& report, bool wait);

  // Whether the next frame with a report would push out one that has not been taken.
  bool has_full_reports() const;

  // What ran for the latest frame.
  FramePath latest_path() const;

  // Waits for all frames, and copies out what the engine has learnt of the scene.
  void save_scene(SceneState& state);

  // Continues from another engine's scene, if that applies to this stream. Call it before the first frame.
  void resume_scene(const SceneState& state);

  // Takes over what an engine of the same kind and input has learnt by cleaning. Call it before anything else.
  void take_cleaning_from(Engine& other);

 protected:
  Engine() = default;

  ReportRing& report_ring() { return report_ring_; }
  FramePath& path() { return path_; }

 private:
  // The public functions call these with the mutex held.
  virtual void do_reserve(const Settings& settings) = 0;
  virtual Readiness do_submit(const FrameJob& job, const Settings& settings, InputOwner input_owner) = 0;
  virtual void do_finish() = 0;
  virtual const Report* finished_report(std::size_t slot, bool wait) = 0;
  virtual void do_save_scene(SceneState& state) = 0;
  virtual void do_resume_scene(SceneState& state) = 0;
  virtual void do_take_cleaning_from(Engine& other) = 0;

  mutable std::mutex mutex_;
  ReportRing report_ring_;
  FramePath path_;
};

struct BatchJob {
  Engine* engine;
  FrameJob job;
  const Settings* settings;
};

// Runs one frame of each of several engines together. The results are those of Engine::process().
class Batch {
 public:
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;
  virtual ~Batch() = default;

  // The engines are all different, of the batch's own kind, and not used by another thread. No output overlaps another
  // job's frames. On a GPU all frames are on the device and name the same stream, on which the work is only queued.
  virtual void run(std::span<BatchJob> jobs) = 0;

 protected:
  Batch() = default;
};

}  // namespace tonemap
