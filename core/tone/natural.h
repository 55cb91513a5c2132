// The curve of `natural`, and the headroom that it shares with `adaptive`.
#pragma once

#include "core/tone/curves.h"
#include "core/tone/scene.h"
#include "core/tone/tuning.h"

namespace tonemap {

// The code for `level`, in a scene whose key is `key_nits` and whose shoulder ends at `end_level`, which is at least 1.
TONEMAP_SHARED float natural_code(float level, float key_nits, float end_level) {
  // Never so dim that the shoulder's end would fall short of white.
  const float dimming_stops = clamped(0.5F * log2f(key_nits / tuning::kKeyNits), 0.0F, log2f(end_level));
  const float contrast = 1 + (tuning::kContrastPerStop * minimum(dimming_stops, tuning::kMostContrastStops));
  const float pivot_level = code_to_light(tuning::kMidGreyCode) * exp2f(dimming_stops);
  const auto unbent = [&](float light) { return tuning::kMidGreyCode * power(light / pivot_level, contrast / 2.4F); };
  return shoulder(unbent(minimum(level, kPastPeak * end_level)), tuning::kKneeCode, maximum(unbent(end_level), 1.0F),
                  1);
}

// Keeps highlights apart that exceed the curve's end by up to `excess_stops`, at the cost of the codes nearest white.
// `code` is the curve's, for a level that lies `beyond_stops` above that end.
TONEMAP_SHARED float with_headroom(float code, float beyond_stops, float excess_stops, float most_codes) {
  constexpr float kNegligibleStops = 1e-3F;
  if (excess_stops < kNegligibleStops) return code;
  const float headroom = most_codes * excess_stops / (excess_stops + tuning::kHalfHeadroomStops);
  return shoulder(code, 1 - (tuning::kHeadroomBlend * headroom), 1, 1 - headroom) +
         (headroom * clamped(beyond_stops / excess_stops, 0.0F, 2.0F));
}

}  // namespace tonemap
