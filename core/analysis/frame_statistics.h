// What one frame's histogram says about the scene, whatever the method.
#pragma once

#include "core/analysis/measurements.h"
#include "core/analysis/report.h"
#include "core/analysis/scene_memory.h"
#include "core/analysis/tuning.h"
#include "core/base/team.h"
#include "core/format/pq.h"
#include "core/pixel/lanes.h"
#include "core/tone/peak.h"

namespace tonemap {

// How many samples to ignore as outliers at one end of the histogram.
TONEMAP_SHARED std::uint32_t stray_samples(std::uint32_t samples, std::uint32_t one_in) {
  return samples < 32 ? 0 : maximum(2U, samples / one_in);
}

// Writes the cumulative histogram to `scratch.target.share_below` and finds the peak. Returns false for a black frame.
template <class Team>
TONEMAP_SHARED bool scan_histogram(Team& team, const Totals& totals, const Axis& axis, SceneScratch& scratch) {
  const int first_bin = axis.is_linear() ? 0 : kFirstDarkNode;
  team.scan(
      kNodes, scratch.cumulative.data(), [&](int bin) { return bin < first_bin ? 0 : totals.samples[bin]; },
      std::plus<>{});
  const std::uint32_t samples = scratch.cumulative[kNodes - 1];
  if (samples == 0) return false;

  const std::uint32_t dark = axis.is_linear() ? 0 : scratch.cumulative[kFirstLitNode - 1];
  const float dark_weight =
      ramp(static_cast<float>(dark) / static_cast<float>(samples), tuning::kMostBarShare, tuning::kNoBarsShare);
  const float per_sample = 1 / (static_cast<float>(samples - dark) + (dark_weight * static_cast<float>(dark)));
  const std::uint32_t peak_rank = samples - stray_samples(samples - dark, tuning::kOneStrayIn);
  team.each(kNodes, [&](int bin) {
    const std::uint32_t through = scratch.cumulative[bin];
    const std::uint32_t own = through - (bin == 0 ? 0 : scratch.cumulative[bin - 1]);
    // Each sample is split linearly between the two nodes around it, so the result does not jump at a bin's edge.
    const float moved_up = own == 0 ? 0 : static_cast<float>(totals.ticks[bin]) / kTicksPerNode;
    const float below = static_cast<float>(through) - moved_up;
    const float dark_below = minimum(below, static_cast<float>(dark));
    scratch.target.share_below[bin] = (below - ((1 - dark_weight) * dark_below)) * per_sample;
    if (through >= peak_rank && through - own < peak_rank) {
      scratch.target.traits.peak_position = node_position(bin) + (moved_up / static_cast<float>(own) / kLastNode);
    }
  });
  return true;
}

// Finds the key (the mean of PQ-encoded luminance) and the level at which the curve's shoulder ends. That end is a
// percentile of the brighter samples only, so a logo cannot move it in a bright scene, but a candle sets it in a dark
// one. Brighter stops extend it only if they hold samples, as the glow around a sun does.
template <class Team>
TONEMAP_SHARED void find_key(Team& team, const SceneParams& params, SceneScratch& scratch) {
  constexpr float kTinyShare = 1e-6F;
  constexpr int kReachNodes = 1;
  constexpr float kNearStops = 2 * kReachNodes * kLightAxisStops / kLastNode;
  const Axis axis{};
  const NodeValues& share_below = scratch.target.share_below;
  const float below_bright =
      value_at(share_below, lanes::axis_position(axis, tuning::kShoulderLeastNits / params.white_nits));
  const float bright = maximum(1 - below_bright, kTinyShare);
  const Sums<2> totals = team.sum(kNodes, [&](int node) {
    const float mass = share_below[node] - (node == 0 ? 0 : share_below[node - 1]);
    const float signal = mass > 0 ? nits_to_pq(axis.level(node_position(node)) * params.white_nits) : 0;
    const float rank = 1 - ((1 - share_below[node]) / bright);
    const float near =
        share_below[minimum(node + kReachNodes, kNodes - 1)] - share_below[maximum(node - kReachNodes, 0)];
    return Sums<2>{mass * signal, maximum(1 - ramp(rank, tuning::kShoulderLowRank, tuning::kShoulderHighRank),
                                          minimum(near / (kNearStops * tuning::kGlowSharePerStop), 1.0F))};
  });
  team.each(1, [&](int) {
    Traits& traits = scratch.target.traits;
    traits.key_stops = log2f(maximum(pq_to_nits(totals[0]), kTinyShare));
    // All peaks below white give the same curve. Clamping them to white saves adaptation from climbing back later.
    traits.peak_position = maximum(traits.peak_position, node_position(kWhiteNode));
    traits.end_position = clamped(totals[1] / kLastNode, node_position(kWhiteNode), traits.peak_position);
    traits.look = look_of_peak(params, traits.peak_position);
    // HDR output has room for the whole range, so its shoulder ends at the peak.
    if (params.output_peak_level > 0) traits.end_position = traits.peak_position;
  });
}

// Thermal counts have no true black, so their interquartile range is used as the key.
template <class Team>
TONEMAP_SHARED void find_count_key(Team& team, const Axis& axis, SceneScratch& scratch) {
  const Sums<1> nodes = team.sum(kNodes, [&](int node) {
    const float from_end = minimum(scratch.target.share_below[node], 1 - scratch.target.share_below[node]);
    return Sums<1>{ramp(from_end, 0.15F, 0.35F)};
  });
  team.each(1, [&](int) {
    Traits& traits = scratch.target.traits;
    traits.key_stops = log2f((nodes[0] / kLastNode / axis.position_per_level) + (1 / kFullScaleCounts));
    traits.end_position = traits.peak_position;
  });
}

}  // namespace tonemap
