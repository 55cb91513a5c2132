// The benchmark: each configuration beside its yardstick, in one run.
#pragma once

#include <functional>
#include <string>

#include "core/engine.h"
#include "tests/support/direct.h"

namespace bench {

using test::Bytes;
using test::Video;

inline const Video kUhd{"P010_10LE", 3840, 2160, test::kPq, "mpeg2"};

// Enough 4K frames in rotation that no cache holds one.
inline constexpr int kRotatedFrames = 8;

enum class Content : std::uint8_t { kPhoto, kFlat, kNoise };

// Photos with another `index` are a little further along a pan.
Bytes make_frame(const Video& video, const test::Layout& layout, Content content = Content::kPhoto, int index = 0);

inline Bytes make_frame(const Video& video, int index = 0) {
  return make_frame(video, test::Layout(video), Content::kPhoto, index);
}

// Messages, with probes spread over the frame.
tonemap::Settings with_probes(const Video& video, int count, int size_pixels);

using test::config_of;

inline tonemap::Frame frame_at(std::uint8_t* bytes, const Video& video) {
  return test::frame_at(bytes, test::Layout(video), video.on_device);
}

double microseconds_of(const std::function<void()>& work);

// Microseconds a frame: the median of several batches, after one to warm up. `run(frames)` must finish its work.
double time_frames(int frames, const std::function<void(int)>& run);

// Prints one row of a Markdown table.
void report(const std::string& name, double microseconds, const std::string& yardstick = "",
            double yardstick_microseconds = 0);

void run_cpu_engine();
void run_gpu_engine();
void run_gpu_paths(const std::string& part_of_name);
void run_gpu_batches(const std::string& part_of_name);
void run_gpu_element();

}  // namespace bench
