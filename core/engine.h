// The interface of the CPU and CUDA engines. It does not depend on GStreamer.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <stdexcept>

#include "core/format/colorimetry.h"
#include "core/format/pixel_format.h"
#include "core/frame_path.h"
#include "core/report.h"
#include "core/settings.h"

namespace tonemap {

struct DolbyMetadata;
struct SceneState;

// Float samples are (value - mean) / deviation, as neural networks take them.
struct Normalization {
  Vector3 mean{0, 0, 0};
  Vector3 deviation{1, 1, 1};
  bool operator==(const Normalization&) const = default;
};

struct VideoFormat {
  const PixelFormat* pixels = nullptr;
  Colorimetry colorimetry;
  bool is_dolby = false;           // each frame's Dolby Vision metadata converts its codes to PQ in BT.2020
  bool was_premultiplied = false;  // floats that were divided by alpha; output without alpha shows them over black
  Normalization normalization;
  bool operator==(const VideoFormat&) const = default;
};

inline constexpr int kMostThreads = 256;

// The pace of a stream that has neither timestamps nor a frame rate.
inline constexpr int kUntimedFramesPerSecond = 30;

// Everything that sizes an engine's memory. A change needs a new engine.
struct StreamConfig {
  int width = 0;  // of the input
  int height = 0;
  VideoFormat input;
  VideoFormat output;
  bool input_on_device = false;  // decides what is allocated at the start; each frame says where it really is
  bool output_on_device = false;
  int threads = 0;                // 0 chooses a number
  Size scaled_size;               // of the output; if it is left empty, the output has the input's size
  double input_pixel_aspect = 1;  // a pixel's width divided by its height
  double output_pixel_aspect = 1;
  bool uses_quick_paths = true;  // false takes the general code everywhere, to check the quick paths against it

  Size input_size() const { return {width, height}; }
  Size output_size() const { return scaled_size == Size{} ? input_size() : scaled_size; }
  bool operator==(const StreamConfig&) const = default;
};

struct Frame {
  std::array<std::uint8_t*, kMaxPlanes> planes{};
  std::array<std::ptrdiff_t, kMaxPlanes> strides_bytes{};
  bool on_device = false;
  void* stream = nullptr;  // the CUDA stream on which the caller uses a device frame; null is the default stream
};

// The output may be the input, if both have the same format and size. Otherwise they must not overlap.
struct FrameJob {
  Frame input;
  Frame output;
  bool interlaced = false;
  bool restart = false;  // forget the scene, as after a seek
  double elapsed_seconds = 0;
  std::uint64_t timestamp = 0;           // is copied to the frame's report
  const DolbyMetadata* dolby = nullptr;  // required if the input format is_dolby; read only during the call
  bool streams_unknown = false;  // device frames may be in use on any stream, so the whole context is waited for
};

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

  mutable std::mutex mutex_;
  ReportRing report_ring_;
  FramePath path_;
};

}  // namespace tonemap
