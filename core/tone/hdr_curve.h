// The curve for HDR output. Levels are in units of reference white, and results in units of the output's peak.
#pragma once

#include "core/tone/curves.h"
#include "core/tone/scene.h"
#include "core/tone/tuning.h"

namespace tonemap {

// Leaves light unchanged up to the knee of BT.2390. Above that, a Moebius shoulder in PQ maps `peak` to the output's
// peak, because the report's own spline would end flat and lose highlight detail.
TONEMAP_SHARED float roll_off_to_output(const SceneParams& params, float level, float peak) {
  const float top = params.output_peak_level;
  // A peak this close to the output's needs no shoulder, and in floats the shoulder would divide by zero.
  constexpr float kSamePeakRatio = 1.002F;
  if (peak <= kSamePeakRatio * top) return minimum(level / top, kPastPeak);
  const auto signal = [&](float light) { return nits_to_pq(light * params.white_nits); };
  const float knee = maximum((1.5F * signal(top)) - (0.5F * signal(peak)), signal(tuning::kLeastKneeShare * top));
  const float own = signal(minimum(level, kPastPeak * peak));
  if (own <= knee) return level / top;
  return pq_to_nits(shoulder(own, knee, signal(peak), signal(top))) / (top * params.white_nits);
}

// The HDR output of `adaptive`. Shadows and mid-tones match its SDR picture, whose luminance is `sdr_light`, and
// brighter light keeps its ratio to the scene's key.
TONEMAP_SHARED float with_highlights(const SceneParams& params, const Traits& traits, float sdr_light, float level,
                                     float end_level) {
  const float gain =
      mix(1 / params.sensor_top_level, minimum(exp2f(traits.key_gain_stops), params.max_gain), params.strength);
  return maximum(sdr_light * params.white_light(),
                 roll_off_to_output(params, gain * minimum(level, kPastPeak * end_level), gain * end_level));
}

}  // namespace tonemap
