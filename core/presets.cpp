#include "core/presets.h"

#include <stdexcept>
#include <string>

namespace tonemap {
namespace {

// The settings that every preset sets. Those that a preset does not name get their defaults.
void take_preset_values(Settings& settings, const Settings& values) {
  settings.method = values.method;
  settings.palette = values.palette;
  settings.corrects_defects = values.corrects_defects;
  settings.destripes = values.destripes;
  for (double Settings::* const member :
       {&Settings::adaptation_seconds, &Settings::strength, &Settings::max_gain, &Settings::local_contrast,
        &Settings::dehaze, &Settings::blur_sigma_pixels, &Settings::sharpen_amount, &Settings::sharpen_sigma_pixels,
        &Settings::sharpen_threshold_codes, &Settings::saturation, &Settings::denoise}) {
    settings.*member = values.*member;
  }
}

constexpr auto kPresets = std::to_array<Preset>({
    {"film", [](Settings& to) { take_preset_values(to, {.method = Method::kNatural, .adaptation_seconds = 2}); }},
    {"webcam",
     [](Settings& to) {
       take_preset_values(to, {.method = Method::kAdaptive,
                               .adaptation_seconds = 0.7,
                               .local_contrast = 0.5,
                               .sharpen_amount = 0.3,
                               .sharpen_threshold_codes = 4});
     }},
    {"low-light",
     [](Settings& to) {
       take_preset_values(to, {.method = Method::kAdaptive,
                               .adaptation_seconds = 1.5,
                               .max_gain = 12,
                               .local_contrast = 0,
                               .saturation = 0.85,
                               .denoise = 1});
     }},
    {"thermal",
     [](Settings& to) {
       take_preset_values(to, {.method = Method::kAdaptive,
                               .adaptation_seconds = 1.5,
                               .local_contrast = 1.5,
                               .palette = Palette::kIron,
                               .denoise = 1,
                               .destripes = true});
       to.sensor = Sensor::kThermal;
     }},
    {"log", [](Settings& to) { take_preset_values(to, {.method = Method::kNone}); }},
    {"fog",
     [](Settings& to) {
       take_preset_values(to, {.method = Method::kAdaptive, .adaptation_seconds = 1.5, .dehaze = 1});
     }},
    {"night",
     [](Settings& to) {
       take_preset_values(to, {.method = Method::kAdaptive,
                               .adaptation_seconds = 1.5,
                               .max_gain = 16,
                               .local_contrast = 0.5,
                               .saturation = 0.85,
                               .denoise = 1,
                               .corrects_defects = true});
     }},
});

}  // namespace

std::span<const Preset> presets() { return kPresets; }

Settings conversion_alone(const Settings& settings) {
  return {.method = Method::kNone,
          .reference_white_nits = settings.reference_white_nits,
          .dither = settings.dither,
          .crop = settings.crop,
          .direction = settings.direction,
          .adds_borders = settings.adds_borders};
}

void apply_preset(Settings& settings, std::string_view name) {
  std::string names;
  for (const Preset& preset : presets()) {
    if (preset.name == name) {
      preset.apply(settings);
      return;
    }
    names += " " + std::string(preset.name);
  }
  throw std::runtime_error("There is no preset called " + std::string(name) + "; the presets are" + names);
}

}  // namespace tonemap
