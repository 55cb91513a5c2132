// Temporal adaptation: moves the profile in use towards each frame's own, and builds the frame's tables.
#pragma once

#include "core/analysis/adaptive.h"
#include "core/analysis/scene_cut.h"
#include "core/analysis/scene_memory.h"
#include "core/analysis/tone_tables.h"
#include "core/analysis/tuning.h"

namespace tonemap {

TONEMAP_SHARED Traits mix(const Traits& from, const Traits& to, float share) {
  const auto mixed = [&](float Traits::* trait) { return mix(from.*trait, to.*trait, share); };
  return {mixed(&Traits::peak_position), mixed(&Traits::end_position),
          mixed(&Traits::key_stops),     mixed(&Traits::key_gain_stops),
          mixed(&Traits::detail_slope),  mixed(&Traits::shadow_lift),
          mixed(&Traits::black_code),    mixed(&Traits::white_code),
          mixed(&Traits::highlights),    mixed(&Traits::look)};
}

// Computes the frame's own profile in `scratch.target`. Returns false for a black frame, which has none.
template <class Team>
TONEMAP_SHARED bool find_target(Team& team, const SceneParams& params, const Totals& totals, const FrameSetup& frame,
                                SceneScratch& scratch) {
  const bool adaptive = params.method == Method::kAdaptive && !params.fixed_range;
  team.start(kNodes, [&](int node) {
    scratch.target.curve[node] = node_position(node);
    scratch.target.share_below[node] = 1;
    if (node != 0) return;
    scratch.target.axis = frame.axis;
    scratch.target.traits = {};
    scratch.target.traits.shadow_lift = scratch.target.traits.white_code = 1;
    scratch.target.reach_position = scratch.target.headroom_share = 0;
  });
  if (!scan_histogram(team, totals, frame.axis, scratch)) return false;
  if (params.kind == SceneKind::kCounts) {
    find_count_key(team, frame.axis, scratch);
    if (adaptive) adapt_to_counts(team, frame.axis, frame.slope_limit, scratch);
  } else {
    find_key(team, params, scratch);
    if (params.dehaze > 0) find_haze(team, scratch);
    if (adaptive && params.kind == SceneKind::kHdr) adapt_to_hdr(team, params, totals, scratch);
    if (adaptive && params.kind == SceneKind::kSdr) adapt_to_sdr(team, params, scratch);
  }
  return true;
}

// Resamples a profile onto another axis. The axis of thermal counts changes with every frame.
template <class Team>
TONEMAP_SHARED void move_to_axis(Team& team, const Profile& from, const Axis& axis, Profile& to) {
  team.each(kNodes, [&](int node) {
    const float position = lanes::axis_position(from.axis, axis.level(node_position(node)));
    to.curve[node] = value_at(from.curve, position);
    to.share_below[node] = value_at(from.share_below, position);
    if (node != 0) return;
    const auto moved = [&](float old_position) { return lanes::axis_position(axis, from.axis.level(old_position)); };
    to.axis = axis;
    to.traits = from.traits;
    to.headroom_share = from.headroom_share;
    to.traits.peak_position = moved(from.traits.peak_position);
    to.traits.end_position = moved(from.traits.end_position);
    to.reach_position = moved(from.reach_position);
  });
}

// Whether the profile in use would show the bulk of a thermal frame all but flat, as after a burst of corrupt frames.
// Such a picture is not worth keeping steady.
template <class Team>
TONEMAP_SHARED bool is_flattened(Team& team, const Profile& from, const Profile& target) {
  const auto [shown_codes, wanted_codes] = team.sum(kNodes - 1, [&](int node) {
    const float weight = minimum(target.share_below[node], 1 - target.share_below[node]);
    return Sums<2>{weight * (from.curve[node + 1] - from.curve[node]),
                   weight * (target.curve[node + 1] - target.curve[node])};
  });
  return shown_codes < tuning::kFlattenedShare * wanted_codes;
}

// How far this frame moves the profile towards the target, from 0 to 1. The approach is exponential in time, but the
// picture's mean may only drift in proportion to how much of the scene changed. A lamp that enters then does not dim
// the room.
template <class Team>
TONEMAP_SHARED float step_share(Team& team, const SceneParams& params, const Axis& axis, const Profile& from,
                                const Profile& to) {
  constexpr int kGroupNodes = 4;             // nodes are evaluated in groups, at the middle one
  constexpr float kProbeShare = 1.0F / 256;  // a small trial step, as the picture does not change linearly
  const float share = -expm1f(-params.elapsed);
  const Traits before = from.traits;
  const Traits after = mix(before, to.traits, kProbeShare);
  const Sums<1> probe = team.sum(kNodes / kGroupNodes, [&](int group) {
    const int first = group * kGroupNodes;
    const int node = first + (kGroupNodes / 2);
    const float mass = from.share_below[first + kGroupNodes - 1] - (group == 0 ? 0 : from.share_below[first - 1]);
    if (mass < 1e-7F) return Sums<1>{};
    const float position = node_position(node);
    const float level = axis.level(position);
    const float now = tone_of(params, before, level, position, from.curve[node]);
    const float next = tone_of(params, after, level, position, mix(from.curve[node], to.curve[node], kProbeShare));
    return Sums<1>{mass * fabsf(light_to_code(next) - light_to_code(now))};
  });
  const float drift = probe[0] * share / kProbeShare;
  if (drift <= tuning::kCalmDriftCodes * params.elapsed) return share;
  if (axis.is_linear() && is_flattened(team, from, to)) return 1;
  // A profile that has been moved to another axis has its histogram blurred by a few nodes.
  const int slack_nodes = axis.is_linear() ? 3 : 0;
  const float changed = team.largest(kNodes - slack_nodes, [&](int node) {
    return maximum(to.share_below[node] - from.share_below[node + slack_nodes],
                   from.share_below[node] - to.share_below[node + slack_nodes]);
  });
  return share *
         minimum((tuning::kCalmDriftCodes + (tuning::kDriftPerChangeCodes * changed)) * params.elapsed / drift, 1.0F);
}

// How far to move the profile to keep pace with a fade-in. A curve that lagged would make the picture overshoot.
TONEMAP_SHARED float fade_share(const Axis& axis, float previous_key_stops, const Traits& from, const Traits& to) {
  const float rise_stops = to.key_stops - previous_key_stops;
  const float lag_stops = to.key_stops - from.key_stops;
  if (lag_stops <= 0 || rise_stops <= (axis.is_linear() ? tuning::kLeastCountFadeStops : 0)) return 0;
  return minimum(rise_stops / maximum(lag_stops, tuning::kFadeLagStops), 1.0F);
}

// How far a frame goes from the profile in use to its own.
struct Step {
  float shown_share;
  float ahead_share;
  bool affects_later_frames;  // false if the frame must not influence later frames
};

// Grows the thermal headroom over two frames, so that a warm object gets it and a one-frame flash does not.
TONEMAP_SHARED float grown_headroom(const Profile& from, const Profile& target, const Step& step) {
  constexpr float kSharePerFrame = 0.5F;
  constexpr float kLeastExcessStops = 1;
  if (!target.axis.is_linear() || !step.affects_later_frames) return from.headroom_share;
  const bool exceeds = (target.traits.peak_position - from.traits.end_position) * kCountAxisStops > kLeastExcessStops;
  return exceeds ? minimum(from.headroom_share + kSharePerFrame, 1.0F) : mix(from.headroom_share, 0, step.ahead_share);
}

// Moves the profiles in `memory` from `from` towards `target`. `from` may be one of those profiles.
template <class Team>
TONEMAP_SHARED void advance(Team& team, const Profile& from, const Profile& target, const Step& step,
                            SceneMemory& memory) {
  team.each(kNodes, [&](int node) {
    const float curve = from.curve[node];
    memory.shown.curve[node] = mix(curve, target.curve[node], step.shown_share);
    if (step.affects_later_frames) {
      memory.ahead.curve[node] = mix(curve, target.curve[node], step.ahead_share);
      memory.ahead.share_below[node] = mix(from.share_below[node], target.share_below[node], step.ahead_share);
    }
    if (node != 0) return;
    const Traits traits = from.traits;
    const float reach = maximum(from.reach_position, target.traits.peak_position);
    const float headroom_share = grown_headroom(from, target, step);
    const auto move = [&](Profile& profile, float share) {
      profile.headroom_share = headroom_share;
      profile.axis = target.axis;
      profile.traits = mix(traits, target.traits, share);
      profile.reach_position = mix(reach, target.traits.peak_position, share);
    };
    move(memory.shown, step.shown_share);
    if (!step.affects_later_frames) return;
    move(memory.ahead, step.ahead_share);
    memory.key_stops = target.traits.key_stops;
  });
}

template <class Team>
TONEMAP_SHARED void follow_target(Team& team, const SceneParams& params, const Axis& axis, const SceneChange& change,
                                  SceneMemory& memory, const Profile& target) {
  if (axis.is_linear()) {
    // A sensor's offset jitters from frame to frame, and jumps when the sensor calibrates itself.
    team.once([&] { memory.ahead.axis.shift(params.follows_offset ? change.common_level : 0); });
    move_to_axis(team, memory.ahead, axis, memory.shown);
  }
  const Profile& from = axis.is_linear() ? memory.shown : memory.ahead;
  Step step{};
  if (!change.may_be_flash) {
    const float fade = change.brightens ? fade_share(axis, memory.key_stops, from.traits, target.traits) : 0;
    const float share = step_share(team, params, axis, from, target);
    // A frame represents the time on both sides of it, so it is shown halfway through its step. The picture at a given
    // time is then the same at any frame rate.
    step = {mix(fade, 1, share / 2), mix(fade, 1, share), true};
  }
  advance(team, from, target, step, memory);
}

// Adapts to one frame and builds its tables. Returns whether the frame is a scene cut.
template <class Team>
TONEMAP_SHARED bool adapt(Team& team, SceneParams params, const Totals& totals, FrameSetup frame, SceneMemory& memory,
                          ToneTables& tables, SceneScratch& scratch) {
  team.start(1, [&](int) { tables.axis = frame.axis; });
  const bool has_counts = frame.counts_axis.kind != AxisKind::kLight;
  if (has_counts && frame.fades_in) start_fade(team, tables);
  const bool was_fading =
      has_counts && tables.fading.share > 0 && !params.restart && (frame.fades_in || !frame.restarts);
  params.restart = params.restart || frame.restarts;
  // From here on, the counts of a light sensor are light like any other.
  if (frame.axis.kind == AxisKind::kLightCounts) {
    frame.axis = {};
    params.kind = SceneKind::kHdr;
  }
  if (frame.reading.sensor == Sensor::kLight) params.sensor_clip_level = frame.levels.clip * params.sensor_top_level;
  constexpr float kForgottenTimes = 100;
  const bool had_profile = memory.has_profile && !params.restart;
  const SceneChange change = compare_with_previous(
      team, totals, frame.axis, params.restart || params.is_reframed || frame.fades_in, memory, scratch);
  if (!(had_profile && params.freeze)) {
    const bool lit = find_target(team, params, totals, frame, scratch);
    // The profile is kept through black frames, so that a fade through black returns to the same picture.
    if (!had_profile || (lit && (change.cut || params.elapsed > kForgottenTimes))) {
      team.once([&] { memory.has_profile = lit; });
      advance(team, scratch.target, scratch.target, {1, 1, true}, memory);
    } else if (lit) {
      follow_target(team, params, frame.axis, change, memory, scratch.target);
    }
  }
  const bool fades = was_fading && !change.cut;
  write_tone_tables(team, params, frame, memory, fades, tables, scratch);
  if (has_counts) {
    team.start(1, [&](int) {
      tables.fading.latest_axis = frame.counts_axis;
      if (!fades) tables.fading.share = 0;
    });
  }
  return change.cut;
}

}  // namespace tonemap
