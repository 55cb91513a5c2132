// Quantisation for the vectorised writers. Unlike cuda/io/quantise.cuh, it folds scale, offset and dither into the
// colour matrix, so it costs no extra instruction.
#pragma once

#include "cuda/io/aligned_plane.cuh"

namespace tonemap::cuda {

// How one kind of sample is made from R'G'B': code = weights . rgb + offset + threshold, rounded down.
struct AlignedSamples {
  AlignedSamples(const Component& component, const Weights& per_value)
      : is_bytes(component.storage == Storage::kU8),
        dithered(component.dithered),
        shift_bits(component.shift_bits),
        offset(component.zero_code + (is_bytes ? kByteBias : 0)),
        top(static_cast<float>(component.max_code) + (is_bytes ? kByteBias : 0)) {
    for (int channel = 0; channel < 3; ++channel) weights[channel] = per_value[channel] * component.codes_per_value;
  }

  template <int kCount>
  __device__ __forceinline__ Floats<kCount> codes(const Pixels<kCount>& rgb, const Floats<kCount>& offsets) const {
    using Run = Floats<kCount>;
    return mul_add(rgb.first, Run(weights[0]),
                   mul_add(rgb.second, Run(weights[1]), mul_add(rgb.third, Run(weights[2]), offsets)));
  }

  // Adding 2^15 to a float puts its integer part in the second byte, so an 8-bit code needs no conversion instruction.
  // The three roundings to 1/256 on the way stay inside the margin of dither_threshold().
  static constexpr float kByteBias = 0x1p15F;

  bool is_bytes;
  bool dithered;
  int shift_bits;
  float offset;
  float top;
  Weights weights{};
};

// Offset plus threshold for each place in the dither pattern: luma's, then chroma's.
struct AlignedOffsets {
  static constexpr int kSide = 8;

  // Fills the table. The caller must synchronise the block before reading it.
  __device__ void fill(const AlignedSamples& luma, const AlignedSamples& chroma) {
    if (thread_index() >= 2 * kSide * kSide) return;
    const AlignedSamples& samples = thread_index() < kSide * kSide ? luma : chroma;
    values[thread_index()] =
        samples.offset +
        (samples.dithered ? dither_threshold(thread_index() % kSide, thread_index() / kSide % kSide) : 0.5F);
  }

  template <int kCount>
  __device__ __forceinline__ Floats<kCount> run(bool chroma, int x, int y) const {
    const float* first = &values[(chroma ? kSide * kSide : 0) + ((y & 7) * kSide) + (x & 7 & -kCount)];
    return std::bit_cast<Floats<kCount>>(*reinterpret_cast<const Packed<4 * kCount>*>(first));
  }

  Table<float, std::size_t{2} * kSide * kSide> values;
};

// Packs four codes, each biased by kByteBias, into one word with the first in the lowest byte.
__device__ __forceinline__ unsigned pack_byte_codes(float first, float second, float third, float fourth) {
  return __byte_perm(__byte_perm(__float_as_uint(first), __float_as_uint(second), 0x51),
                     __byte_perm(__float_as_uint(third), __float_as_uint(fourth), 0x51), 0x5410);
}

template <int kCount>
__device__ __forceinline__ void store_word_codes(const AlignedSamples& samples, const AlignedPlane& plane, int x, int y,
                                                 const Floats<kCount>& codes) {
  const auto whole = [&](int at) { return __float_as_uint(__fadd_rd(fminf(codes[at], samples.top), kIntegerBias)); };
  Packed<2 * kCount> packed;
#pragma unroll
  for (int at = 0; at < kCount; at += 2) {
    packed.words[at / 2] = __byte_perm(whole(at), whole(at + 1), 0x5410) << samples.shift_bits;
  }
  plane.store(2 * x, y, packed);
}

template <int kCount>
__device__ __forceinline__ void store_codes(const AlignedSamples& samples, const AlignedPlane& plane, int x, int y,
                                            const Floats<kCount>& codes) {
  if (!samples.is_bytes) {
    store_word_codes(samples, plane, x, y, codes);
  } else if constexpr (kCount == 2) {
    *plane.at<std::uint16_t>(x, y) = pack_byte_codes(codes[0], codes[1], 0, 0);
  } else {
    Packed<kCount> packed;
#pragma unroll
    for (int at = 0; at < kCount; at += 4) {
      packed.words[at / 4] = pack_byte_codes(codes[at], codes[at + 1], codes[at + 2], codes[at + 3]);
    }
    plane.store(x, y, packed);
  }
}

}  // namespace tonemap::cuda
