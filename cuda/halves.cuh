// The operations of core/pixel/lanes.h that gamut mapping needs, for two pixels in half precision. Each is one
// instruction from Ampere on. For older GPUs they compile to nothing, as Queue::has_quick_halves keeps them from
// running.
#pragma once

#include <cuda_fp16.h>

#include "cuda/lanes.cuh"

#if __CUDA_ARCH__ >= 800
#define TONEMAP_IN_HALVES(...) Halves(__VA_ARGS__)
#else
#define TONEMAP_IN_HALVES(...) Halves(0.0F)
#endif

namespace tonemap::lanes {

// The overloads below would hide these.
using tonemap::maximum;
using tonemap::minimum;

struct Halves {
  __half2 raw;

  Halves() = default;
  // NOLINTNEXTLINE(modernize-pass-by-value): there is nothing to move
  TONEMAP_SHARED explicit Halves(__half2 pair) : raw(pair) {}
  TONEMAP_SHARED explicit Halves(float value) : raw(__float2half2_rn(value)) {}
  TONEMAP_SHARED Halves(float first, float second) : raw(__floats2half2_rn(first, second)) {}

  __device__ __forceinline__ static Halves of_bits(unsigned bits) {
    return Halves(*reinterpret_cast<const __half2*>(&bits));
  }
  __device__ __forceinline__ unsigned bits() const { return *reinterpret_cast<const unsigned*>(&raw); }
  __device__ __forceinline__ float first() const { return __low2float(raw); }
  __device__ __forceinline__ float second() const { return __high2float(raw); }
};

// NOLINTBEGIN(misc-unused-parameters): they are unused only where there are no such instructions
#define TONEMAP_HALF_FUNCTION __device__ __forceinline__ Halves
TONEMAP_HALF_FUNCTION operator+(Halves a, Halves b) { return TONEMAP_IN_HALVES(__hadd2(a.raw, b.raw)); }
TONEMAP_HALF_FUNCTION operator-(Halves a, Halves b) { return TONEMAP_IN_HALVES(__hsub2(a.raw, b.raw)); }
TONEMAP_HALF_FUNCTION operator-(Halves a) { return TONEMAP_IN_HALVES(__hneg2(a.raw)); }
// The compiler must not fuse this with a subtraction, or two equal products would differ by the rounding of one.
TONEMAP_HALF_FUNCTION operator*(Halves a, Halves b) { return TONEMAP_IN_HALVES(__hmul2_rn(a.raw, b.raw)); }
TONEMAP_HALF_FUNCTION mul_add(Halves a, Halves b, Halves c) { return TONEMAP_IN_HALVES(__hfma2(a.raw, b.raw, c.raw)); }
TONEMAP_HALF_FUNCTION minimum(Halves a, Halves b) { return TONEMAP_IN_HALVES(__hmin2(a.raw, b.raw)); }
TONEMAP_HALF_FUNCTION maximum(Halves a, Halves b) { return TONEMAP_IN_HALVES(__hmax2(a.raw, b.raw)); }
TONEMAP_HALF_FUNCTION saturated_mul_add(Halves a, Halves b, Halves c) {
  return TONEMAP_IN_HALVES(__hfma2_sat(a.raw, b.raw, c.raw));
}
TONEMAP_HALF_FUNCTION saturated_product(Halves a, Halves b) { return TONEMAP_IN_HALVES(__hmul2_sat(a.raw, b.raw)); }
TONEMAP_HALF_FUNCTION saturated_difference(Halves a, Halves b) { return TONEMAP_IN_HALVES(__hsub2_sat(a.raw, b.raw)); }
TONEMAP_HALF_FUNCTION positive_mul_add(Halves a, Halves b, Halves c) {
  return TONEMAP_IN_HALVES(__hfma2_relu(a.raw, b.raw, c.raw));
}

TONEMAP_HALF_FUNCTION if_less(Halves a, Halves b, Halves then, Halves otherwise) {
  const unsigned mask = TONEMAP_IN_HALVES(Halves::of_bits(__hlt2_mask(a.raw, b.raw))).bits();
  return Halves::of_bits((then.bits() & mask) | (otherwise.bits() & ~mask));
}
// NOLINTEND(misc-unused-parameters)

TONEMAP_HALF_FUNCTION highest_from_zero(Halves a, Halves b, Halves c) {
  // Positive halves order like integers.
  return Halves::of_bits(__vimax3_s16x2_relu(a.bits(), b.bits(), c.bits()));
}

TONEMAP_HALF_FUNCTION inverse_root(Halves a) { return {rsqrtf(a.first()), rsqrtf(a.second())}; }

// A half's bits are close to its logarithm, so subtracting them inverts it within 6%. One step of Newton's method makes
// that 0.3%, and spares the special function units. `a` must be positive.
TONEMAP_HALF_FUNCTION reciprocal(Halves a) {
  const Halves estimate = Halves::of_bits(0x77987798U - a.bits());
  return estimate * mul_add(-estimate, a, Halves(2.0F));
}

// Weights that add up to 1, as those of luminance and of a change of primaries do.
struct UnitWeights {
  explicit UnitWeights(const Weights& weights, float total = 1) : red(weights[0] / total), blue(weights[2] / total) {}

  Halves red;
  Halves blue;
};

// Weighing the differences from green keeps a grey exact.
TONEMAP_HALF_FUNCTION weigh(const UnitWeights& weights, const Triple<Halves>& rgb) {
  return mul_add(rgb.first - rgb.second, weights.red, mul_add(rgb.third - rgb.second, weights.blue, rgb.second));
}
#undef TONEMAP_HALF_FUNCTION
#undef TONEMAP_IN_HALVES

template <>
struct Precision<Halves> {
  static constexpr bool kIsCoarse = true;
  static constexpr float kLeastSquare = 0x1p-14F;
  static constexpr float kAboveOne = 1 + 0x1p-10F;
};

}  // namespace tonemap::lanes

namespace tonemap::cuda {

using lanes::Halves;

template <int kCount>
using HalfPixels = std::array<lanes::Triple<Halves>, kCount / 2>;

}  // namespace tonemap::cuda
