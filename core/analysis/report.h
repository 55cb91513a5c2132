// The statistics that an engine reports for a frame.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>

#include "core/settings/settings.h"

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
  std::uint64_t lost_before;  // the reports just before this one that were pushed out before they were taken

  double sharpness() const { return std::accumulate(sharpness_shares.begin(), sharpness_shares.end(), 0.0); }
};

// Tracks which slots of an engine's array of reports are in use.
class ReportRing {
 public:
  static constexpr std::size_t kSlots = 8;

  bool is_empty() const { return added_ == removed_; }
  bool is_full() const { return added_ - removed_ == kSlots; }
  std::size_t oldest_slot() const { return removed_ % kSlots; }
  std::size_t next_slot() const { return added_ % kSlots; }

  // Call this once next_slot() holds a report. In a full ring, that has replaced the oldest.
  void add() {
    if (is_full()) {
      ++removed_;
      ++lost_;
    }
    ++added_;
  }

  // Returns how many reports were lost since the previous removal.
  std::uint64_t remove_oldest() {
    ++removed_;
    return std::exchange(lost_, 0);
  }

 private:
  std::uint64_t added_ = 0;
  std::uint64_t removed_ = 0;
  std::uint64_t lost_ = 0;
};

}  // namespace tonemap
