// What is known of a sensor: from the settings, and from its frames.
#pragma once

#include <array>
#include <cstdint>

#include "core/analysis/lasting_guess.h"
#include "core/analysis/measurements.h"
#include "core/pixel/pixel_params.h"
#include "core/report.h"

namespace tonemap {

// Levels are shares of kFullScaleCounts, after any decompanding.
struct SensorParams {
  Sensor sensor;    // kLight for Bayer
  bool has_counts;  // Bayer or grey; else only white balance has work to do
  bool is_mosaic;
  float black_level;  // negative estimates it
  float white_level;
  float white_ratio;      // of white_level to where the sensor would clip without companding; at least 1
  bool guesses_depth;     // the word may hold fewer bits than it has
  bool guesses_clipping;  // the sensor may clip short of white_level
  float range_min_level;  // negative if automatic
  float range_max_level;  // 0 if automatic
  WhiteBalance balance;   // kManual if it has nothing to find
  bool rebalances;        // at once, as the user has just asked
  Point probe;
  int probe_size_pixels;
  float elapsed_seconds;  // since the previous frame; very many judge the frame alone

  TONEMAP_SHARED bool has_fixed_min() const { return range_min_level >= 0; }
  TONEMAP_SHARED bool has_fixed_max() const { return range_max_level > 0; }
  TONEMAP_SHARED bool has_fixed_end() const { return has_fixed_min() || has_fixed_max(); }
};

// How a frame is measured and read. For sensors it is found on the device.
struct FrameSetup {
  Axis axis;
  SensorLevels levels;
  float slope_limit;  // max-gain codes per count, as output code values per stop
  float dark_light;   // decoded light at and beyond which the input has clipped
  float clipped_light;
  float units_per_level;   // nits or counts
  float dark_noise_level;  // Darkest::noise
  SensorReading reading;
  bool restarts;  // levels no longer mean what they did
};

// All zeros is a sensor of which nothing is known.
struct SensorMemory {
  LastingGuess<Sensor> kind;
  LastingGuess<int> depth_bits;
  bool has_black;
  bool saw_black;  // in the latest frame
  bool has_gains;
  float black_level;
  float own_black_level;  // this and the median are of the latest frame alone
  float median_level;
  float clip_level;  // 0 if the sensor has not lately been seen to clip early
  float clip_age_seconds;
  std::array<float, 2> gain_stops;  // of red and blue, over green
  float gain_evidence;              // the weight of the colours that those gains rest on
};

inline constexpr int kCountsPerChunk = kCountBins / kNodes;

// At single-count resolution, and by chunks, which tell where there is anything to read or to clear.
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
