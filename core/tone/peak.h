// What follows from the peak of a scene: the level that becomes white, and the share of the HDR look.
#pragma once

#include "core/tone/scene.h"
#include "core/tone/tuning.h"

namespace tonemap {

// The peak, or the shoulder's end, that was measured at `position`, within what the settings and the input allow.
TONEMAP_SHARED float top_level(const SceneParams& params, float position) {
  // `adaptive` has a gain of its own, so the output's peak says nothing of the input's.
  const float least = params.method == Method::kAdaptive ? 1 : maximum(params.output_peak_level, 1.0F);
  if (params.fixed_peak_level > 0) return maximum(params.fixed_peak_level, least);
  return maximum(minimum(Axis{}.level(position), params.ceiling_level), least);
}

// The share of the HDR look (deeper blacks, more contrast, richer and warmer colour) for a scene with this peak.
TONEMAP_SHARED float look_of_peak(const SceneParams& params, float peak_position) {
  if (params.kind != SceneKind::kHdr) return 0;
  const float peak = top_level(params, peak_position) / params.sensor_top_level;
  return ramp(log2f(peak), tuning::kLookStartStops, tuning::kLookFullStops);
}

// A measured look is adapted as a share of its own, as the adapted peak may cross its short ramp within a few frames.
TONEMAP_SHARED float look_share(const SceneParams& params, const Traits& traits) {
  return params.fixed_peak_level > 0 ? look_of_peak(params, 0) : traits.look;
}

}  // namespace tonemap
