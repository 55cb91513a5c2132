// What an engine is told besides the settings: once about the stream, and then about each frame.
#pragma once

#include <cstdint>

#include "core/format/frame.h"

namespace tonemap {

struct DolbyMetadata;

namespace cuda {
class SharedLaunches;
}  // namespace cuda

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

// The output may be the input, if both have the same format and size. Otherwise they must not overlap.
struct FrameJob {
  Frame input;
  Frame output;
  bool interlaced = false;
  bool restart = false;       // forget the scene, as after a seek
  bool is_new_video = false;  // forget the sensor's defects and stripes too
  double elapsed_seconds = 0;
  std::uint64_t timestamp = 0;           // is copied to the frame's report
  const DolbyMetadata* dolby = nullptr;  // required if the input format is_dolby; read only during the call
  bool streams_unknown = false;  // device frames may be in use on any stream, so the whole context is waited for

  // A Batch sets these.
  bool keeps_to_one_thread = false;
  cuda::SharedLaunches* shared_launches = nullptr;
};

}  // namespace tonemap
