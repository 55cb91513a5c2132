// The operations of core/pixel/lanes.h for a thread's run of pixels. A branch on the settings then costs one test a
// run.
#pragma once

#include <array>

#include "core/pixel/lanes.h"
#include "cuda/fit.h"

namespace tonemap::lanes {

template <int kCount>
struct Floats {
  std::array<float, kCount> values;

  Floats() = default;
  TONEMAP_SHARED explicit Floats(float value) {
#pragma unroll
    for (int lane = 0; lane < kCount; ++lane) values[lane] = value;
  }

  TONEMAP_SHARED float& operator[](int lane) { return values[lane]; }
  TONEMAP_SHARED float operator[](int lane) const { return values[lane]; }

  template <class Make>
  TONEMAP_SHARED static Floats of(Make make) {
    Floats run;
#pragma unroll
    for (int lane = 0; lane < kCount; ++lane) run[lane] = make(lane);
    return run;
  }

  // clang-format off
  friend TONEMAP_SHARED Floats operator+(Floats a, Floats b) { return of([&](int i) { return a[i] + b[i]; }); }
  friend TONEMAP_SHARED Floats operator-(Floats a, Floats b) { return of([&](int i) { return a[i] - b[i]; }); }
  friend TONEMAP_SHARED Floats operator*(Floats a, Floats b) { return of([&](int i) { return a[i] * b[i]; }); }
  friend TONEMAP_SHARED Floats mul_add(Floats a, Floats b, Floats c) { return of([&](int i) { return fmaf(a[i], b[i], c[i]); }); }
  friend TONEMAP_SHARED Floats minimum(Floats a, Floats b) { return of([&](int i) { return minimum(a[i], b[i]); }); }
  friend TONEMAP_SHARED Floats maximum(Floats a, Floats b) { return of([&](int i) { return maximum(a[i], b[i]); }); }
  friend TONEMAP_SHARED Floats saturate(Floats a) { return of([&](int i) { return saturate(a[i]); }); }
  friend TONEMAP_SHARED Floats round_down(Floats a) { return of([&](int i) { return round_down(a[i]); }); }
  friend TONEMAP_SHARED Floats reciprocal(Floats a) { return of([&](int i) { return reciprocal(a[i]); }); }
  friend TONEMAP_SHARED Floats square_root(Floats a) { return of([&](int i) { return square_root(a[i]); }); }
  friend TONEMAP_SHARED Floats inverse_root(Floats a) { return of([&](int i) { return inverse_root(a[i]); }); }
  friend TONEMAP_SHARED Floats log_2(Floats a) { return of([&](int i) { return log_2(a[i]); }); }
  friend TONEMAP_SHARED Floats exp_2(Floats a) { return of([&](int i) { return exp_2(a[i]); }); }
  friend TONEMAP_SHARED Floats raise(Floats a, float exponent) { return of([&](int i) { return raise(a[i], exponent); }); }
  friend TONEMAP_SHARED Floats pick(const float* table, Floats a) { return of([&](int i) { return pick(table, a[i]); }); }
  friend TONEMAP_SHARED Floats saturated_mul_add(Floats a, Floats b, Floats c) {
    return of([&](int i) { return saturated_mul_add(a[i], b[i], c[i]); });
  }
  friend TONEMAP_SHARED Floats highest_from_zero(Floats a, Floats b, Floats c) {
    return of([&](int i) { return highest_from_zero(a[i], b[i], c[i]); });
  }
  friend TONEMAP_SHARED Floats lowest_below(Floats a, Floats b, Floats c, float limit) {
    return of([&](int i) { return lowest_below(a[i], b[i], c[i], limit); });
  }
  friend TONEMAP_SHARED Floats interpolate(const Line* table, Floats a) {
    return of([&](int i) { return interpolate(table, a[i]); });
  }
  friend TONEMAP_SHARED Floats if_less(Floats a, Floats b, Floats then, Floats otherwise) {
    return of([&](int i) { return if_less(a[i], b[i], then[i], otherwise[i]); });
  }
  // clang-format on
};

}  // namespace tonemap::lanes

namespace tonemap::cuda {

using lanes::Floats;

template <int kCount>
using Pixels = lanes::Triple<Floats<kCount>>;

using Color = lanes::Triple<float>;

// The run moved one lane on, with `first` in the lane that this frees.
template <int kCount>
__device__ __forceinline__ Floats<kCount> shifted_right(const Floats<kCount>& run, float first) {
  return Floats<kCount>::of([&](int lane) { return lane == 0 ? first : run[lane - 1]; });
}

// The last pixel of the run of the lane before this one. All of `lanes` must call it together.
template <int kCount>
__device__ __forceinline__ Color left_neighbour(unsigned lanes, const Pixels<kCount>& pixels) {
  const auto last = [&](const Floats<kCount>& run) { return __shfl_up_sync(lanes, run[kCount - 1], 1); };
  return {last(pixels.first), last(pixels.second), last(pixels.third)};
}

// Adding 2^23 to a float leaves an integer in its low bits. Moving bytes in and out of those bits replaces conversion
// instructions, which run at an eighth of the speed.
inline constexpr float kIntegerBias = 0x1p23F;

// Sample `index` of the 16-bit ones in `words`, plus kIntegerBias.
__device__ __forceinline__ float biased_sample(const unsigned* words, int index) {
  return __uint_as_float(__byte_perm(words[index / 2], __float_as_uint(kIntegerBias), 0x7410 + (0x22 * (index % 2))));
}

// `kBytes` of a frame in registers, moved by the widest instructions that their size allows.
template <int kBytes>
struct alignas(std::min(kBytes & -kBytes, 16)) Packed {
  std::array<unsigned, kBytes / 4> words;
};

}  // namespace tonemap::cuda
