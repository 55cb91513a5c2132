// The constants of PQ, the perceptual quantiser EOTF of SMPTE ST 2084.
#pragma once

#include "core/base/portable.h"

namespace tonemap {

inline constexpr double kPqM1 = 2610.0 / 16384;
inline constexpr double kPqM2 = 2523.0 / 32;
inline constexpr double kPqC1 = 3424.0 / 4096;
inline constexpr double kPqC2 = 2413.0 / 128;
inline constexpr double kPqC3 = 2392.0 / 128;

TONEMAP_SHARED float nits_to_pq(float nits) {
  const float root = power(nits * 1e-4F, float{kPqM1});
  return power((float{kPqC1} + (float{kPqC2} * root)) / (1 + (float{kPqC3} * root)), float{kPqM2});
}

TONEMAP_SHARED float pq_to_nits(float signal) {
  const float root = power(signal, 1 / float{kPqM2});
  return 1e4F * power(maximum(root - float{kPqC1}, 0.0F) / (float{kPqC2} - (float{kPqC3} * root)), 1 / float{kPqM1});
}

}  // namespace tonemap
