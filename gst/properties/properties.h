// The table of writable properties.
#pragma once

#include <gst/video/video.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "core/settings.h"

namespace tonemap::gst {

enum class Backend : std::uint8_t { kAuto, kCuda, kCpu };

// The engines' settings, and those of the element alone.
struct Options : Settings {
  Backend backend = Backend::kAuto;
  int device_id = -1;
  int threads = 0;
  bool hdr_only = false;
  std::optional<GstVideoColorimetry> input_tags;
  std::string input_colorimetry;
  std::string lut_file;
};

struct Property {
  using Change = std::function<void(Options&)>;

  GParamSpec* spec;
  // Does the slow part, such as reading a file, so that the change itself is instant. Throws on a bad value.
  std::function<Change(const GValue*)> prepare;
  std::function<void(const Options&, GValue*)> read;
};

std::span<const Property> properties();

GType backend_type();

}  // namespace tonemap::gst
