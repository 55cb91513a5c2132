// A mapper with its own options, for programs that hand over frames themselves. Any thread may call it.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "mapper/dolby_track.h"
#include "mapper/image.h"
#include "mapper/mapper.h"
#include "mapper/process/forks.h"
#include "mapper/statistics.h"

namespace tonemap {

// What comes with an input besides its description.
struct FrameFacts {
  double time_seconds = FrameTime{}.seconds;
  ByteSpan dolby_rpu;
};

struct TimedReport {
  Report report;
  double time_seconds;
};

// It throws what Mapper throws.
class SharedMapper {
 public:
  // If `change` throws, none of its changes is kept.
  void change_options(const std::function<void(Options&)>& change);
  Options options() const;

  void forget_scene();

  // Completes the output's size. A side of 0 keeps the picture's shape in square pixels. If both are 0, the size is the
  // one that needs no scaling.
  Size output_size(const Description& input, Size wanted);

  // The device frames among the two are used on their stream. Returns whether warnings are waiting.
  bool process(Image input, const Image& output, const FrameFacts& facts);

  // Waits for the latest frame. Null if there has been none; throws NoStatistics if it was not measured.
  std::unique_ptr<TimedReport> statistics();

  std::optional<Warning> take_warning();

 private:
  std::optional<Device> device_for(const Image& input, const Image& output) const;
  void follow_dolby(const Image& input, const FrameFacts& facts);

  mutable ForkSafeMutex mutex_;
  Options options_;
  Mapper mapper_{"give each frame's RPU"};
  DolbyTrack dolby_;
  std::unique_ptr<TimedReport> latest_ = std::make_unique<TimedReport>();
  bool has_frame_ = false;
  bool is_latest_measured_ = false;
};

}  // namespace tonemap
