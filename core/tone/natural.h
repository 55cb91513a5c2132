// The curve of `natural`, and the headroom that it shares with `adaptive`.
#pragma once

#include "core/tone/curves.h"
#include "core/tone/scene.h"
#include "core/tone/tuning.h"

namespace tonemap {

// The code for `level`, in a scene whose key is `key_nits` and whose shoulder ends at `end_level`, which is at least 1.
// `look` is the share of the HDR look, from 0 to 1.
TONEMAP_SHARED float natural_code(float level, float key_nits, float end_level, float look, float white_nits) {
  // A bright scene is dimmed, but never so far that the end of the shoulder would fall below white.
  const float dimming_stops = clamped(0.5F * log2f(key_nits / tuning::kKeyNits), 0.0F, log2f(end_level));
  const float contrast = 1 + (tuning::kContrastPerStop * minimum(dimming_stops, tuning::kMostContrastStops)) +
                         (tuning::kLookContrast * look);
  const float pivot_level = code_to_light(tuning::kPivotCode) * exp2f(dimming_stops);
  const float toe_level = (look * tuning::kToeNits / white_nits) + 1e-12F;
  const auto unbent = [&](float light) {
    return tuning::kPivotCode * power(light * light / ((light + toe_level) * pivot_level), contrast / 2.4F);
  };
  return shoulder(unbent(minimum(level, kPastPeak * end_level)), tuning::kKneeCode, maximum(unbent(end_level), 1.0F),
                  1);
}

// Reserves the top `headroom` of the codes for highlights up to `excess_stops` above the curve's end. `code` is the
// curve's result for a level that lies `beyond_stops` above that end.
TONEMAP_SHARED float with_headroom(float code, float beyond_stops, float excess_stops, float headroom) {
  constexpr float kNegligibleStops = 1e-3F;
  if (excess_stops < kNegligibleStops) return code;
  return shoulder(code, 1 - (tuning::kHeadroomBlend * headroom), 1, 1 - headroom) +
         (headroom * clamped(beyond_stops / excess_stops, 0.0F, 2.0F));
}

}  // namespace tonemap
