// Moves the look in use towards each frame's own, and builds the frame's tables.
#pragma once

#include "core/count_range.h"
#include "core/look.h"
#include "core/scene_cut.h"
#include "core/tone_curve.h"

namespace tonemap {

TONEMAP_SHARED Traits mix(const Traits& from, const Traits& to, float share) {
  return {mix(from.peak_position, to.peak_position, share), mix(from.detail_slope, to.detail_slope, share),
          mix(from.shadow_lift, to.shadow_lift, share), mix(from.highlights, to.highlights, share)};
}

// Puts the frame's own look in the scratch. False if the frame is black, and so has none.
template <class Team>
TONEMAP_SHARED bool find_target(Team& team, const SceneParams& params, const Totals& totals, const FrameAxis& frame,
                                SceneScratch& scratch) {
  const bool adaptive = params.method == Method::kAdaptive && !params.fixed_range;
  team.each(kNodes, [&](int node) {
    scratch.target.curve[node] = node_position(node);
    scratch.target.share_below[node] = 1;
    if (node == 0) scratch.target.traits = {.peak_position = 0, .detail_slope = 0, .shadow_lift = 1, .highlights = 0};
  });
  if (!scan_histogram(team, totals, frame.axis, scratch)) return false;
  if (adaptive && params.kind == SceneKind::kHdr) adapt_to_hdr(team, totals, scratch);
  if (adaptive && params.kind == SceneKind::kSdr) adapt_to_sdr(team, scratch);
  if (adaptive && params.kind == SceneKind::kCounts) adapt_to_counts(team, frame.axis, frame.slope_limit, scratch);
  // Every peak below white gives the same curve, so there is nothing to climb back from.
  team.once([&] {
    float& peak = scratch.target.traits.peak_position;
    peak = greater(peak, node_position(kWhiteNode));
  });
  return true;
}

// Each frame of counts has an axis of its own. The look in use moves onto it, and with the sensor's offset, which
// jitters from frame to frame and jumps when the sensor calibrates itself.
template <class Team>
TONEMAP_SHARED void move_to_axis(Team& team, const Axis& axis, float offset_level, SceneMemory& memory,
                                 SceneScratch& scratch) {
  const Axis old_axis = memory.axis;
  team.each(kNodes, [&](int node) {
    const float position = lanes::axis_position(old_axis, axis.level(node_position(node)) - offset_level);
    scratch.first[node] = value_at(memory.ahead.curve, position);
    scratch.second[node] = value_at(memory.ahead.share_below, position);
  });
  team.each(kNodes, [&](int node) {
    memory.ahead.curve[node] = scratch.first[node];
    memory.ahead.share_below[node] = scratch.second[node];
  });
}

// The share of the way to the target that this frame covers. It is exponential in time, but the picture's mean may
// only drift as fast as the share of the scene that changed warrants: a lamp that enters must not dim the room.
template <class Team>
TONEMAP_SHARED float step_share(Team& team, const SceneParams& params, const Axis& axis, const Look& from,
                                const Look& to) {
  constexpr float kCalmDrift = 2.2F / 255;  // output code values per adaptation time
  constexpr float kDriftPerChange = 110.0F / 255;
  constexpr int kGroupNodes = 4;  // the middle one speaks for them
  const float share = -expm1f(-params.elapsed);
  const Traits before = from.traits;
  const Traits after = mix(before, to.traits, share);
  const Sums<1> drift = team.sum(kNodes / kGroupNodes, [&](int group) {
    const int first = group * kGroupNodes;
    const int node = first + (kGroupNodes / 2);
    const float mass = from.share_below[first + kGroupNodes - 1] - (group == 0 ? 0 : from.share_below[first - 1]);
    if (mass < 1e-7F) return Sums<1>{};
    const float position = node_position(node);
    const float level = axis.level(position);
    const float now = tone_of(params, before, level, position, from.curve[node]);
    const float next = tone_of(params, after, level, position, mix(from.curve[node], to.curve[node], share));
    return Sums<1>{mass * fabsf(light_to_code(next) - light_to_code(now))};
  });
  if (drift[0] <= kCalmDrift * params.elapsed) return share;
  const float changed =
      team.largest(kNodes, [&](int node) { return fabsf(to.share_below[node] - from.share_below[node]); });
  return share * lesser((kCalmDrift + (kDriftPerChange * changed)) * params.elapsed / drift[0], 1.0F);
}

// A frame stands for the time on both sides of it, so it is shown half-way through its step. That makes the picture
// at a given time the same at any frame rate.
template <class Team>
TONEMAP_SHARED void advance(Team& team, const Look& target, float share, bool jump, SceneMemory& memory) {
  team.each(kNodes, [&](int node) {
    const float curve = jump ? target.curve[node] : memory.ahead.curve[node];
    const float share_below = jump ? target.share_below[node] : memory.ahead.share_below[node];
    memory.shown.curve[node] = mix(curve, target.curve[node], share / 2);
    memory.ahead.curve[node] = mix(curve, target.curve[node], share);
    memory.ahead.share_below[node] = mix(share_below, target.share_below[node], share);
    if (node != 0) return;
    const Traits traits = jump ? target.traits : memory.ahead.traits;
    memory.shown.traits = mix(traits, target.traits, share / 2);
    memory.ahead.traits = mix(traits, target.traits, share);
  });
}

// Returns whether the frame is a cut.
template <class Team>
TONEMAP_SHARED bool adapt(Team& team, const SceneParams& params, const Totals& totals, const FrameAxis& frame,
                          SceneMemory& memory, ToneTables& tables, SceneScratch& scratch) {
  const bool had_look = memory.has_look && !params.restart;
  const auto [cut, common_level] = compare_with_previous(team, totals, frame.axis, params.restart, memory, scratch);
  if (!(had_look && params.freeze)) {
    const bool lit = find_target(team, params, totals, frame, scratch);
    // The look outlasts a black frame, so that a fade through black comes back as it went.
    if (lit || !had_look) {
      const bool jump = !had_look || cut || params.elapsed > 100;
      if (!jump && frame.axis.linear) move_to_axis(team, frame.axis, common_level, memory, scratch);
      const float share = jump ? 1 : step_share(team, params, frame.axis, memory.ahead, scratch.target);
      advance(team, scratch.target, share, jump, memory);
      team.once([&] {
        memory.has_look = lit;
        memory.axis = frame.axis;
      });
    }
  }
  write_tone_tables(team, params, frame.axis, memory.shown, tables, scratch);
  return cut;
}

// Fills in what a report and the scope say about the scene.
template <class Team>
TONEMAP_SHARED void summarise(Team& team, const SceneParams& params, const Tally& tally, const ToneTables& tables,
                              const EncodeParams& encoding, bool cut, SceneSummary& summary) {
  // Equalisation has bins of its own, and knows the extremes of every pixel.
  const bool owns_bins = params.method != Method::kEqualize;
  const Sums<1> samples = team.sum(kNodes, [&](int bin) {
    if (owns_bins) {
      const float light = lanes::interpolate(tables.curve.data(), node_position(bin));
      summary.histogram[bin] = tally.totals.samples[bin];
      summary.curve[bin] = lanes::encode(encoding, lanes::Triple<float>{light, light, light}).first;
    }
    return Sums<1>{static_cast<float>(tally.totals.samples[bin])};
  });
  team.once([&] {
    SceneFigures& figures = summary.figures;
    figures.scene_cut = cut;
    figures.mean_level = static_cast<float>(tally.level_units) / kLevelUnits / greater(samples[0], 1.0F);
    if (!owns_bins) return;
    figures.bins = kNodes;
    figures.logarithmic = !tables.axis.linear;
    figures.axis_low_level = tables.axis.level(0);
    figures.axis_high_level = tables.axis.level(node_position(kNodes));
    figures.min_level = tally.levels.low();
    figures.max_level = tally.levels.high();
  });
}

}  // namespace tonemap
