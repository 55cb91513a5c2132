// The published tone curves. Levels and peaks are in units of reference white, and a peak is at least 1.
// Each curve takes 0 to 0 and the peak to 1.
#pragma once

#include "core/base/portable.h"
#include "core/format/pq.h"
#include "core/settings/settings.h"

namespace tonemap {

// Curves continue slightly past the peak, so that table interpolation does not round off the corner at white.
inline constexpr float kPastPeak = 1.02F;

// Report ITU-R BT.2390, the EETF, for a display whose black is 0.
TONEMAP_SHARED float bt2390(float level, float peak, float white_nits) {
  if (level >= peak) return 1;
  const float peak_signal = nits_to_pq(peak * white_nits);
  const float top = nits_to_pq(white_nits) / peak_signal;
  const float knee = maximum((1.5F * top) - 0.5F, 0.0F);
  const float signal = nits_to_pq(level * white_nits) / peak_signal;
  if (signal <= knee || knee >= 1) return level;
  // With this knee, the report's Hermite spline is a plain cubic in the distance from the peak.
  const float rest = (1 - signal) / (1 - knee);
  return pq_to_nits((top - ((top - knee) * rest * rest * rest)) * peak_signal) / white_nits;
}

// Report ITU-R BT.2446, method A, the luma mapping.
TONEMAP_SHARED float bt2446a(float level, float peak, float white_nits) {
  const float hdr_rho = 1 + (32 * power(peak * white_nits * 1e-4F, 1 / 2.4F));
  const float sdr_rho = 1 + (32 * power(white_nits * 1e-4F, 1 / 2.4F));
  const float perceived = log1pf((hdr_rho - 1) * power(level / peak, 1 / 2.4F)) / logf(hdr_rho);
  float kneed = (0.5F * perceived) + 0.5F;
  if (perceived <= 0.7399F) {
    kneed = 1.0770F * perceived;
  } else if (perceived < 0.9909F) {
    kneed = (-1.1510F * perceived * perceived) + (2.7811F * perceived) - 0.6302F;
  }
  return power(expm1f(kneed * logf(sdr_rho)) / (sdr_rho - 1), 2.4F);
}

// Hable, "Filmic Tonemapping Operators", 2010; the toe's offset is folded in, so that black is exact.
TONEMAP_SHARED float hable_response(float x) {
  constexpr float kA = 0.15F;
  constexpr float kB = 0.50F;
  constexpr float kC = 0.10F;
  constexpr float kD = 0.20F;
  constexpr float kToe = 0.02F / 0.30F;  // E / F
  constexpr float kF = 0.30F;
  return x * ((kA * (1 - kToe) * x) + (kB * (kC - kToe))) / ((x * ((kA * x) + kB)) + (kD * kF));
}

// Reinhard, Stark, Shirley and Ferwerda, "Photographic Tone Reproduction for Digital Images", 2002, equation 4.
TONEMAP_SHARED float reinhard(float level, float peak) { return level * (1 + (level / (peak * peak))) / (1 + level); }

// A Moebius curve that follows the identity up to `knee`, leaves it smoothly, and maps `end` to `top`.
TONEMAP_SHARED float shoulder(float value, float knee, float end, float top) {
  const float beyond = value - knee;
  if (beyond <= 0) return value;
  return knee + (beyond / (1 + (beyond * ((1 / (top - knee)) - (1 / (end - knee))))));
}

TONEMAP_SHARED float mobius(float level, float peak) {
  constexpr float kJoint = 0.3F;  // FFmpeg's default
  return shoulder(level, kJoint, peak, 1);
}

// The output luminance of a method that depends on nothing but the peak.
TONEMAP_SHARED float peak_curve(Method method, float level, float peak, float white_nits) {
  const float x = minimum(level, kPastPeak * peak);
  switch (method) {
    case Method::kBt2390:
      return bt2390(x, peak, white_nits);
    case Method::kBt2446a:
      return bt2446a(x, peak, white_nits);
    case Method::kHable:
      return hable_response(x) / hable_response(peak);
    case Method::kReinhard:
      return reinhard(x, peak);
    case Method::kMobius:
      return mobius(x, peak);
    case Method::kLinear:
      return x / peak;
    default:
      return minimum(level, kPastPeak);
  }
}

}  // namespace tonemap
