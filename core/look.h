// From one frame's tally to the look that the frame would have on its own.
#pragma once

#include "core/scene.h"
#include "core/tally.h"
#include "core/team.h"

namespace tonemap {

// How many samples at an end of the histogram are taken for strays.
TONEMAP_SHARED std::uint32_t stray_samples(std::uint32_t samples, std::uint32_t one_in) {
  return samples < 32 ? 0 : greater(2U, samples / one_in);
}

// Scans the histogram into the target's share_below and finds its peak. False if nothing is lit.
template <class Team>
TONEMAP_SHARED bool scan_histogram(Team& team, const Totals& totals, const Axis& axis, SceneScratch& scratch) {
  constexpr std::uint32_t kOneStrayIn = 5000;
  const int first_lit = axis.linear ? 0 : kFirstLitNode;
  team.scan(
      kNodes, scratch.cumulative.data(), [&](int bin) { return bin < first_lit ? 0 : totals.samples[bin]; }, Plus{});
  const std::uint32_t lit = scratch.cumulative[kNodes - 1];
  if (lit == 0) return false;

  const std::uint32_t peak_rank = lit - stray_samples(lit, kOneStrayIn);
  team.each(kNodes, [&](int bin) {
    const std::uint32_t through = scratch.cumulative[bin];
    const std::uint32_t own = through - (bin == 0 ? 0 : scratch.cumulative[bin - 1]);
    // A sample is shared between the nodes on both sides of it.
    const float moved_up = own == 0 ? 0 : static_cast<float>(totals.ticks[bin]) / kTicksPerNode;
    scratch.target.share_below[bin] = (static_cast<float>(through) - moved_up) / static_cast<float>(lit);
    if (through >= peak_rank && through - own < peak_rank) {
      scratch.target.traits = {.peak_position = node_position(bin) + (moved_up / static_cast<float>(own) / kLastNode),
                               .detail_slope = 0,
                               .shadow_lift = 1,
                               .highlights = 0};
    }
  });
  return true;
}

// What the slopes of an adaptive curve have to meet. Slopes are in output code values per stop.
struct SlopeGoals {
  float cap;
  float mean_code;
  float floor;  // the weight of an empty stop inside the scene's range; a stop that held everything would weigh 1
  int blur_nodes;
};

// Shares out the output range: more to crowded stops, never more than the cap, and so that the mean lands on its
// goal. The darker and the brighter samples each have a multiplier, which settles within a few rounds.
template <class Team>
TONEMAP_SHARED void share_out_slopes(Team& team, const Axis& axis, const SlopeGoals& goals, SceneScratch& scratch) {
  constexpr int kBlurTaps = 8;
  constexpr int kRounds = 8;
  constexpr float kCrowdingExponent = 0.75F;
  constexpr float kFloorOutside = 0.004F;
  constexpr float kRareShare = 4e-4F;
  const NodeValues& share_below = scratch.target.share_below;
  NodeValues& weight = scratch.first;
  NodeValues& rank = scratch.second;
  const float stops_per_node = axis.stops() / kLastNode;

  // Nested boxes of the cumulative histogram make a triangular blur of the histogram itself.
  team.each(kNodes, [&](int node) {
    float inside = 0;
    float below = 0;
    for (int tap = 1; tap <= kBlurTaps; ++tap) {
      const int reach = tap * goals.blur_nodes;
      const float upper = share_below[lesser(node + reach, kNodes - 1)];
      const float lower = node >= reach ? share_below[node - reach] : 0;
      inside += upper - lower;
      below += upper + lower;
    }
    const float box_stops = static_cast<float>(kBlurTaps * (kBlurTaps + 1) * goals.blur_nodes) * stops_per_node;
    rank[node] = lesser(below / (2 * kBlurTaps), 1.0F);
    // The floor keeps a sun apart from its sky, however few samples lie between them.
    const float occupied = axis.linear ? 1 : lesser(lesser(rank[node], 1 - rank[node]) / kRareShare, 1.0F);
    weight[node] =
        power(greater(inside, 0.0F) / box_stops, kCrowdingExponent) + mix(kFloorOutside, goals.floor, occupied);
  });

  float dark_multiplier = 1;
  float bright_multiplier = 1;
  const auto rise = [&](int node) {
    if (node == kNodes - 1) return 0.0F;
    return lesser(goals.cap, weight[node] * mix(dark_multiplier, bright_multiplier, rank[node])) * stops_per_node;
  };
  for (int round = 0; round < kRounds; ++round) {
    const Sums<2> spent = team.sum(kNodes, [&](int node) {
      const float own = rise(node);
      return Sums<2>{own * (1 - rank[node]), own * rank[node]};
    });
    dark_multiplier *= bounded(goals.mean_code / greater(spent[0], 1e-6F), 0.25F, 4.0F);
    bright_multiplier *= bounded((1 - goals.mean_code) / greater(spent[1], 1e-6F), 0.25F, 4.0F);
  }

  NodeValues& curve = scratch.target.curve;
  team.scan(kNodes, curve.data(), [&](int node) { return node == 0 ? 0 : rise(node - 1); }, Plus{});
  const float scale = 1 / greater(curve[kNodes - 1], 0.8F);
  team.once([] {});  // all have read the total
  team.each(kNodes, [&](int node) { curve[node] *= scale; });
}

template <class Team>
TONEMAP_SHARED void adapt_to_hdr(Team& team, const Totals& totals, SceneScratch& scratch) {
  const Axis axis{};
  const NodeValues& share_below = scratch.target.share_below;
  const Sums<2> nodes = team.sum(kNodes, [&](int node) {
    const float below = share_below[node];
    return Sums<2>{1 - below, lesser(20 * lesser(below, 1 - below), 1.0F)};
  });
  const float key_level = axis.level(nodes[0] / kLastNode);
  const float spread_stops = nodes[1] / kLastNode * kLightAxisStops;

  // A flat scene gets the contrast of the plain rendition, and a busy one no more than it needs.
  const float breadth = bounded((spread_stops - 0.5F) / 3, 0.0F, 1.0F);
  const float activity_stops = static_cast<float>(totals.activity_units) / kActivityUnitsPerStop /
                               static_cast<float>(greater(totals.active_cells, 1U));
  const float busy_slope = greater(0.08F, 0.1F / greater(activity_stops, 0.01F));

  // The narrower a scene, the more its brightness is all there is to show.
  const float own_code = light_to_code(key_level / (key_level + 0.55F));
  const float mean_code = mix(own_code, mix(0.46F, own_code, 0.25F), breadth);

  team.once([&] { scratch.target.traits.detail_slope = lesser(busy_slope, mix(0.13F, 0.42F, breadth)); });
  share_out_slopes(team, axis, {lesser(busy_slope, mix(0.13F, 0.26F, breadth)), mean_code, 0.05F, 3}, scratch);
}

// A rendered picture has its black and white in place. What it may lack is light in its darkest quarter.
template <class Team>
TONEMAP_SHARED void adapt_to_sdr(Team& team, SceneScratch& scratch) {
  constexpr float kGoodShadowCode = 0.32F;
  const Axis axis{};
  const Sums<2> codes = team.sum(kWhiteNode, [&](int node) {
    const float rise =
        light_to_code(axis.level(node_position(node + 1))) - light_to_code(axis.level(node_position(node)));
    const float below = scratch.target.share_below[node];
    return Sums<2>{rise * greater(1 - (4 * below), 0.0F), rise * lesser(10 * (1 - below), 1.0F)};
  });
  team.once([&] {
    scratch.target.traits.shadow_lift = bounded(power(kGoodShadowCode / codes[0], 0.85F), 1.0F, 3.2F);
    scratch.target.traits.highlights = bounded((codes[1] - 0.3F) / 0.4F, 0.0F, 1.0F);
  });
}

// count_range.h makes the axis long enough for this cap to mean max-gain codes per count.
template <class Team>
TONEMAP_SHARED void adapt_to_counts(Team& team, const Axis& axis, float slope_limit, SceneScratch& scratch) {
  team.once([&] { scratch.target.traits.detail_slope = lesser(slope_limit, 0.45F); });
  share_out_slopes(team, axis, {lesser(slope_limit, 0.6F), 0.42F, 0.12F, 8}, scratch);
}

}  // namespace tonemap
