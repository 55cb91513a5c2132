// What is known of a sensor: from the settings, and from its frames.
#pragma once

#include <array>
#include <cstdint>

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
  bool guesses_depth;     // the word may hold fewer bits than it has
  float range_min_level;  // each is 0 if automatic
  float range_max_level;
  WhiteBalance balance;  // kManual if it has nothing to find
  bool rebalances;       // at once, as the user has just asked
  Point probe;
  int probe_size_pixels;

  TONEMAP_SHARED bool has_fixed_end() const { return range_min_level > 0 || range_max_level > 0; }
};

// How a frame is measured and read. For sensors it is found on the device.
struct FrameSetup {
  Axis axis;
  SensorLevels levels;
  float slope_limit;  // max-gain codes per count, as output code values per stop
  float dark_light;   // decoded light at and beyond which the input has clipped
  float clipped_light;
  float units_per_level;  // nits or counts
  bool restarts;          // levels no longer mean what they did
};

// All zeros is a sensor of which nothing is known.
struct SensorMemory {
  Sensor sensor;  // kAuto until a frame has told
  bool has_black;
  bool has_gains;
  float darkest_level;
  float black_level;
  float white_level;
  std::array<float, 2> gain_stops;  // of red and blue, over green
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
