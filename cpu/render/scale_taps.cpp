#include "cpu/render/scale_taps.h"

#include <algorithm>

namespace tonemap::cpu {

void ScaleTaps::reserve(const StreamConfig& config) {
  const int longest_output = std::max(config.output_size().width, config.output_size().height);
  across.reserve(std::max(config.width, longest_output));
  down.reserve(std::max(config.height, longest_output));
}

void ScaleTaps::prepare(const LightResampling& wanted) {
  resampling = wanted;
  across.prepare(wanted.across);
  down.prepare(wanted.down);
}

int ScaleTaps::band_rows(int workers) const {
  // A pair of input rows reaches 3 / ratio output rows when enlarging, and one more may wait for its partner. If the
  // ring cannot hold those, a band must fit into it whole.
  constexpr float kLeastRatioOfRing = 3.0F / (kRingRows - 3);
  if (resampling.down.ratio() < kLeastRatioOfRing) return kRingRows;
  constexpr int kBandsPerWorker = 2;
  return round_up(ceil_div(resampling.down.outputs, kBandsPerWorker * workers), 2);
}

void CodeTaps::reserve(int longest_side) {
  floats_per_line = line_floats(longest_side);
  for (auto& [across, down] : axes) {
    across.reserve(longest_side);
    down.reserve(longest_side);
  }
}

void CodeTaps::prepare(const CodeResampling& plan) {
  for (std::size_t index = 0; index < axes.size(); ++index) {
    const PlaneResampling& plane = plan.planes.at(index);
    if (plane.target.plane == nullptr) continue;
    axes.at(index).across.prepare(plane.across);
    axes.at(index).down.prepare(plane.down);
  }
}

}  // namespace tonemap::cpu
