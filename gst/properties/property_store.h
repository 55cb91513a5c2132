// The values of one element's properties. Any thread may call it.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "gst/caps/video_caps.h"
#include "gst/handles.h"
#include "gst/properties/properties.h"

namespace tonemap::gst {

// What the properties ask of the picture's geometry.
struct Geometry {
  Rect crop;
  Direction direction = Direction::kIdentity;  // never kAuto
  bool follows_tag = false;
};

class PropertyStore {
 public:
  // Sets a property. A bad value changes nothing, and throws here while the element runs, or otherwise from start().
  void set(const Property& property, const GValue* value);
  void get(const Property& property, GValue* value) const;

  Options start();
  void stop();

  // One consistent copy, made without allocating.
  Settings settings() const;

  // While the element runs, these change only in renew_caps_options(), so that one negotiation sees consistent values.
  CapsOptions caps_options() const;
  bool renew_caps_options();

  // Sets the format that black and white levels are checked against. Throws if the present levels do not fit it.
  void set_input(const VideoFormat& input);

  Geometry geometry() const;
  void set_tagged_direction(Direction direction);

  // Sets the size that a new crop is checked against.
  void set_picture_size(Size size);

  Backend active_backend() const;
  void set_active_backend(Backend backend);

  // Null until a frame has reported.
  Structure latest_stats() const;
  void set_latest_report(const Report& report);

 private:
  CapsOptions wanted_caps_options() const;

  mutable std::mutex mutex_;
  Options options_;
  std::map<const Property*, std::string> refusals_;
  std::optional<CapsOptions> running_caps_options_;
  Backend active_backend_ = Backend::kAuto;
  std::optional<VideoFormat> input_;
  std::optional<Size> picture_size_;
  Direction tagged_direction_ = Direction::kIdentity;
  std::optional<Report> latest_report_;
};

}  // namespace tonemap::gst
