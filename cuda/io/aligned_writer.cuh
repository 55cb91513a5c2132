// Writes aligned 4:2:0 by whole vectors, eight pixels by two to a thread.
#pragma once

#include "core/post/filter_plan.h"
#include "cuda/io/aligned_codes.cuh"
#include "cuda/io/aligned_reader.cuh"

namespace tonemap::cuda {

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
        cosited_x(is_cosited(picture)),
        smooths(picture.smooths_chroma),
        phase_y(picture.chroma_phase_y) {}

  static bool is_cosited(const Picture& picture) {
    return picture.chroma_shift_x == 0 || (picture.chroma_phase_x == 0 && !picture.smooths_chroma);
  }

  // The R'G'B' weights of a colour difference (luma minus one channel). They include the division of the sums that
  // AlignedWriter::narrowed() gives.
  static Weights difference(const Picture& picture, Weights luma, int channel, float scale) {
    luma.at(channel) -= 1;
    const float summed_pixels = picture.smooths_chroma ? 4 : 2;
    for (float& weight : luma) weight *= is_cosited(picture) ? -scale : -scale / summed_pixels;
    return luma;
  }

  AlignedPlane luma_plane;
  AlignedPlane cb_plane;
  AlignedPlane cr_plane;
  AlignedSamples luma;
  AlignedSamples cb;
  AlignedSamples cr;  // differs from cb only in its weights
  bool planar;
  bool cosited_x;  // a chroma sample is that of one pixel
  bool smooths;
  float phase_y;
};

// What a kernel assumes about the output at compile time. All values but kAny promise 8-bit, co-sited chroma.
enum class Target420 : std::uint8_t { kAny, kByteChroma, kBytes };

template <Target420 kKnown, int kRunPixels = kVectorPixels>
class AlignedWriter {
 public:
  static constexpr int kWidth = kRunPixels;
  using Target = AlignedTarget;
  using Shared = AlignedOffsets;

  static Fit fits(const FieldPlan& field, const PixelParams& pixel) {
    if (!is_plain_420(field.target)) return {Obstacle::kOutputFormat};
    const Target target(field, pixel.encode);
    const bool is_known =
        target.cosited_x && target.cb.is_bytes && (kKnown == Target420::kByteChroma || target.luma.is_bytes);
    return needs(kKnown == Target420::kAny || is_known, Obstacle::kOutputFormat) &
           suits_vectors(field.target, Obstacle::kOutputRows);
  }

  __device__ __forceinline__ static Target prepare(Target target, Shared& offsets) {
    offsets.fill(target.luma, target.cb);
    if (kKnown != Target420::kAny) target.cb.is_bytes = target.cosited_x = true;
    if (kKnown == Target420::kBytes) target.luma.is_bytes = true;
    return target;
  }

  __device__ __forceinline__ AlignedWriter(const AlignedTarget& target, const AlignedOffsets& offsets, int x, int y)
      : target_(target), offsets_(offsets), x_(x), y_(y) {}

  // Call this for row 0 and then for row 1. `rgb` runs from 0 to 1. `left` is the pixel before the run, which is only
  // read if the picture smooths its chroma.
  __device__ __forceinline__ void write_row(int row, const Pixels<kWidth>& rgb, const Color& left) {
    write_luma(row, rgb);
    add_chroma(row, rgb, left);
  }

 protected:
  using Chroma = Floats<kWidth / 2>;

  __device__ __forceinline__ void write_luma(int row, const Pixels<kWidth>& rgb) const {
    store_codes(target_.luma, target_.luma_plane, x_, y_ + row, luma_codes(row, rgb));
  }

  __device__ __forceinline__ Floats<kWidth> luma_codes(int row, const Pixels<kWidth>& rgb) const {
    return target_.luma.codes(rgb, offsets_.run<kWidth>(false, x_, y_ + row));
  }

  // The R'G'B' behind each chroma sample of a row: the first pixel of a pair, the sum of both, or the 1-2-1 sum around
  // the first.
  __device__ __forceinline__ Pixels<kWidth / 2> narrowed(const Pixels<kWidth>& rgb, const Color& left) const {
    const Pixels<kWidth / 2> first = of_pairs(rgb, 0);
    if (target_.cosited_x) return first;
    const Pixels<kWidth / 2> second = of_pairs(rgb, 1);
    const auto sum = [&](const Chroma& own, const Chroma& right, float before) {
      if (!target_.smooths) return own + right;
      return mul_add(own, Chroma(2), shifted_right(right, x_ == 0 ? right[0] : before) + right);
    };
    return {sum(first.first, second.first, left.first), sum(first.second, second.second, left.second),
            sum(first.third, second.third, left.third)};
  }

  __device__ __forceinline__ void add_chroma(int row, const Pixels<kWidth>& rgb, const Color& left) {
    const Pixels<kWidth / 2> pairs = narrowed(rgb, left);
    const Chroma cb = lanes::weigh(target_.cb.weights, pairs);
    const Chroma cr = lanes::weigh(target_.cr.weights, pairs);
    if (row == 0) {
      upper_cb_ = cb;
      upper_cr_ = cr;
    } else {
      write_chroma(cb, cr);
    }
  }

  __device__ __forceinline__ static Pixels<kWidth / 2> of_pairs(const Pixels<kWidth>& rgb, int place) {
    const auto half = [&](const Floats<kWidth>& run) {
      return Chroma::of([&](int lane) { return run[(2 * lane) + place]; });
    };
    return {half(rgb.first), half(rgb.second), half(rgb.third)};
  }

  __device__ __forceinline__ void write_chroma(const Chroma& lower_cb, const Chroma& lower_cr) const {
    const Chroma offsets = offsets_.run<kWidth / 2>(true, x_ / 2, y_ / 2);
    // The codes are clamped, because in full range pure blue and pure red lie half a code above the maximum.
    const auto codes = [&](const Chroma& upper, const Chroma& lower) {
      return minimum(mul_add(upper, Chroma(1 - target_.phase_y), mul_add(lower, Chroma(target_.phase_y), offsets)),
                     Chroma(target_.cb.top));
    };
    store_chroma(y_ / 2, codes(upper_cb_, lower_cb), codes(upper_cr_, lower_cr));
  }

  __device__ __forceinline__ void store_chroma(int y, const Chroma& cb, const Chroma& cr) const {
    if (target_.planar) {
      store_codes(target_.cb, target_.cb_plane, x_ / 2, y, cb);
      store_codes(target_.cb, target_.cr_plane, x_ / 2, y, cr);
    } else {
      store_codes(target_.cb, target_.cb_plane, x_, y,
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
