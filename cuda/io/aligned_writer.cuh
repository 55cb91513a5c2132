// Writes aligned 4:2:0 by whole vectors, eight pixels by two to a thread. Unlike cuda/io/quantise.cuh, it folds scale,
// offset and dither into the matrix, so quantising takes no instruction of its own.
#pragma once

#include "core/plan/routing.h"
#include "cuda/io/aligned_reader.cuh"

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

  // A float of 2^15 has a code in its second byte and the fraction in its first, so a byte needs no conversion. Three
  // roundings to that fraction stay inside the margin of dither_threshold().
  static constexpr float kByteBias = 0x1p15F;

  bool is_bytes;
  bool dithered;
  int shift_bits;
  float offset;
  float top;
  Weights weights{};
};

struct AlignedTarget {
  AlignedTarget(const FieldPlan& field, const EncodeParams& encode) : AlignedTarget(field.target, encode) {}
  AlignedTarget(const Picture& picture, const EncodeParams& encode)
      : luma_plane(picture.components[0]),
        cb_plane(picture.components[1]),
        cr_plane(picture.components[2]),
        luma(picture.components[0], encode.luma),
        cb(picture.components[1], difference(picture, encode.luma, 2, encode.cb_per_blue)),
        cr(picture.components[2], difference(picture, encode.luma, 0, encode.cr_per_red)),
        planar(picture.components[1].step == (cb.is_bytes ? 1 : 2)),
        cosited_x(picture.chroma_phase_x == 0),
        phase_y(picture.chroma_phase_y) {}

  // Of a channel and luma. Chroma that is not co-sited is made from the sum of two pixels.
  static Weights difference(const Picture& picture, Weights luma, int channel, float scale) {
    luma.at(channel) -= 1;
    for (float& weight : luma) weight *= picture.chroma_phase_x == 0 ? -scale : -scale / 2;
    return luma;
  }

  AlignedPlane luma_plane;
  AlignedPlane cb_plane;
  AlignedPlane cr_plane;
  AlignedSamples luma;
  AlignedSamples cb;
  AlignedSamples cr;  // but for its weights, the same as cb
  bool planar;
  bool cosited_x;
  float phase_y;
};

// Offset plus threshold for each place in the dither pattern: luma's, then chroma's.
struct AlignedOffsets {
  static constexpr int kSide = 8;

  // No barrier follows.
  __device__ void fill(const AlignedSamples& luma, const AlignedSamples& chroma) {
    if (thread_index() >= 2 * kSide * kSide) return;
    const AlignedSamples& samples = thread_index() < kSide * kSide ? luma : chroma;
    values[thread_index()] =
        samples.offset +
        (samples.dithered ? dither_threshold(thread_index() % kSide, thread_index() / kSide % kSide) : 0.5F);
  }

  template <int kCount>
  __device__ __forceinline__ Floats<kCount> run(bool chroma, int x, int y) const {
    const auto* quads =
        reinterpret_cast<const float4*>(&values[(chroma ? kSide * kSide : 0) + ((y & 7) * kSide) + (x & 7 & -kCount)]);
    const std::array<float4, 2> loaded{quads[0], quads[(kCount / 4) - 1]};
    return Floats<kCount>::of([&](int lane) { return reinterpret_cast<const float*>(loaded.data())[lane]; });
  }

  Table<float, std::size_t{2} * kSide * kSide> values;
};

template <int kCount>
__device__ __forceinline__ void store_codes(const AlignedSamples& samples, const AlignedPlane& plane, int x, int y,
                                            const Floats<kCount>& codes) {
  if (samples.is_bytes) {
    const auto pair = [&](int at) {
      return __byte_perm(__float_as_uint(codes[at]), __float_as_uint(codes[at + 1]), 0x51);
    };
    Packed<kCount> packed;
#pragma unroll
    for (int at = 0; at < kCount; at += 4) packed.words[at / 4] = __byte_perm(pair(at), pair(at + 2), 0x5410);
    plane.store(x, y, packed);
  } else {
    const auto whole = [&](int at) { return __float_as_uint(__fadd_rd(fminf(codes[at], samples.top), kIntegerBias)); };
    Packed<2 * kCount> packed;
#pragma unroll
    for (int at = 0; at < kCount; at += 2) {
      packed.words[at / 2] = __byte_perm(whole(at), whole(at + 1), 0x5410) << samples.shift_bits;
    }
    plane.store(2 * x, y, packed);
  }
}

// What the compiler may take for granted of the target. Chroma is bytes and co-sited in all but kAny.
enum class Target420 : std::uint8_t { kAny, kByteChroma, kBytes };

template <Target420 kKnown>
class AlignedWriter {
 public:
  static constexpr int kWidth = 8;
  using Target = AlignedTarget;
  using Shared = AlignedOffsets;

  // It cannot clip R'G'B' that lies beyond black and white.
  static bool fits(const FieldPlan& field, const PixelParams& pixel) {
    if (!is_aligned(field.target) || pixel.render.rendering == Rendering::kSignal) return false;
    const Target target(field, pixel.encode);
    return kKnown == Target420::kAny ||
           (target.cosited_x && target.cb.is_bytes && (kKnown == Target420::kByteChroma || target.luma.is_bytes));
  }

  __device__ __forceinline__ static Target prepare(Target target, Shared& offsets) {
    offsets.fill(target.luma, target.cb);
    if (kKnown != Target420::kAny) target.cb.is_bytes = target.cosited_x = true;
    if (kKnown == Target420::kBytes) target.luma.is_bytes = true;
    return target;
  }

  __device__ __forceinline__ AlignedWriter(const AlignedTarget& target, const AlignedOffsets& offsets, int x, int y)
      : target_(target), offsets_(offsets), x_(x), y_(y) {}

  // Row 0, then row 1. `rgb` is from 0 to 1.
  __device__ __forceinline__ void write_row(int row, const Pixels<kWidth>& rgb) {
    using Luma = Floats<kWidth>;
    const Weights& weights = target_.luma.weights;
    const Luma offsets = offsets_.run<kWidth>(false, x_, y_ + row);
    store_codes(target_.luma, target_.luma_plane, x_, y_ + row,
                mul_add(rgb.first, Luma(weights[0]),
                        mul_add(rgb.second, Luma(weights[1]), mul_add(rgb.third, Luma(weights[2]), offsets))));

    Pixels<kWidth / 2> pairs = of_pairs(rgb, 0);
    if (!target_.cosited_x) {
      const Pixels<kWidth / 2> second = of_pairs(rgb, 1);
      pairs = {pairs.first + second.first, pairs.second + second.second, pairs.third + second.third};
    }
    const Chroma cb = lanes::weigh(target_.cb.weights, pairs);
    const Chroma cr = lanes::weigh(target_.cr.weights, pairs);
    if (row == 0) {
      upper_cb_ = cb;
      upper_cr_ = cr;
    } else {
      write_chroma(cb, cr);
    }
  }

 private:
  using Chroma = Floats<kWidth / 2>;

  __device__ __forceinline__ static Pixels<kWidth / 2> of_pairs(const Pixels<kWidth>& rgb, int place) {
    const auto half = [&](const Floats<kWidth>& run) {
      return Chroma::of([&](int lane) { return run[(2 * lane) + place]; });
    };
    return {half(rgb.first), half(rgb.second), half(rgb.third)};
  }

  __device__ __forceinline__ void write_chroma(const Chroma& lower_cb, const Chroma& lower_cr) const {
    const Chroma offsets = offsets_.run<kWidth / 2>(true, x_ / 2, y_ / 2);
    // In full range, pure blue and red lie half a code above the top.
    const auto codes = [&](const Chroma& upper, const Chroma& lower) {
      return minimum(mul_add(upper, Chroma(1 - target_.phase_y), mul_add(lower, Chroma(target_.phase_y), offsets)),
                     Chroma(target_.cb.top));
    };
    const Chroma cb = codes(upper_cb_, lower_cb);
    const Chroma cr = codes(upper_cr_, lower_cr);
    if (target_.planar) {
      store_codes(target_.cb, target_.cb_plane, x_ / 2, y_ / 2, cb);
      store_codes(target_.cb, target_.cr_plane, x_ / 2, y_ / 2, cr);
    } else {
      store_codes(target_.cb, target_.cb_plane, x_, y_ / 2,
                  Floats<kWidth>::of([&](int lane) { return lane % 2 == 0 ? cb[lane / 2] : cr[lane / 2]; }));
    }
  }

  const AlignedTarget& target_;
  const AlignedOffsets& offsets_;
  int x_;
  int y_;
  Chroma upper_cb_;
  Chroma upper_cr_;
};

}  // namespace tonemap::cuda
