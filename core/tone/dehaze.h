// Stretches a low-contrast SDR picture towards black and white.
#pragma once

#include "core/base/team.h"
#include "core/tone/scene.h"
#include "core/tone/tuning.h"

namespace tonemap {

template <class Team>
TONEMAP_SHARED void find_haze(Team& team, SceneScratch& scratch) {
  const Axis axis{};
  const Sums<2> ends = team.sum(kWhiteNode, [&](int node) {
    const float rise =
        light_to_code(axis.level(node_position(node + 1))) - light_to_code(axis.level(node_position(node)));
    const float below = scratch.target.share_below[node];
    return Sums<2>{rise * (1 - ramp(below, 0, 2 * tuning::kHazeTail)),
                   rise * ramp(1 - below, 0, 2 * tuning::kHazeTail)};
  });
  team.once([&] {
    const float span = ends[1] - ends[0];
    // Each end is stretched in proportion to its distance from black or white.
    const float wanted_span = minimum(span * tuning::kMostDehazeGain, 1.0F);
    const float share = ramp(span, tuning::kFlatCodes, tuning::kHazyCodes) *
                        (1 - (span / maximum(wanted_span, 1e-6F))) / maximum(1 - span, 1e-6F);
    scratch.target.traits.black_code = share * ends[0];
    scratch.target.traits.white_code = 1 - (share * (1 - ends[1]));
  });
}

TONEMAP_SHARED float dehazed(const SceneParams& params, const Traits& traits, float code) {
  const float black = params.dehaze * traits.black_code;
  return maximum(code - black, 0.0F) / (mix(1, traits.white_code, params.dehaze) - black);
}

}  // namespace tonemap
