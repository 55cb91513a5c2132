// What follows from the peak of a scene: the level that becomes white, and the share of the HDR look.
#pragma once

#include "core/tone/scene.h"
#include "core/tone/tuning.h"

namespace tonemap {

// The level of a measured peak or shoulder end at `position`, limited by source-peak and by what the input can carry.
TONEMAP_SHARED float top_level(const SceneParams& params, float position) {
  // `adaptive` applies its own gain, so the output's peak is no lower bound on the input's.
  const float least = params.method == Method::kAdaptive ? 1 : maximum(params.output_peak_level, 1.0F);
  if (params.fixed_peak_level > 0) return maximum(params.fixed_peak_level, least);
  return maximum(minimum(Axis{}.level(position), params.ceiling_level) * params.peak_gain, least);
}

// The share of the HDR look (deeper blacks, more contrast, richer and warmer colour) for a scene with this peak.
TONEMAP_SHARED float look_of_peak(const SceneParams& params, float peak_position) {
  if (params.kind != SceneKind::kHdr) return 0;
  const float peak = top_level(params, peak_position) / params.sensor_top_level;
  return ramp(log2f(peak), tuning::kLookStartStops, tuning::kLookFullStops);
}

// The strength of the HDR look for this frame. It is smoothed over time separately from the peak, which can cross the
// look's short ramp within a few frames.
TONEMAP_SHARED float look_share(const SceneParams& params, const Traits& traits) {
  return params.fixed_peak_level > 0 ? look_of_peak(params, 0) : traits.look;
}

}  // namespace tonemap
