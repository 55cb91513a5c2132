// SMPTE ST 2084, the perceptual quantiser.
#pragma once

#include "core/portable.h"

namespace tonemap {

inline constexpr double kPqM1 = 2610.0 / 16384;
inline constexpr double kPqM2 = 2523.0 / 32;
inline constexpr double kPqC1 = 3424.0 / 4096;
inline constexpr double kPqC2 = 2413.0 / 128;
inline constexpr double kPqC3 = 2392.0 / 128;

// The standard raises a ratio close to 1 to the 79th power, which costs single precision two digits. These work on
// the ratio's distance from 1 instead, using c1 = c3 - c2 + 1.

TONEMAP_SHARED float nits_to_pq(float nits) {
  const float root = power(nits * 1e-4F, float{kPqM1});
  const float distance = float{1 - kPqC1} * (root - 1) / (1 + (float{kPqC3} * root));
  return expf(float{kPqM2} * log1pf(distance));
}

TONEMAP_SHARED float pq_to_nits(float signal) {
  const float distance = expm1f(logf(signal) / float{kPqM2});
  const float root = greater(float{1 - kPqC1} + distance, 0.0F) / (float{1 - kPqC1} - (float{kPqC3} * distance));
  return 1e4F * power(root, 1 / float{kPqM1});
}

}  // namespace tonemap
