// From packed samples to values, in two instructions each.
#pragma once

#include <bit>
#include <cmath>

#include "cuda/io/aligned_plane.cuh"

namespace tonemap::cuda {

// Converts a sample whose highest bit is at bit 23 of `bits`. Read as a float, those bits are proportional to the code,
// so one multiply-add that keeps subnormals gives the value.
__device__ __forceinline__ float scale_placed(unsigned bits, float gain, float offset) {
  float value = 0;  // NOLINT(misc-const-correctness): the instruction writes it
  asm("fma.rn.f32 %0, %1, %2, %3;" : "=f"(value) : "f"(__uint_as_float(bits)), "f"(gain), "f"(offset));
  return value;
}

// Moves the lower or upper 16-bit sample of a word to the position that scale_placed() expects.
__device__ __forceinline__ unsigned placed_half(unsigned word, unsigned place) {
  return __byte_perm(word, 0, 0x4104 + (place * 0x220));
}

struct SampleScale {
  explicit SampleScale(const Component& component)
      : gain(std::ldexp(component.value_per_code, 125 + depth_bits(component))),
        offset(-component.zero_code * component.value_per_code),
        raising_factor(1U << (16 - depth_bits(component) - component.shift_bits)),
        mask((component.max_code << (16 - depth_bits(component))) * 0x10001U) {}

  static int depth_bits(const Component& component) { return static_cast<int>(std::bit_width(component.max_code)); }
  static bool fits(const Component& component) { return std::isfinite(SampleScale(component).gain); }

  __device__ __forceinline__ float of_placed(unsigned bits) const { return scale_placed(bits, gain, offset); }

  __device__ __forceinline__ float of_byte(unsigned word, unsigned place) const {
    return of_placed(__byte_perm(word, 0, 0x4044 + (place << 8U)));
  }

  __device__ __forceinline__ float of_half(unsigned word, unsigned place) const {
    return of_placed(placed_half((word * raising_factor) & mask, place));
  }

  // The value of the 10-bit sample that starts at `lowest_bit`.
  __device__ __forceinline__ float of_ten_bits(unsigned word, unsigned lowest_bit) const {
    return of_placed(__funnelshift_l(word, word, 14 - lowest_bit) & 0xFFC000U);
  }

  // The value of sample `index` among consecutive samples.
  template <class Word, int kBytes>
  __device__ __forceinline__ float of(const Packed<kBytes>& packed, int index) const {
    return sizeof(Word) == 1 ? of_byte(packed.words[index / 4], index % 4)
                             : of_half(packed.words[index / 2], index % 2);
  }

  float gain;
  float offset;
  unsigned raising_factor;  // a shift would take the integer units, which the remap already keeps busy
  unsigned mask;
};

}  // namespace tonemap::cuda
