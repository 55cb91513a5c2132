// The built-in presets.
#pragma once

#include <span>
#include <string_view>

#include "core/settings.h"

namespace tonemap {

struct Preset {
  std::string_view name;
  void (*apply)(Settings&);
};

// Each preset sets the same settings, so applying one undoes another. Only `thermal` also sets the sensor.
// gst/GstCudaTonemap.prs holds the same values for GstPreset, and a test keeps the two equal.
std::span<const Preset> presets();

// Throws std::runtime_error, which lists the presets, if there is none of that name.
void apply_preset(Settings& settings, std::string_view name);

// What is left of `settings` for video that hdr-only spares: it is framed and converted, and nothing else.
Settings conversion_alone(const Settings& settings);

}  // namespace tonemap
