// Warns, once each, of input that is probably misread and of settings that have no effect.
#pragma once

#include "core/advice.h"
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
  void forget_places() { adviser_.forget_places(); }

 private:
  GstElement* element_;
  bool warned_of_input_ = false;
  bool warned_lost_frame_ = false;
  bool warned_crop_meta_ = false;
  bool warned_turned_fields_ = false;
  Adviser adviser_;
};

}  // namespace tonemap::gst
