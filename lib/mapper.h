// Maps the frames of one video for the C library and the Python package. Any thread may call it.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "core/advice.h"
#include "lib/dolby_track.h"
#include "lib/engine_holder.h"
#include "lib/formats.h"
#include "lib/statistics.h"

namespace tonemap::lib {

// A failure of CUDA throws DeviceError, and a wrong argument any other std::runtime_error. The mapper stays usable.
class Mapper {
 public:
  // If `change` throws, none of its changes is kept.
  void change_options(const std::function<void(Options&)>& change);

  void forget_scene();

  // The size of an input once it is cropped and turned.
  Size natural_size(Size input, Direction orientation) const;

  // The device frames among the two are used on their stream. Returns whether warnings are waiting.
  bool process(const Image& input, const Image& output, const FrameFacts& facts);

  // Waits for the latest frame. Null if there has been none; throws NoStatistics if it was not measured.
  std::unique_ptr<Statistics> statistics();

  std::optional<std::string> take_warning();

 private:
  Direction direction_for(Direction orientation) const;
  std::optional<Device> device_for(const Image& input, const Image& output) const;
  Settings settings_for(const Formats& formats, Direction orientation) const;
  void advise(const Formats& formats, const Settings& settings, Size size);

  mutable std::mutex mutex_;
  Options options_;
  EngineHolder engine_;
  DolbyTrack dolby_;
  Adviser adviser_;
  std::deque<std::string> warnings_;
  std::unique_ptr<Report> report_ = std::make_unique<Report>();
  double latest_time_seconds_ = FrameFacts{}.time_seconds;
  bool has_frame_ = false;
  bool is_latest_measured_ = false;
  bool restarts_ = true;
  bool warned_of_tags_ = false;
};

}  // namespace tonemap::lib
