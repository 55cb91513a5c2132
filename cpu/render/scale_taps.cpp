#include "cpu/render/scale_taps.h"

#include <algorithm>

namespace tonemap::cpu {

void AxisTaps::reserve(int longest_side) {
  outputs_.reserve(longest_side);
  weights_.reserve(static_cast<std::size_t>(longest_side) * ((2 * ResampleAxis::kKernelRadius) + 1));
}

void AxisTaps::prepare(const ResampleAxis& axis) {
  if (axis_ == axis) return;
  axis_.reset();
  outputs_.clear();
  weights_.clear();
  for (int output = 0; output < axis.outputs(); ++output) {
    const Span taps = axis.taps(output);
    const float total = axis.total_weight(output);
    outputs_.push_back({taps, weights_.size()});
    for (int input = taps.begin; input < taps.end; ++input) weights_.push_back(axis.weight(input, output) / total);
  }
  axis_ = axis;
}

void ScaleTaps::reserve(const StreamConfig& config) {
  const int longest_output = std::max(config.output_size().width, config.output_size().height);
  across.reserve(std::max(config.width, longest_output));
  down.reserve(std::max(config.height, longest_output));
}

void ScaleTaps::prepare(const Resampling& wanted) {
  resampling = wanted;
  across.prepare(wanted.across);
  down.prepare(wanted.down);
}

int ScaleTaps::band_rows(int workers) const {
  // A pair of input rows reaches 5 / ratio output rows when enlarging, and one more may wait for its partner. If the
  // ring cannot hold those, a band must fit into it whole.
  constexpr float kLeastRatioOfRing = 5.0F / (kRingRows - 3);
  if (resampling.down.ratio() < kLeastRatioOfRing) return kRingRows;
  constexpr int kBandsPerWorker = 2;
  return round_up(ceil_div(resampling.down.outputs(), kBandsPerWorker * workers), 2);
}

}  // namespace tonemap::cpu
