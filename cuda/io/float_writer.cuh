// Writes packed or planar R'G'B' floats with vector stores, eight pixels per thread.
#pragma once

#include "core/post/filter_plan.h"
#include "cuda/io/vector_source.cuh"

namespace tonemap::cuda {

class FloatWriter {
 public:
  static constexpr int kWidth = kVectorPixels;
  struct Target {
    Target(const FieldPlan& field, const EncodeParams& /*encode*/) : picture(field.target) {}
    Picture picture;
  };
  struct Shared {};

  static Fit fits(const FieldPlan& field, const PixelParams& /*pixel*/) {
    return needs(field.target.is_float() && field.target.family == Family::kRgb, Obstacle::kOutputFormat) &
           suits_vectors(field.target, Obstacle::kOutputRows);
  }
  __device__ __forceinline__ static const Target& prepare(const Target& target, Shared& /*shared*/) { return target; }

  __device__ __forceinline__ FloatWriter(const Target& target, const Shared& /*shared*/, int x, int y)
      : picture_(target.picture), x_(x), y_(y) {}

  // As AlignedWriter::write_row().
  __device__ __forceinline__ void write_row(int row, const Pixels<kWidth>& rgb, const Color& /*left*/) const {
    const std::array<Floats<kWidth>, 3> channels{rgb.first, rgb.second, rgb.third};
    const auto sample = [&](int channel, int lane) {
      return float_sample(picture_.components[channel], channels[channel][lane]);
    };
    if (picture_.components[0].plane == picture_.components[1].plane) {
      store<3 * kWidth>(picture_.components[0], row, [&](int index) { return sample(index % 3, index / 3); });
      return;
    }
#pragma unroll
    for (int channel = 0; channel < 3; ++channel) {
      store<kWidth>(picture_.components[channel], row, [&](int lane) { return sample(channel, lane); });
    }
  }

 private:
  template <int kCount, class Sample>
  __device__ __forceinline__ void store(const Component& first, int row, Sample sample) const {
    if (first.storage == Storage::kF16) {
      Packed<2 * kCount> halves;
#pragma unroll
      for (int pair = 0; pair < kCount / 2; ++pair) {
        halves.words[pair] =
            __byte_perm(float_to_half(sample(2 * pair)), float_to_half(sample((2 * pair) + 1)), 0x5410);
      }
      AlignedPlane(first).store(x_ * first.step, y_ + row, halves);
    } else {
      Packed<4 * kCount> floats;
#pragma unroll
      for (int index = 0; index < kCount; ++index) floats.words[index] = __float_as_uint(sample(index));
      AlignedPlane(first).store(x_ * first.step, y_ + row, floats);
    }
  }

  const Picture& picture_;
  int x_;
  int y_;
};

}  // namespace tonemap::cuda
