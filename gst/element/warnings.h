// Warns, once each, of input that is probably misread and of settings that have no effect.
#pragma once

#include "gst/caps/video_caps.h"

namespace tonemap::gst {

class Warnings {
 public:
  explicit Warnings(GstElement* element) : element_(element) {}

  void check_input(const VideoCaps& input, const DolbyMetadata* dolby);
  void check_settings(const Settings& settings, const VideoCaps& input);

  void note_lost_frame();

  // Call this after a change of size, so that probe points and the metering region are checked again.
  void forget_places();

 private:
  void check_region(const Rect& region, const GstVideoInfo& info);
  void check_probes(const ProbePoints& probes, const GstVideoInfo& info);
  void check_white_balance(const Settings& settings, const VideoFormat& input);

  GstElement* element_;
  bool warned_of_input_ = false;
  bool warned_lost_frame_ = false;
  bool ignores_gains_ = false;
  bool lacks_probe_ = false;
  ProbePoints checked_probes_;
  Rect checked_region_;
};

}  // namespace tonemap::gst
