#include "core/sensor/sensor_plan.h"
#include "core/sensor/tuning.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <sstream>
#include <stdexcept>

namespace tonemap {
namespace {

// A default colour correction matrix. A sensor's colour filters overlap, so its raw colours are pale. This corrects
// slightly less than typical sensors need.
constexpr Matrix3 kUsualColorMatrix{{{1.45, -0.35, -0.10}, {-0.18, 1.38, -0.20}, {0.0, -0.40, 1.40}}};

bool is_mosaic(const VideoFormat& input) { return input.pixels->family == Family::kBayer; }

float level_of(double counts) { return static_cast<float>(counts / kFullScaleCounts); }

std::span<const Knee> knees_of(const Settings& settings) {
  return std::span(settings.decompand.knees).first(settings.decompand.count);
}

// The curve starts at the origin, unless its first knee lies at code 0.
Knee curve_start(const Settings& settings) {
  return knees_of(settings)[0].code == 0 ? knees_of(settings)[0] : Knee{0, 0};
}

// How much companding extends the range: the white level, divided by the counts that the last code would mean if the
// curve's first segment continued.
float white_ratio(const Settings& settings, const VideoFormat& input) {
  if (!has_counts(input) || settings.decompand.count == 0) return 1;
  const Knee start = curve_start(settings);
  const Knee& first = knees_of(settings)[knees_of(settings)[0].code == 0 ? 1 : 0];
  const double plain_counts = std::lerp(start.linear, first.linear, knees_of(settings).back().code / first.code);
  return std::clamp(static_cast<float>(white_counts(settings, input) / plain_counts), 1.0F, tuning::kMostWhiteRatio);
}

}  // namespace

double white_counts(const Settings& settings, const VideoFormat& input) {
  if (settings.white_level_counts > 0 && (has_counts(input) || is_linear_rgb(input))) {
    return settings.white_level_counts;
  }
  if (has_counts(input) && settings.decompand.count > 0) return knees_of(settings).back().linear;
  return input.pixels->is_float() ? 1 : (1 << input.pixels->depth_bits) - 1;
}

bool has_counts(const VideoFormat& input) {
  return is_mosaic(input) || input.colorimetry.transfer == Transfer::kCounts;
}

bool is_linear_rgb(const VideoFormat& input) {
  return input.pixels->family == Family::kRgb && input.colorimetry.transfer == Transfer::kLinear;
}

void check_levels(const Settings& settings, const VideoFormat* input) {
  const bool has_levels = input != nullptr && (has_counts(*input) || is_linear_rgb(*input));
  const double white = has_levels ? white_counts(settings, *input) : settings.white_level_counts;
  if (white == 0 || settings.black_level_counts < white) return;
  std::ostringstream text;
  text << "black-level, " << settings.black_level_counts << ", is not below white-level, " << white;
  throw std::runtime_error(text.str() + (settings.white_level_counts > 0 ? "" : " for this input"));
}

WhiteBalance white_balance_of(const Settings& settings, const VideoFormat& input) {
  const bool applies = is_mosaic(input) || (is_linear_rgb(input) && settings.white_balance == WhiteBalance::kProbe);
  return applies ? settings.white_balance : WhiteBalance::kManual;
}

SensorParams plan_sensor(const Settings& settings, const VideoFormat& input) {
  const bool mosaic = is_mosaic(input);
  const bool guesses_white = settings.white_level_counts == 0 && settings.decompand.count == 0;
  SensorParams params{.sensor = mosaic ? Sensor::kLight : settings.sensor,
                      .has_counts = has_counts(input),
                      .is_mosaic = mosaic,
                      .black_level = level_of(settings.black_level_counts),
                      .white_level = level_of(white_counts(settings, input)),
                      .white_ratio = white_ratio(settings, input),
                      .guesses_depth = guesses_white && input.pixels->depth_bits == 16,
                      .guesses_clipping = guesses_white,
                      .range_min_level = mosaic ? -1 : level_of(settings.range_min_counts),
                      .range_max_level = mosaic ? 0 : level_of(settings.range_max_counts),
                      .balance = white_balance_of(settings, input),
                      .probe = settings.probes.count > 0 ? settings.probes.centres[0] : Point{-1, -1},
                      .probe_size_pixels = settings.probe_size_pixels};
  // Black and white levels imply a light sensor, and a fixed range implies thermal counts on a linear axis.
  const bool has_levels =
      settings.black_level_counts >= 0 || settings.white_level_counts > 0 || settings.decompand.count > 0;
  if (params.sensor == Sensor::kAuto && has_levels) params.sensor = Sensor::kLight;
  if (params.has_fixed_end()) params.sensor = Sensor::kThermal;
  return params;
}

SensorReading plan_reading(const Settings& settings, const VideoFormat& input) {
  const double black = is_linear_rgb(input) ? std::max(settings.black_level_counts, 0.0) : 0;
  return {has_counts(input) ? Sensor::kThermal : Sensor::kAuto, static_cast<float>(black),
          static_cast<float>(white_counts(settings, input))};
}

Decompanding plan_decompanding(const Settings& settings, const VideoFormat& input) {
  Decompanding curve{};
  if (!has_counts(input) || settings.decompand.count == 0 || plan_sensor(settings, input).sensor != Sensor::kLight) {
    return curve;
  }
  Knee from = curve_start(settings);
  curve.first_level = level_of(from.linear);
  double slope = 0;
  for (const Knee& to : knees_of(settings)) {
    if (to.code == 0) continue;
    const double next_slope = (to.linear - from.linear) / (to.code - from.code);
    curve.starts.at(curve.knees) = level_of(from.code);
    curve.slope_changes.at(curve.knees++) = static_cast<float>(next_slope - slope);
    slope = next_slope;
    from = to;
  }
  return curve;
}

Weights plan_gains(const Settings& settings, const VideoFormat& input) {
  if (white_balance_of(settings, input) != WhiteBalance::kManual || !(is_mosaic(input) || is_linear_rgb(input))) {
    return {1, 1, 1};
  }
  const auto& [red, green, blue] = settings.channel_gains;
  return {static_cast<float>(red), static_cast<float>(green), static_cast<float>(blue)};
}

std::optional<Matrix3> plan_color_matrix(const Settings& settings, const VideoFormat& input) {
  if (!is_mosaic(input) && !is_linear_rgb(input)) return std::nullopt;
  if (settings.color_matrix) return settings.color_matrix;
  return is_mosaic(input) && settings.method != Method::kNone ? std::optional(kUsualColorMatrix) : std::nullopt;
}

void apply_levels(const Settings& settings, const VideoFormat& input, Picture& picture) {
  if (has_counts(input)) picture.components[0].value_per_code = 1 / kFullScaleCounts;
  if (!is_linear_rgb(input) || (settings.black_level_counts < 0 && settings.white_level_counts == 0)) return;
  const double black = std::max(settings.black_level_counts, 0.0);
  for (Component& channel : std::span(picture.components).first(3)) {
    channel.zero_code = static_cast<float>(black);
    channel.value_per_code = static_cast<float>(1 / (white_counts(settings, input) - black));
  }
}

}  // namespace tonemap
