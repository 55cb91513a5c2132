// The operations that the per-pixel maths is made of, for one float, and that maths itself.
// cuda/lanes.cuh and cpu/lanes-inl.h give the same operations for several pixels at a time.
#pragma once

#include <cstddef>

#include "core/filter.h"
#include "core/pixel_params.h"
#include "core/portable.h"

namespace tonemap::lanes {

TONEMAP_SHARED float round_down(float a) { return floorf(a); }
TONEMAP_SHARED float if_less(float a, float b, float then, float otherwise) { return a < b ? then : otherwise; }

// The entry at `index`, rounded down.
TONEMAP_SHARED float pick(const float* table, float index) { return table[static_cast<int>(index)]; }

#ifdef __CUDA_ARCH__
// Each is one instruction, given -use_fast_math.
TONEMAP_SHARED float minimum(float a, float b) { return fminf(a, b); }
TONEMAP_SHARED float maximum(float a, float b) { return fmaxf(a, b); }
TONEMAP_SHARED float mul_add(float a, float b, float c) { return fmaf(a, b, c); }
TONEMAP_SHARED float saturate(float a) { return __saturatef(a); }
TONEMAP_SHARED float log_2(float a) { return __log2f(a); }

// Adding 2^23 leaves the index in the low bits, and spares the slow conversion unit.
TONEMAP_SHARED int whole_part(float a) { return __float_as_int(__fadd_rd(a, 0x1p23F)) - 0x4B000000; }

TONEMAP_SHARED float interpolate(const Line* table, float position) {
  const Line line = table[__float_as_int(__fmaf_rd(position, kLastNode, 0x1p23F)) - 0x4B000000];
  return fmaf(line.slope, position, line.intercept);
}
#else
TONEMAP_SHARED float minimum(float a, float b) { return lesser(a, b); }
TONEMAP_SHARED float maximum(float a, float b) { return greater(a, b); }
TONEMAP_SHARED float mul_add(float a, float b, float c) { return (a * b) + c; }
TONEMAP_SHARED float saturate(float a) { return a > 0 ? lesser(a, 1.0F) : 0; }
TONEMAP_SHARED float log_2(float a) { return log2f(a); }
TONEMAP_SHARED int whole_part(float a) { return static_cast<int>(a); }

TONEMAP_SHARED float interpolate(const Line* table, float position) {
  const Line line = table[static_cast<int>(position * kLastNode)];
  return (line.slope * position) + line.intercept;
}
#endif

TONEMAP_SHARED float reciprocal(float a) { return 1 / a; }
TONEMAP_SHARED float square_root(float a) { return sqrtf(a); }
TONEMAP_SHARED float exp_2(float a) { return exp2f(a); }

// For a base from 0 to 1.
TONEMAP_SHARED float raise(float base, float exponent) { return power(base, exponent); }

#define TONEMAP_LANE_FUNCTION TONEMAP_SHARED
#include "core/pixel_math-inl.h"
// The next two build on the first.
#include "core/filter_math-inl.h"
#include "core/grading-inl.h"
#undef TONEMAP_LANE_FUNCTION

}  // namespace tonemap::lanes
