// Computes the `adaptive` curve for a single frame, before any smoothing over time.
#pragma once

#include "core/analysis/frame_statistics.h"
#include "core/analysis/tuning.h"
#include "core/tone/dehaze.h"

namespace tonemap {

// The constraints on an adaptive curve. Slopes are in output code values per stop.
struct SlopeGoals {
  float cap;
  float mean_code;
  float floor;  // the weight of an empty stop inside the scene's range, where a stop with all samples weighs 1
  int blur_nodes;
  float end_position;  // empty stops beyond it lie outside the scene
};

// Contrast-limited histogram equalisation. Crowded stops get more of the output range, up to the slope cap. The darker
// and the brighter samples each have a multiplier, which is iterated until the mean reaches its goal.
template <class Team>
TONEMAP_SHARED void share_out_slopes(Team& team, const Axis& axis, const SlopeGoals& goals, SceneScratch& scratch) {
  constexpr int kBlurTaps = 8;
  constexpr int kRounds = 8;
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
      const float upper = share_below[minimum(node + reach, kNodes - 1)];
      const float lower = node >= reach ? share_below[node - reach] : 0;
      inside += upper - lower;
      below += upper + lower;
    }
    const float box_stops = static_cast<float>(kBlurTaps * (kBlurTaps + 1) * goals.blur_nodes) * stops_per_node;
    rank[node] = minimum(below / (2 * kBlurTaps), 1.0F);
    // A minimum weight keeps the sun distinct from the sky, however few samples lie between them.
    const float within_end = 1 - ramp((node_position(node) - goals.end_position) * axis.stops(), 0, 1);
    const float occupied =
        axis.is_linear() ? 1 : minimum(minimum(rank[node], 1 - rank[node]) / tuning::kRareShare, within_end);
    weight[node] = power(maximum(inside, 0.0F) / box_stops, tuning::kCrowdingExponent) +
                   mix(tuning::kOutsideWeight, goals.floor, occupied);
  });

  float dark_multiplier = 1;
  float bright_multiplier = 1;
  const auto rise = [&](int node) {
    if (node == kNodes - 1) return 0.0F;
    return minimum(goals.cap, weight[node] * mix(dark_multiplier, bright_multiplier, rank[node])) * stops_per_node;
  };
  for (int round = 0; round < kRounds; ++round) {
    const Sums<2> spent = team.sum(kNodes, [&](int node) {
      const float own = rise(node);
      return Sums<2>{own * (1 - rank[node]), own * rank[node]};
    });
    dark_multiplier *= clamped(goals.mean_code / maximum(spent[0], 1e-6F), 0.25F, 4.0F);
    bright_multiplier *= clamped((1 - goals.mean_code) / maximum(spent[1], 1e-6F), 0.25F, 4.0F);
  }

  NodeValues& curve = scratch.target.curve;
  team.scan(kNodes, curve.data(), [&](int node) { return node == 0 ? 0 : rise(node - 1); }, std::plus<>{});
  const float scale = 1 / maximum(curve[kNodes - 1], tuning::kLeastSpentCodes);
  team.once([] {});  // a barrier, so that every thread has read the total before it is overwritten
  team.each(kNodes, [&](int node) { curve[node] *= scale; });
}

template <class Team>
TONEMAP_SHARED void adapt_to_hdr(Team& team, const SceneParams& params, const Totals& totals, SceneScratch& scratch) {
  const Axis axis{};
  const NodeValues& share_below = scratch.target.share_below;
  const Sums<2> nodes = team.sum(kNodes, [&](int node) {
    const float below = share_below[node];
    return Sums<2>{1 - below, minimum(minimum(below, 1 - below) / tuning::kSpreadTail, 1.0F)};
  });
  const float key_position = nodes[0] / kLastNode;
  const float key_level = axis.level(key_position);
  const float spread_stops = nodes[1] / kLastNode * kLightAxisStops;

  // A flat scene gets the contrast of a plain conversion. A scene with strong texture gets less than the maximum.
  const float breadth = ramp(spread_stops, tuning::kNarrowStops, tuning::kBroadStops);
  const float activity_stops = static_cast<float>(totals.activity_units) / kActivityUnitsPerStop /
                               static_cast<float>(maximum(totals.active_cells, 1U));
  const float busy_slope = maximum(tuning::kBusiestSlope, tuning::kBusyCodes / maximum(activity_stops, 0.01F));
  const float slope = minimum(busy_slope, mix(tuning::kNarrowSlope, tuning::kBroadSlope, breadth));

  // A narrow scene keeps more of its own brightness, and a broad one is pulled towards a standard mean. Any key within
  // the extra range of a companding sensor counts as mid-grey.
  const float own_level = clamped(+tuning::kMidGreyLevel, key_level / params.sensor_top_level, key_level);
  const float own_code = light_to_code(own_level / (own_level + tuning::kHalfLightLevel));
  const float mean_code = mix(own_code, tuning::kMeanCode, tuning::kPullToMean * breadth);
  Traits& traits = scratch.target.traits;
  float end_position =
      maximum(traits.end_position, minimum(key_position + (tuning::kLeastShoulderStops / kLightAxisStops), 1.0F));
  // What a sensor has clipped is white. A companding sensor's extra range only gets codes as far as the scene uses it.
  if (params.sensor_clip_level > 0) {
    end_position = maximum(minimum(traits.peak_position, lanes::light_position(params.sensor_clip_level)),
                           key_position + node_position(1));
  }
  share_out_slopes(team, axis, {slope, mean_code, tuning::kEmptyStopWeight, tuning::kBlurStepNodes, end_position},
                   scratch);

  // Reinhard's photographic operator (2002), scaled so that the key maps to the mean code.
  const float mean_light = code_to_light(mean_code);
  const float half_level = key_level * (1 - mean_light) / mean_light;
  const float end_level = axis.level(end_position);
  // The codes that the histogram's curve has not used by that level are given to the highlights.
  const float end_code = value_at(scratch.target.curve, end_position);
  team.once([] {});  // a barrier, so that every thread has read the curve before it is overwritten
  team.each(kNodes, [&](int node) {
    const float level = minimum(axis.level(node_position(node)), end_level);
    const float photographic = light_to_code(level * (end_level + half_level) / (end_level * (level + half_level)));
    float& code = scratch.target.curve[node];
    const float lifted = ramp(node_position(node), key_position, end_position);
    code = mix(minimum(code, end_code) + ((1 - end_code) * lifted * lifted), photographic, tuning::kPhotographicShare);
    if (node != 0) return;
    traits.end_position = end_position;
    traits.key_gain_stops = log2f(mean_light / key_level);
    traits.detail_slope = minimum(busy_slope, mix(tuning::kNarrowSlope, tuning::kBroadDetailSlope, breadth));
  });
}

// An SDR picture already has its black and white in place, so the curve only lifts its darkest quarter if that is too
// dark.
template <class Team>
TONEMAP_SHARED void adapt_to_sdr(Team& team, const SceneParams& params, SceneScratch& scratch) {
  const Axis axis{};
  const Sums<2> codes = team.sum(kWhiteNode, [&](int node) {
    const float rise =
        light_to_code(axis.level(node_position(node + 1))) - light_to_code(axis.level(node_position(node)));
    const float below = scratch.target.share_below[node];
    return Sums<2>{rise * maximum(1 - (4 * below), 0.0F), rise * minimum(10 * (1 - below), 1.0F)};
  });
  team.each(1, [&](int) {
    Traits& traits = scratch.target.traits;
    const float shadows = maximum(dehazed(params, traits, codes[0]), 1e-3F);
    traits.shadow_lift =
        clamped(power(tuning::kGoodShadowCode / shadows, tuning::kLiftExponent), 1.0F, tuning::kMostLift);
    traits.highlights =
        ramp(dehazed(params, traits, codes[1]), tuning::kDullHighlightsCode, tuning::kBrightHighlightsCode);
  });
}

// The curve for thermal counts. find_thermal_axis() scales the axis so that `slope_limit` equals max-gain codes per
// count.
template <class Team>
TONEMAP_SHARED void adapt_to_counts(Team& team, const Axis& axis, float slope_limit, SceneScratch& scratch) {
  team.start(1, [&](int) { scratch.target.traits.detail_slope = minimum(slope_limit, tuning::kCountDetailSlope); });
  share_out_slopes(team, axis,
                   {minimum(slope_limit, tuning::kCountSlope), tuning::kCountMeanCode, tuning::kCountEmptyStopWeight,
                    tuning::kCountBlurStepNodes, 1},
                   scratch);
}

}  // namespace tonemap
