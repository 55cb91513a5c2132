// What the settings mean for a sensor's counts, and for the levels and gains of linear RGB.
#pragma once

#include "core/format/picture.h"
#include "core/sensor/sensor.h"
#include "core/settings/settings.h"
#include "core/settings/stream_config.h"

namespace tonemap {

bool has_counts(const VideoFormat& input);
bool is_linear_rgb(const VideoFormat& input);

// The white level in counts: white-level if it is set, or else the last decompanding knee or the top of the format.
double white_counts(const Settings& settings, const VideoFormat& input);

// Throws std::runtime_error, which names the properties, if the levels contradict each other or the format.
void check_levels(const Settings& settings, const VideoFormat* input = nullptr);

// The white balance mode that applies. It is kManual for input that has no gains to estimate.
WhiteBalance white_balance_of(const Settings& settings, const VideoFormat& input);

SensorParams plan_sensor(const Settings& settings, const VideoFormat& input);
// The levels to report. For a light sensor, the analysis replaces them with its estimates.
SensorReading plan_reading(const Settings& settings, const VideoFormat& input);
Decompanding plan_decompanding(const Settings& settings, const VideoFormat& input);

// The gains of channel-gains if they apply to this input, and otherwise 1.
Weights plan_gains(const Settings& settings, const VideoFormat& input);

// From the input's linear RGB to Rec.709, if color-matrix or a usual one applies.
std::optional<Matrix3> plan_color_matrix(const Settings& settings, const VideoFormat& input);

// Rescales the picture's values: counts become fractions of kFullScaleCounts, and linear RGB fractions of white-level.
void apply_levels(const Settings& settings, const VideoFormat& input, Picture& picture);

}  // namespace tonemap
