// Everything that a user can choose: the engines' settings, and what is decided before a frame reaches an engine.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "core/engine.h"
#include "mapper/formats/color_names.h"

namespace tonemap {

enum class Backend : std::uint8_t { kAuto, kCuda, kCpu };

inline constexpr auto kBackends = std::to_array<Choice<Backend>>({
    {Backend::kAuto, "auto", "CUDA if there is a usable GPU, else the CPU"},
    {Backend::kCuda, "cuda", "An NVIDIA GPU"},
    {Backend::kCpu, "cpu", "The CPU"},
});

// Null while a property is unset. The text is shared, so that each frame can copy the options without allocating.
using SharedText = std::shared_ptr<const std::string>;

struct Options : Settings {
  Options() { direction = Direction::kAuto; }

  Backend backend = Backend::kAuto;
  int device_id = -1;
  int threads = 0;
  bool hdr_only = false;
  SharedText input_colorimetry;
  std::optional<StatedColors> input_colors;  // what input_colorimetry says
  const CameraLog* camera_log = nullptr;
  SharedText lut_file;
  Sensor own_sensor = Sensor::kAuto;  // the user's choice, which returns when a preset's choice is undone
  bool has_chosen_report = false;     // post-messages has been set, to either value
  Normalization normalization;

  // Whether the colour tags of a stream may be anything, even a curve that is not supported.
  bool overrides_transfer() const { return input_colors || camera_log != nullptr; }
};

}  // namespace tonemap
