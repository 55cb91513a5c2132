// The interface between the element and the code that computes.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/format/colorimetry.h"
#include "core/format/pixel_format.h"
#include "core/report.h"
#include "core/settings.h"

namespace tonemap {

struct DolbyMetadata;
struct SceneState;

struct VideoFormat {
  const PixelFormat* pixels = nullptr;
  Colorimetry colorimetry;
  bool is_dolby = false;           // each frame's metadata leads from its codes to PQ in BT.2020
  bool was_premultiplied = false;  // floats that were divided by their alpha; without it they are shown over black
  bool operator==(const VideoFormat&) const = default;
};

// All that sizes an engine's memory. A change needs a new engine.
struct StreamConfig {
  int width = 0;
  int height = 0;
  VideoFormat input;
  VideoFormat output;
  bool input_on_device = false;  // what to expect; each frame says for itself
  bool output_on_device = false;
  int threads = 0;  // 0 chooses
  bool operator==(const StreamConfig&) const = default;
};

struct Frame {
  std::array<std::uint8_t*, kMaxPlanes> planes{};
  std::array<std::ptrdiff_t, kMaxPlanes> strides_bytes{};
  bool on_device = false;
};

struct FrameJob {
  Frame input;
  Frame output;
  bool interlaced = false;
  bool restart = false;  // forget the scene, as after a seek
  double elapsed_seconds = 0;
  std::uint64_t timestamp = 0;           // comes back in the frame's report
  void* stream = nullptr;                // the CUDA stream to work on
  const DolbyMetadata* dolby = nullptr;  // if the input is_dolby
};

// Failures are exceptions whose text names the cause.
class Engine {
 public:
  Engine() = default;
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  virtual ~Engine() = default;

  // On return, host frames are finished with. Work on device frames is queued on the job's stream.
  virtual void process(const FrameJob& job, const Settings& settings) = 0;

  // The oldest report not yet taken, or null if there is none or, without `wait`, if it is unfinished.
  // Call it until null after every frame. The report lasts until the next call of process().
  virtual const Report* take_report(bool wait) = 0;

  // What the engine has learnt so far. All its frames must be finished.
  virtual void save_scene(SceneState& state) = 0;

  // Before the first frame, carries on from another engine's scene, unless that means nothing for this stream.
  virtual void resume_scene(SceneState state) = 0;
};

}  // namespace tonemap
