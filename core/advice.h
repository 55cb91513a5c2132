// Finds settings that have no effect on a frame, and says so once for each.
#pragma once

#include <string>
#include <vector>

#include "core/plan/cleaner.h"

namespace tonemap {

class Adviser {
 public:
  // Returns the warnings that are new. `picture` is the part of the frame to which users' places are relative. Those of
  // `settings` are the frame's.
  std::vector<std::string> check(const Settings& settings, const VideoFormat& input, Size frame, const Rect& picture);

  // Call this after a change of size, so that probe points and the metering region are checked again.
  void forget_places();

 private:
  void check_region(const Rect& region, const Rect& shown);
  void check_probes(const ProbePoints& probes, const Rect& shown, const Rect& picture);
  void check_cleaning(const Settings& settings, const VideoFormat& input);
  void check_white_balance(const Settings& settings, const VideoFormat& input);

  std::vector<std::string> warnings_;
  Cleaning ignored_cleaning_;
  bool ignores_gains_ = false;
  bool lacks_probe_ = false;
  ProbePoints checked_probes_;
  bool has_stray_probes_ = false;
  Rect checked_region_;
  bool has_stray_region_ = false;
};

}  // namespace tonemap
