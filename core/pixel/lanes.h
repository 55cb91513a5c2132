// The operations that the per-pixel maths is made of, for one float, and that maths itself.
// cuda/lanes.cuh and cpu/lanes-inl.h give the same operations for several pixels at a time.
#pragma once

#include <cstddef>

#include "core/base/portable.h"
#include "core/format/samples.h"
#include "core/pixel/pixel_params.h"

namespace tonemap::lanes {

TONEMAP_SHARED float round_down(float a) { return floorf(a); }
TONEMAP_SHARED float if_less(float a, float b, float then, float otherwise) { return a < b ? then : otherwise; }

#ifdef __CUDA_ARCH__
// Each of these is one GPU instruction with -use_fast_math.
TONEMAP_SHARED float mul_add(float a, float b, float c) { return fmaf(a, b, c); }
TONEMAP_SHARED float saturate(float a) { return __saturatef(a); }
TONEMAP_SHARED float log_2(float a) { return __log2f(a); }

// Returns max(a, b, c, 0). Positive floats order like integers, and Hopper compares three integers in one instruction.
TONEMAP_SHARED float highest_from_zero(float a, float b, float c) {
  return __int_as_float(__vimax3_s32_relu(__float_as_int(a), __float_as_int(b), __float_as_int(c)));
}

TONEMAP_SHARED float lowest_below(float a, float b, float c, float negative_limit) {
  return fminf(__uint_as_float(__vimax3_u32(__float_as_uint(a), __float_as_uint(b), __float_as_uint(c))),
               negative_limit);
}

// The compiler does not fuse these two by itself.
TONEMAP_SHARED float saturated_mul_add(float a, float b, float c) {
  float result = 0;
  asm("fma.rn.ftz.sat.f32 %0, %1, %2, %3;" : "=f"(result) : "f"(a), "f"(b), "f"(c));
  return result;
}

// Returns floor(a * factor). The bits of a subnormal float are an integer, so one multiplication replaces a slow
// float-to-integer conversion.
TONEMAP_SHARED int whole_part(float a, unsigned factor = 1) {
  float result = 0;
  asm("mul.rz.f32 %0, %1, %2;" : "=f"(result) : "f"(a), "f"(__uint_as_float(factor)));
  return __float_as_int(result);
}

// Like whole_part(), but rounded to the nearest.
TONEMAP_SHARED int nearest_whole(float a, unsigned factor) {
  float result = 0;
  asm("mul.rn.f32 %0, %1, %2;" : "=f"(result) : "f"(a), "f"(__uint_as_float(factor)));
  return __float_as_int(result);
}

#else
TONEMAP_SHARED int nearest_whole(float a, unsigned factor) {
  return static_cast<int>(nearest(a * static_cast<float>(factor)));
}
TONEMAP_SHARED float mul_add(float a, float b, float c) { return (a * b) + c; }
TONEMAP_SHARED float saturate(float a) { return a > 0 ? std::min(a, 1.0F) : 0; }
TONEMAP_SHARED float log_2(float a) { return log2f(a); }
TONEMAP_SHARED float saturated_mul_add(float a, float b, float c) { return saturate(mul_add(a, b, c)); }
TONEMAP_SHARED int whole_part(float a, unsigned factor = 1) { return static_cast<int>(a * static_cast<float>(factor)); }
TONEMAP_SHARED float highest_from_zero(float a, float b, float c) { return std::max({a, b, c, 0.0F}); }
TONEMAP_SHARED float lowest_below(float a, float b, float c, float limit) { return std::min({a, b, c, limit}); }

#endif

// The entry at `index`, rounded down.
TONEMAP_SHARED float pick(const float* table, float index) { return table[whole_part(index)]; }

// The colour at `index` in a colour table.
TONEMAP_SHARED std::array<float, 3> pick_three(const float* table, float index) {
#ifdef __CUDA_ARCH__
  const float4 entry = __ldg(reinterpret_cast<const float4*>(table) + whole_part(index));
  return {entry.x, entry.y, entry.z};
#else
  const float* entry = table + (std::ptrdiff_t{kEntryFloats} * whole_part(index));
  return {entry[0], entry[1], entry[2]};
#endif
}

// Interpolates a table linearly. The position and the result both run from 0 to 1.
TONEMAP_SHARED float interpolate(const Line* table, float position) {
  const Line line = table[whole_part(position, kNodes - 1)];
  return saturated_mul_add(line.slope, position, line.intercept);
}

// The types of the EOTF table and the detail table. The CPU's SIMD code defines its own.
using TransferTable = Line;
using DetailNode = float;

// The curve's luminance at `position`, and the gain of local detail at the node below it.
TONEMAP_SHARED std::array<float, 2> curve_and_detail(const Line* curve, const DetailNode* detail, float position) {
  return {interpolate(curve, position), detail[whole_part(position, kNodes - 1)]};
}

TONEMAP_SHARED float reciprocal(float a) { return 1 / a; }
TONEMAP_SHARED float square_root(float a) { return sqrtf(a); }
TONEMAP_SHARED float inverse_root(float a) { return 1 / sqrtf(a); }
TONEMAP_SHARED float exp_2(float a) { return exp2f(a); }

// Returns base to the power of exponent. The base must not be negative.
TONEMAP_SHARED float raise(float base, float exponent) { return power(base, exponent); }

#define TONEMAP_LANE_FUNCTION TONEMAP_SHARED
#define TONEMAP_LANE_LAMBDA
#include "core/pixel/pixel_math-inl.h"
#undef TONEMAP_LANE_FUNCTION
#undef TONEMAP_LANE_LAMBDA

}  // namespace tonemap::lanes
