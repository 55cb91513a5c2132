// When a sensor's kind, depth or black level is estimated anew, each count would get another brightness at once. The
// curve that was shown is therefore kept, as a function of counts, and fades into the new one.
#pragma once

#include "core/analysis/scene_memory.h"
#include "core/analysis/tuning.h"
#include "core/base/team.h"
#include "core/pixel/lanes.h"

namespace tonemap {

// Keeps the previous frame's curve, which must still be in the tables.
template <class Team>
TONEMAP_SHARED void start_fade(Team& team, ToneTables& tables) {
  FadingCurve& fading = tables.fading;
  if (fading.latest_axis.kind == AxisKind::kLight) return;  // this engine has not shown a frame yet
  team.each(kNodes, [&](int node) {
    fading.codes[node] = light_to_code(lanes::interpolate(tables.curve.data(), node_position(node)));
  });
  team.once([&] {
    fading.axis = fading.latest_axis;
    fading.share = 1;
  });
}

// Mixes the kept curve into this frame's `luminance`. Its share falls as quickly as the picture's mean may drift.
template <class Team>
TONEMAP_SHARED void apply_fade(Team& team, const SceneParams& params, const Axis& counts_axis,
                               const NodeValues& share_below, FadingCurve& fading, NodeValues& luminance) {
  const auto old_code = [&](int node) {
    const float position = lanes::axis_position(fading.axis, counts_axis.level(node_position(node)));
    const float place = position * kLastNode;
    const int low = minimum(static_cast<int>(place), kNodes - 2);
    return mix(fading.codes[low], fading.codes[low + 1], place - static_cast<float>(low));
  };
  const Sums<1> distance = team.sum(kNodes, [&](int node) {
    const float mass = share_below[node] - (node == 0 ? 0 : share_below[node - 1]);
    return Sums<1>{mass * fabsf(old_code(node) - light_to_code(luminance[node]))};
  });
  const float step =
      params.elapsed * minimum(tuning::kFadeDriftCodes / maximum(distance[0], 1e-6F), tuning::kQuickestFade);
  const float share = maximum(fading.share - step, 0.0F);
  team.each(kNodes, [&](int node) {
    luminance[node] = code_to_light(mix(light_to_code(luminance[node]), old_code(node), share));
  });
  team.start(1, [&](int) { fading.share = share; });
}

}  // namespace tonemap
