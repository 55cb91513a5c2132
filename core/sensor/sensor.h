// What is known of a sensor: from the settings, and from its frames.
#pragma once

#include <array>
#include <cstdint>

#include "core/analysis/measurements.h"
#include "core/analysis/report.h"
#include "core/analysis/scene_memory.h"
#include "core/sensor/lasting_guess.h"

namespace tonemap {

// What the settings say about the sensor. Levels are fractions of kFullScaleCounts, after any decompanding.
struct SensorParams {
  Sensor sensor;    // always kLight for Bayer input
  bool has_counts;  // the input is Bayer or grey counts; otherwise only white balance applies
  bool is_mosaic;
  bool may_be_thermal;  // the frame is no larger than those of thermal sensors
  float black_level;    // negative if it is to be estimated
  float white_level;
  float white_ratio;   // white_level divided by the level at which the sensor would clip without companding; at least 1
  bool guesses_depth;  // the samples may use fewer bits than their format has
  bool guesses_clipping;  // the sensor may clip below white_level
  float range_min_level;  // negative if automatic
  float range_max_level;  // 0 if automatic
  WhiteBalance balance;   // kManual if there are no gains to estimate
  bool rebalances;        // the user changed the white balance, so it is found again at once
  Point probe;            // in the whole input
  int probe_size_pixels;
  float elapsed_seconds;  // since the previous frame; a huge value disables smoothing over time
  Point window_origin;    // where the picture that is measured starts in the whole input

  TONEMAP_SHARED bool has_fixed_min() const { return range_min_level >= 0; }
  TONEMAP_SHARED bool has_fixed_max() const { return range_max_level > 0; }
  TONEMAP_SHARED bool has_fixed_end() const { return has_fixed_min() || has_fixed_max(); }
};

// The estimates that are kept from frame to frame. A zeroed struct means that nothing is known yet.
struct SensorMemory {
  LastingGuess<Sensor> kind;
  LastingGuess<int> depth_bits;
  bool has_black;
  bool saw_black;  // the latest frame had something dark enough to show the pedestal
  bool has_gains;
  bool has_seen_colors;  // some frame had several
  float black_level;
  float own_black_level;  // this and median_level come from the latest frame alone, without smoothing
  float median_level;
  float median_count;  // of the latest frame, for any kind of sensor
  float clip_level;    // 0 if the sensor has not lately been seen to clip early
  float clip_age_seconds;
  std::array<float, 2> gain_stops;  // the gains of red and blue relative to green
  float gain_evidence;              // the weight of the colours that those gains rest on

  // The gains are scaled so that the lowest is 1. Otherwise clipped white would be tinted.
  TONEMAP_SHARED Weights gains() const {
    const float least = std::min({gain_stops[0], gain_stops[1], 0.0F});
    return {exp2f(gain_stops[0] - least), exp2f(-least), exp2f(gain_stops[1] - least)};
  }
};

inline constexpr int kCountsPerChunk = kCountBins / kNodes;

// A histogram with one bin per count, plus a total for each chunk of bins, so that empty chunks can be skipped.
struct CountHistogram {
  std::array<Table<std::uint32_t, kCountsPerChunk>, kNodes> counts;
  Table<std::uint32_t, kNodes> chunks;

  TONEMAP_SHARED std::uint32_t& at(unsigned count) { return counts[count / kCountsPerChunk][count % kCountsPerChunk]; }
  TONEMAP_SHARED std::uint32_t at(unsigned count) const {
    return counts[count / kCountsPerChunk][count % kCountsPerChunk];
  }
};

TONEMAP_SHARED std::uint32_t count_of(float value) { return nearest(clamped(value, 0.0F, 1.0F) * kFullScaleCounts); }

}  // namespace tonemap
