// What one frame's histogram says about the scene, whatever the method.
#pragma once

#include "core/analysis/measurements.h"
#include "core/format/pq.h"
#include "core/pixel/lanes.h"
#include "core/report.h"
#include "core/support/team.h"
#include "core/tone/peak.h"
#include "core/tone/scene.h"
#include "core/tone/tuning.h"

namespace tonemap {

// How many samples at an end of the histogram are taken for strays.
TONEMAP_SHARED std::uint32_t stray_samples(std::uint32_t samples, std::uint32_t one_in) {
  return samples < 32 ? 0 : maximum(2U, samples / one_in);
}

// Scans the histogram into the target's share_below and finds its peak. False if the frame is black.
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
    // A sample is shared between the nodes on both sides of it.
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

// The key is the mean of PQ(luminance). The shoulder's end is a rank among the brighter samples alone: a logo cannot
// move it in a bright scene, and yet a candle gets a whole shoulder in a dark one, where that costs nothing. Above
// that rank, only stops that hold samples count: the glow around a sun does, and the gap below a logo does not.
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
  team.once([&] {
    Traits& traits = scratch.target.traits;
    traits.key_stops = log2f(maximum(pq_to_nits(totals[0]), kTinyShare));
    // Every peak below white gives the same curve, so there is nothing to climb back from.
    traits.peak_position = maximum(traits.peak_position, node_position(kWhiteNode));
    traits.end_position = clamped(totals[1] / kLastNode, node_position(kWhiteNode), traits.peak_position);
    traits.look = look_of_peak(params, traits.peak_position);
    // HDR output has room for all of it.
    if (params.output_peak_level > 0) traits.end_position = traits.peak_position;
  });
}

// Counts have no true black, so the spread of their middle half stands for their brightness.
template <class Team>
TONEMAP_SHARED void find_count_key(Team& team, const Axis& axis, SceneScratch& scratch) {
  const Sums<1> nodes = team.sum(kNodes, [&](int node) {
    const float from_end = minimum(scratch.target.share_below[node], 1 - scratch.target.share_below[node]);
    return Sums<1>{ramp(from_end, 0.15F, 0.35F)};
  });
  team.once([&] {
    Traits& traits = scratch.target.traits;
    traits.key_stops = log2f((nodes[0] / kLastNode / axis.position_per_level) + (1 / kFullScaleCounts));
    traits.end_position = traits.peak_position;
  });
}

}  // namespace tonemap
