// What a caller of the library can set: the engines' settings, and the element's other properties.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/engine.h"
#include "lib/color_names.h"

namespace tonemap::lib {

// kAuto works where the frames are.
enum class Backend : std::uint8_t { kAuto, kCuda, kCpu };

struct Options {
  Options() { settings.direction = Direction::kAuto; }

  // Takes a property's name, with hyphens or underscores, and its value as set_by_name() does. The name "preset"
  // applies a preset. Both functions throw std::runtime_error, and then change nothing.
  void set(std::string_view name, std::string_view value);
  void set_normalization(const Normalization& wanted);

  Settings settings;
  Backend backend = Backend::kAuto;
  int device_id = -1;
  int threads = 0;
  bool hdr_only = false;
  std::optional<StatedColors> input_colors;
  std::optional<bool> reports;  // if unset, only frames that the host waits for anyway get statistics
  Normalization normalization;
};

}  // namespace tonemap::lib
