// Warns, once each, of input that is probably misread and of settings that have no effect.
#pragma once

#include "core/plan/cleaner.h"
#include "gst/caps/video_caps.h"

namespace tonemap::gst {

class Warnings {
 public:
  explicit Warnings(GstElement* element) : element_(element) {}

  void check_input(const VideoCaps& input, const DolbyMetadata* dolby);

  // `picture` is the part of the frame to which users' places are relative. Those of `settings` are the frame's.
  void check_settings(const Settings& settings, const VideoCaps& input, const Rect& picture);

  void note_lost_frame();
  void note_bad_crop_meta(const Rect& crop, Size frame);
  void note_turned_fields();

  // Call this after a change of size, so that probe points and the metering region are checked again.
  void forget_places();

 private:
  void check_region(const Rect& region, const Rect& shown);
  void check_probes(const ProbePoints& probes, const Rect& shown, const Rect& picture);
  void check_cleaning(const Settings& settings, const VideoFormat& input);
  void check_white_balance(const Settings& settings, const VideoFormat& input);

  GstElement* element_;
  bool warned_of_input_ = false;
  bool warned_lost_frame_ = false;
  bool warned_crop_meta_ = false;
  bool warned_turned_fields_ = false;
  Cleaning ignored_cleaning_;
  bool ignores_gains_ = false;
  bool lacks_probe_ = false;
  ProbePoints checked_probes_;
  bool has_stray_probes_ = false;
  Rect checked_region_;
  bool has_stray_region_ = false;
};

}  // namespace tonemap::gst
