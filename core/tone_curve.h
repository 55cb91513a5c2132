// From a look and the settings to the tables of the pixel loop.
#pragma once

#include "core/curves.h"
#include "core/lanes.h"
#include "core/scene.h"
#include "core/team.h"

namespace tonemap {

TONEMAP_SHARED float peak_level(const SceneParams& params, const Traits& traits) {
  if (params.fixed_peak_level > 0) return greater(params.fixed_peak_level, 1.0F);
  return greater(lesser(Axis{}.level(traits.peak_position), params.ceiling_level), 1.0F);
}

// Raises the slope at black to `lift` and leaves white alone. With highlights to protect, the lift fades sooner.
TONEMAP_SHARED float lift_shadows(float code, float lift, float highlights) {
  if (code >= 1) return lesser(code, 1.01F);
  const float broad = lift * code / (1 + ((lift - 1) * code));
  const float narrow = code * (1 + ((lift - 1) * (1 - code) * (1 - code)));
  return mix(broad, narrow, highlights);
}

// The output luminance for `level`, which lies at `position`, where the look's curve is `look_code`.
TONEMAP_SHARED float tone_of(const SceneParams& params, const Traits& traits, float level, float position,
                             float look_code) {
  const bool adaptive = params.method == Method::kAdaptive;
  if (params.kind == SceneKind::kCounts) {
    if (params.fixed_range) return code_to_light(position);
    return code_to_light(adaptive ? mix(position, look_code, params.strength) : look_code);
  }
  const float peak = peak_level(params, traits);
  if (!adaptive) return peak_curve(params.method, level, peak, params.white_nits);
  if (params.kind == SceneKind::kSdr) {
    const float code = light_to_code(level);
    const float lift = lesser(traits.shadow_lift, light_to_code(params.max_gain));
    return code_to_light(mix(code, lift_shadows(code, lift, traits.highlights), params.strength));
  }
  const float full = lesser(look_code, light_to_code(params.max_gain * level));
  if (params.strength == 1) return code_to_light(full);
  return code_to_light(mix(light_to_code(bt2390(level, peak, params.white_nits)), full, params.strength));
}

// Stops of output per stop of detail that give texture the slope it should have, where the curve's is `slope`.
TONEMAP_SHARED float detail_gain(const SceneParams& params, const Traits& traits, float code, float slope) {
  constexpr float kPlainSlope = 0.693147F / 2.4F;  // of the plain rendition, per unit of code
  constexpr float kMostGain = 2;
  // A rendered picture only gets back the contrast that lifting took, and a little more.
  const float wanted = params.kind == SceneKind::kSdr ? 1.1F * kPlainSlope * code : traits.detail_slope;
  const float below_white = lesser(code, 0.999F);
  const float gain =
      4 * greater(wanted - slope, 0.0F) * (1 - below_white) / (1 - code_to_light(below_white)) / kPlainSlope;
  return lesser(gain, kMostGain) * params.local_contrast * params.strength;
}

template <class Team>
TONEMAP_SHARED void write_tone_tables(Team& team, const SceneParams& params, const Axis& axis, const Look& look,
                                      ToneTables& tables, SceneScratch& scratch) {
  const Traits traits = look.traits;
  NodeValues& luminance = scratch.first;
  // The running maximum irons out rounding, so that output never falls as input rises.
  team.scan(
      kNodes, luminance.data(),
      [&](int node) {
        const float position = node_position(node);
        // Counts have an unknown offset, so their exposure acts on the output.
        if (axis.linear) return params.exposure_gain * tone_of(params, traits, 0, position, look.curve[node]);
        const float level = axis.level(position) * params.exposure_gain;
        const bool uses_curve = params.method == Method::kAdaptive && params.kind == SceneKind::kHdr;
        return tone_of(params, traits, level, position,
                       uses_curve ? value_at(look.curve, lanes::axis_position(axis, level)) : 0);
      },
      Greater{});

  team.each(kNodes, [&](int node) {
    tables.curve[node] = line_from(node, luminance[node], luminance[lesser(node + 1, kNodes - 1)]);
    if (node == 0) tables.axis = axis;
    if (params.method != Method::kAdaptive) return;
    constexpr int kReachNodes = 16;
    const int low = greater(node - kReachNodes, 0);
    const int high = lesser(node + kReachNodes, kNodes - 1);
    const float slope = (light_to_code(luminance[high]) - light_to_code(luminance[low])) * kLastNode /
                        (static_cast<float>(high - low) * axis.stops());
    tables.detail[node] = detail_gain(params, traits, light_to_code(luminance[node]), slope);
  });
}

}  // namespace tonemap
