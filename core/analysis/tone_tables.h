// From a profile and the settings to the tables of the pixel loop.
#pragma once

#include "core/analysis/fade.h"
#include "core/analysis/scene_memory.h"
#include "core/analysis/tuning.h"
#include "core/base/team.h"
#include "core/pixel/lanes.h"
#include "core/pixel/tuning.h"
#include "core/tone/curves.h"
#include "core/tone/dehaze.h"
#include "core/tone/hdr_curve.h"
#include "core/tone/natural.h"
#include "core/tone/peak.h"
#include "core/tone/tuning.h"

namespace tonemap {

// Raises the slope at black to `lift` and leaves white alone. With highlights to protect, the lift fades sooner.
TONEMAP_SHARED float lift_shadows(float code, float lift, float highlights) {
  if (code >= 1) return minimum(code, 1.01F);
  const float broad = lift * code / (1 + ((lift - 1) * code));
  const float narrow = code * (1 + ((lift - 1) * (1 - code) * (1 - code)));
  return mix(broad, narrow, highlights);
}

// The output luminance for `level`, which lies at `position`, where the profile's curve is `profile_code`.
TONEMAP_SHARED float tone_of(const SceneParams& params, const Traits& traits, float level, float position,
                             float profile_code) {
  const bool adaptive = params.method == Method::kAdaptive;
  if (params.kind == SceneKind::kCounts) {
    const float code = params.fixed_range ? position : mix(position, profile_code, adaptive ? params.strength : 1);
    return code_to_light(code) * params.white_light();
  }
  if (params.dehaze > 0) level = code_to_light(dehazed(params, traits, light_to_code(level)));
  const bool keeps_highlights = params.output_peak_level > 0;
  if (params.method == Method::kNatural) {
    const float end_level = top_level(params, traits.end_position);
    if (keeps_highlights) return roll_off_to_output(params, level, end_level);
    const float key_nits = params.keeps_exposure ? tuning::kKeyNits : exp2f(traits.key_stops);
    return code_to_light(natural_code(level, key_nits, end_level, look_share(params, traits), params.white_nits));
  }
  const float peak = top_level(params, traits.peak_position);
  const float top = keeps_highlights ? params.output_peak_level : 1;
  if (!adaptive) return peak_curve(params.method, level / top, peak / top, params.white_nits * top);
  if (params.kind == SceneKind::kSdr) {
    const float code = light_to_code(level);
    const float lift = minimum(traits.shadow_lift, light_to_code(params.max_gain));
    return code_to_light(mix(code, lift_shadows(code, lift, traits.highlights), params.strength));
  }
  float code = minimum(profile_code, light_to_code(params.max_gain * level));
  if (params.strength < 1) {
    const float plain =
        bt2390(level / params.sensor_top_level, maximum(peak / params.sensor_top_level, 1.0F), params.white_nits);
    code = mix(light_to_code(plain), code, params.strength);
  }
  if (!keeps_highlights) return code_to_light(code);
  return with_highlights(params, traits, code_to_light(code), level, top_level(params, traits.end_position));
}

// The gain of local detail, in stops of output per stop of detail. It makes up the difference between the curve's
// `slope` and the slope that texture should have.
TONEMAP_SHARED float detail_gain(const SceneParams& params, const Traits& traits, float code, float slope) {
  constexpr float kPlainSlope = 0.693147F / 2.4F;  // the slope of a plain conversion, per unit of code
  // An SDR picture only regains the contrast that lifting its shadows removed, plus a little more.
  float wanted = params.kind == SceneKind::kSdr ? tuning::kSdrDetailFactor * kPlainSlope * code : traits.detail_slope;
  if (params.kind == SceneKind::kHdr) wanted = minimum(wanted, tuning::kMostShadowDetailFactor * kPlainSlope * code);
  const float below_white = minimum(code, 0.999F);
  const float gain = tuning::kDetailPerMissingSlope * maximum(wanted - slope, 0.0F) * (1 - below_white) /
                     (1 - code_to_light(below_white)) / kPlainSlope;
  return minimum(gain, tuning::kMostDetailGain) * params.local_contrast * params.strength;
}

// Where the headroom of a profile starts, and how far it reaches.
struct Headroom {
  float start_position = 0;
  float excess_stops = 0;
  float codes = 0;

  TONEMAP_SHARED Headroom(const SceneParams& params, const Axis& axis, const Profile& profile) {
    const bool follows_scene =
        params.method == Method::kNatural || (params.method == Method::kAdaptive && params.strength > 0);
    if (!follows_scene || params.fixed_range) return;
    start_position = profile.traits.end_position;
    float reach_position = profile.reach_position;
    if (!axis.is_linear()) {
      start_position = lanes::axis_position(axis, top_level(params, start_position));
      reach_position = lanes::axis_position(axis, top_level(params, reach_position));
    }
    excess_stops = (reach_position - start_position) * axis.stops();
    const float stops = maximum(excess_stops, 0.0F);
    codes = axis.is_linear()
                ? mix(tuning::kFirstCountHeadroomCodes, tuning::kCountHeadroomCodes, profile.headroom_share) * stops /
                      (stops + tuning::kHalfCountHeadroomStops)
                : tuning::kHeadroomCodes * stops / (stops + tuning::kHalfHeadroomStops);
  }
};

// The output luminance at a node, exposure and headroom included.
TONEMAP_SHARED float tone_at(const SceneParams& params, const Axis& axis, const Profile& profile,
                             const Headroom& headroom, int node) {
  // Counts have an unknown offset, so their exposure acts on the output.
  const float level = axis.is_linear() ? 0 : axis.level(node_position(node)) * params.exposure_gain;
  const float position = axis.is_linear() ? node_position(node) : lanes::axis_position(axis, level);
  float light = tone_of(params, profile.traits, level, position, value_at(profile.curve, position));
  if (headroom.excess_stops > 0) {
    const float beyond_stops = (position - headroom.start_position) * axis.stops();
    light = code_to_light(with_headroom(light_to_code(light), beyond_stops, headroom.excess_stops, headroom.codes));
  }
  return axis.is_linear() ? light * params.exposure_gain : light;
}

// The ramp along which bright colours desaturate to white. It follows the input level and not the curve, which under
// some methods is nearly flat over the top two stops.
TONEMAP_SHARED Line whitening_from(float start_position, const SceneParams& params, const Traits& traits) {
  const float peak_position = lanes::axis_position(Axis{}, top_level(params, traits.peak_position));
  const float stops = clamped((peak_position - start_position) * kLightAxisStops, tuning::kLeastWhiteningStops,
                              +tuning::kMostWhiteningStops);
  return {-start_position * kLightAxisStops / stops, kLightAxisStops / stops};
}

template <class Team>
TONEMAP_SHARED void write_tone_tables(Team& team, const SceneParams& params, const FrameSetup& frame,
                                      const SceneMemory& memory, bool fades, ToneTables& tables,
                                      SceneScratch& scratch) {
  const Axis& axis = frame.axis;
  const Profile& profile = memory.shown;
  const Traits traits = profile.traits;
  NodeValues& luminance = scratch.first;
  // A running maximum removes rounding errors, so that the curve is monotonic.
  const Headroom headroom(params, axis, profile);
  team.scan(
      kNodes, luminance.data(), [&](int node) { return tone_at(params, axis, profile, headroom, node); }, Greater{});
  if (fades) apply_fade(team, params, frame.counts_axis, memory.ahead.share_below, tables.fading, luminance);

  team.each(kNodes, [&](int node) {
    tables.curve[node] = line_from(node, luminance[node], luminance[minimum(node + 1, kNodes - 1)]);
    if (node == 0) {
      tables.veil_level = code_to_light(params.dehaze * traits.black_code);
      const float look = look_share(params, traits);
      tables.look = {look * tuning::kVibrance, mix(tuning::kPlainKneeSoftness, 1, look), look * tuning::kWarmth};
    }
    const float next = node == kNodes - 1 ? 1 : luminance[node + 1];
    if (luminance[node] < tuning::kWhiteningStart && next >= tuning::kWhiteningStart) {
      const float start = node_position(node) + (ramp(tuning::kWhiteningStart, luminance[node], next) / kLastNode);
      tables.whitening = whitening_from(start, params, traits);
    }
    if (params.method != Method::kAdaptive) return;
    constexpr int kReachNodes = 16;
    const int low = maximum(node - kReachNodes, 0);
    const int high = minimum(node + kReachNodes, kNodes - 1);
    const auto code_at = [&](int at) { return light_to_code(luminance[at] / params.white_light()); };
    const float slope = (code_at(high) - code_at(low)) * kLastNode / (static_cast<float>(high - low) * axis.stops());
    tables.detail[node] = detail_gain(params, traits, code_at(node), slope);
  });
}

}  // namespace tonemap
