// The statistics that an engine reports for a frame.
#pragma once

#include <array>
#include <cstdint>

#include "core/settings.h"

namespace tonemap {

// A level is input luminance in units of reference white, or for sensor counts a share of full scale.
inline constexpr float kFullScaleCounts = 65535;

// How the input's samples are being read, whether the settings say so or it was estimated.
struct SensorReading {
  Sensor sensor;  // kAuto for input that is not a sensor's counts
  float black_counts;
  float white_counts;
};

struct SceneFigures {
  int bins;
  bool logarithmic;  // bins are even in log(level + axis_offset_level), else in level
  bool scene_cut;
  float axis_low_level;   // where the first bin starts
  float axis_high_level;  // where the last bin ends
  float min_level;
  float max_level;
  float mean_level;
  float median_level;
  float axis_offset_level;
  float units_per_level;  // nits or counts
  float clipped_low_share;
  float clipped_high_share;
  std::array<float, 3> channel_means;  // as levels, before white balance
  std::array<float, 3> channel_gains;
  SensorReading reading;
};

struct SceneSummary {
  SceneFigures figures;
  std::array<std::uint32_t, kMaxBins> histogram;
  std::array<float, kMaxBins> curve;  // the output code, from 0 to 1, of a grey at the start of each bin
};

struct ProbeReading {
  std::array<float, 3> output_rgb;
  float input_level;
};

// Sharpness is summed in bands of rows, so that no two workers share a total.
inline constexpr int kSharpnessBands = 135;

struct Report {
  SceneSummary scene;
  std::array<ProbeReading, kMaxProbes> probes;
  std::array<float, kSharpnessBands> sharpness_shares;  // their sum is the sharpness, in 8-bit codes per pixel
  int probe_count;
  bool in_counts;
  std::uint64_t timestamp;
};

}  // namespace tonemap
