// A thread quantises a run of values and stores it, in any layout: write_value() without the slow conversion unit.
#pragma once

#include <cstdint>

#include "core/format/samples.h"
#include "cuda/lanes.cuh"

namespace tonemap::cuda {

// Each code is in the low 16 bits of its word; the high bits are not zero.
template <int kCount>
using Codes = std::array<unsigned, kCount>;

// Quantises a run of values. `x` must be a multiple of kCount.
template <int kCount>
__device__ __forceinline__ Codes<kCount> quantise(const Component& component, int x, int y,
                                                  const Floats<kCount>& values) {
  // Codes are scaled to the range 0 to 1, so that a saturating multiply-add clamps them for free.
  const float top = static_cast<float>(component.max_code) + 0.5F;
  const float scale = component.codes_per_value / top;
  const float per_threshold = component.dithered ? 1 / top : 0;
  const float offset = (component.zero_code + (component.dithered ? 0 : 0.5F)) / top;
  Codes<kCount> codes;
#pragma unroll
  for (int lane = 0; lane < kCount; ++lane) {
    const float threshold = dither_threshold((x & -kCount) | lane, y);
    const float share = lanes::saturated_mul_add(values[lane], scale, fmaf(threshold, per_threshold, offset));
    codes[lane] = __float_as_uint(__fmaf_rd(share, top, kIntegerBias));
  }
  return codes;
}

__device__ __forceinline__ unsigned pack_bytes(unsigned a, unsigned b, unsigned c, unsigned d) {
  return __byte_perm(__byte_perm(a, b, 0x40), __byte_perm(c, d, 0x40), 0x5410);
}

// Stores consecutive codes with one instruction. The address must be aligned to their total size.
template <std::size_t kCount>
__device__ __forceinline__ void store_vector(const Component& component, std::uint8_t* address,
                                             const std::array<unsigned, kCount>& codes) {
  if (component.storage == Storage::kU8) {
    Packed<kCount> packed;
#pragma unroll
    for (std::size_t at = 0; at < kCount; at += 4) {
      packed.words[at / 4] = pack_bytes(codes[at], codes[at + 1], codes[at + 2], codes[at + 3]);
    }
    *reinterpret_cast<Packed<kCount>*>(address) = packed;
  } else {
    Packed<2 * kCount> packed;
#pragma unroll
    for (std::size_t at = 0; at < kCount; at += 2) {
      packed.words[at / 2] = __byte_perm(codes[at], codes[at + 1], 0x5410) << component.shift_bits;
    }
    *reinterpret_cast<Packed<2 * kCount>*>(address) = packed;
  }
}

__device__ __forceinline__ int sample_bytes(const Component& component) {
  return component.storage == Storage::kU8 ? 1 : 2;
}

// Writes a run in any layout, and drops values beyond the right edge.
template <int kCount>
__device__ __forceinline__ void write_run(const Component& component, int x, int y, const Floats<kCount>& values) {
  std::uint8_t* address = component.address(x, y);
  if (component.is_float()) {
#pragma unroll
    for (int lane = 0; lane < kCount; ++lane, address += component.step) {
      if (x + lane < component.width) write_float(component, address, values[lane]);
    }
    return;
  }
  const Codes<kCount> codes = quantise(component, x, y, values);
  if constexpr (kCount % 4 == 0) {
    const bool aligned = (reinterpret_cast<std::uintptr_t>(address) & ((kCount * sample_bytes(component)) - 1)) == 0;
    if (component.step == sample_bytes(component) && aligned && x + kCount <= component.width) {
      store_vector(component, address, codes);
      return;
    }
  }
#pragma unroll
  for (int lane = 0; lane < kCount; ++lane, address += component.step) {
    if (x + lane >= component.width) break;
    write_code(component, address, codes[lane]);
  }
}

}  // namespace tonemap::cuda
