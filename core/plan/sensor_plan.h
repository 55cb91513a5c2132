// What the settings mean for a sensor's counts, and for the levels and gains of linear RGB.
#pragma once

#include "core/analysis/sensor.h"
#include "core/engine.h"
#include "core/format/picture.h"

namespace tonemap {

bool has_counts(const VideoFormat& input);
bool is_linear_rgb(const VideoFormat& input);

// Of white-level, or else of the last knee or the top of the format.
double white_counts(const Settings& settings, const VideoFormat& input);

// Throws std::runtime_error, which names the properties, if the levels contradict each other or the format.
void check_levels(const Settings& settings, const VideoFormat* input = nullptr);

// kManual where the setting has nothing to find for this input.
WhiteBalance white_balance_of(const Settings& settings, const VideoFormat& input);

SensorParams plan_sensor(const Settings& settings, const VideoFormat& input);
// For all but a light sensor, whose levels the analysis finds.
SensorReading plan_reading(const Settings& settings, const VideoFormat& input);
Decompanding plan_decompanding(const Settings& settings, const VideoFormat& input);

// Those of channel-gains where they apply, and else ones.
Weights plan_gains(const Settings& settings, const VideoFormat& input);

// From the input's linear RGB to Rec.709, if color-matrix or a usual one applies.
std::optional<Matrix3> plan_color_matrix(const Settings& settings, const VideoFormat& input);

// Makes the picture's values shares of kFullScaleCounts for counts, and of white-level for linear RGB.
void apply_levels(const Settings& settings, const VideoFormat& input, Picture& picture);

}  // namespace tonemap
