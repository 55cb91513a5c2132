// Small helpers that compile for both the host and the device.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>

#ifdef __CUDACC__
#define TONEMAP_SHARED __host__ __device__ __forceinline__
#else
#define TONEMAP_SHARED inline
#endif

#ifdef __CUDA_ARCH__
#define TONEMAP_UNROLL _Pragma("unroll")
#define TONEMAP_NO_UNROLL _Pragma("unroll 1")
#else
#define TONEMAP_UNROLL
#define TONEMAP_NO_UNROLL
#endif

namespace tonemap {

TONEMAP_SHARED constexpr int ceil_div(int value, int divisor) { return (value + divisor - 1) / divisor; }

TONEMAP_SHARED constexpr int round_up(int value, int multiple) { return ceil_div(value, multiple) * multiple; }

// The modulo operation, whose result is never negative.
TONEMAP_SHARED constexpr int modulo(int value, int divisor) { return ((value % divisor) + divisor) % divisor; }

TONEMAP_SHARED float mix(float from, float to, float share) { return from + ((to - from) * share); }

template <class T>
concept Number = std::is_arithmetic_v<T>;

// On the device, std::min() of floats is a comparison and a selection, which take four times as long as fminf().
template <Number T>
TONEMAP_SHARED T minimum(T a, T b) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<T, float>) return fminf(a, b);
#endif
  return std::min(a, b);
}

template <Number T>
TONEMAP_SHARED T maximum(T a, T b) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<T, float>) return fmaxf(a, b);
#endif
  return std::max(a, b);
}

template <Number T>
TONEMAP_SHARED T clamped(T value, T low, T high) {
  return minimum(maximum(value, low), high);
}

// 0 up to `low`, 1 from `high`, and a straight line between.
TONEMAP_SHARED float ramp(float value, float low, float high) {
  return clamped((value - low) / (high - low), 0.0F, 1.0F);
}

// Returns base to the power of exponent, for a base that is not negative. On the GPU it is accurate to about 1e-6.
TONEMAP_SHARED float power(float base, float exponent) {
#ifdef __CUDA_ARCH__
  return __powf(base, exponent);
#else
  return std::pow(base, exponent);
#endif
}

// Rounds a value from 0 to 2^23 to the nearest integer. Adding 2^23 does the rounding, which avoids a library call on
// the CPU and a slow conversion on the GPU.
TONEMAP_SHARED std::uint32_t nearest(float value) { return std::bit_cast<std::uint32_t>(value + 0x1p23F) & 0x7FFFFFU; }

// Host frames may have any stride, so their samples may be unaligned. Device frames never are.
template <class T>
TONEMAP_SHARED T load_word(const std::uint8_t* address) {
#ifdef __CUDA_ARCH__
  return *reinterpret_cast<const T*>(address);
#else
  T word;
  memcpy(&word, address, sizeof word);
  return word;
#endif
}

template <class T>
TONEMAP_SHARED void store_word(std::uint8_t* address, T word) {
#ifdef __CUDA_ARCH__
  *reinterpret_cast<T*>(address) = word;
#else
  memcpy(address, &word, sizeof word);
#endif
}

}  // namespace tonemap
