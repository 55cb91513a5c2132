#include "lib/options.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <string>

#include "core/pixel/color_table.h"
#include "core/presets.h"
#include "core/settings_text.h"

namespace tonemap::lib {
namespace {

// Within these, every normalised value fits a half float.
constexpr double kMostMean = 16;
constexpr double kLeastDeviation = 1.0 / 1024;
constexpr double kMostDeviation = 1024;

Backend backend_named(std::string_view name) {
  if (name == "auto") return Backend::kAuto;
  if (name == "cuda") return Backend::kCuda;
  if (name == "cpu") return Backend::kCpu;
  throw std::runtime_error("it must be one of auto cuda cpu");
}

// False if the name is none of those that the library keeps apart from the engines' settings.
bool set_own(Options& options, const std::string& name, std::string_view value) try {
  if (name == "preset") {
    apply_preset(options.settings, value);
  } else if (name == "backend") {
    options.backend = backend_named(value);
  } else if (name == "cuda-device-id") {
    options.device_id = integer_from(value, -1, std::numeric_limits<int>::max());
  } else if (name == "n-threads") {
    options.threads = integer_from(value, 0, kMostThreads);
  } else if (name == "hdr-only") {
    options.hdr_only = flag_from(value);
  } else if (name == "post-messages") {
    options.reports = flag_from(value);
  } else if (name == "input-colorimetry") {
    options.input_colors = value.empty() ? std::nullopt : std::optional(colors_named(value));
  } else if (name == "lut-file") {
    if (value.find('\0') != std::string_view::npos) throw std::runtime_error("the path holds a null character");
    options.settings.lut = value.empty() ? nullptr : read_cube_file(std::string(value).c_str());
  } else {
    return false;
  }
  return true;
} catch (const std::runtime_error& cause) {
  throw std::runtime_error("Cannot set " + name + ": " + cause.what());
}

}  // namespace

void Options::set(std::string_view name, std::string_view value) {
  std::string hyphenated(name);
  std::ranges::replace(hyphenated, '_', '-');
  if (!set_own(*this, hyphenated, value)) set_by_name(settings, hyphenated, value);
}

void Options::set_normalization(const Normalization& wanted) {
  if (!std::ranges::all_of(wanted.mean, [](double mean) { return std::abs(mean) <= kMostMean; })) {
    throw std::runtime_error("Each mean must be from -16 to 16, as it is subtracted from values of 0 to 1");
  }
  const auto is_deviation = [](double deviation) {
    return deviation >= kLeastDeviation && deviation <= kMostDeviation;
  };
  if (!std::ranges::all_of(wanted.deviation, is_deviation)) {
    throw std::runtime_error("Each standard deviation (std) must be from 1/1024 to 1024");
  }
  normalization = wanted;
}

}  // namespace tonemap::lib
