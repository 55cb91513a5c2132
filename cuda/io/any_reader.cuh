// A thread reads a block of two rows of pixels, with chroma interpolated to where each pixel lies.
#pragma once

#include <cstdint>

#include "core/format/samples.h"
#include "cuda/lanes.cuh"

namespace tonemap::cuda {

// Upsamples chroma horizontally. `chroma` must hold at least one sample after the end of the run.
template <int kCount, int kSamples>
__device__ __forceinline__ Floats<kCount> widen_chroma(const Floats<kSamples>& chroma, float next_share) {
  return Floats<kCount>::of([&](int lane) {
    return lane % 2 == 0 ? chroma[lane / 2] : mix(chroma[lane / 2], chroma[(lane / 2) + 1], next_share);
  });
}

// Any format but Bayer, and any size and stride. Pixels beyond the frame repeat its edge.
class AnyReader {
 public:
  static constexpr int kWidth = 4;
  static constexpr bool kIsAligned = false;
  static constexpr bool kMayHaveFullChroma = true;
  static constexpr int kUnrolledRows = 1;
  using Source = Picture;

  static Fit fits(const Picture& picture) { return needs(picture.family != Family::kBayer, Obstacle::kInputFormat); }
  __device__ __forceinline__ static void prefetch(const Picture& /*picture*/, int /*x*/, int /*y*/) {}

  __device__ AnyReader(const Picture& picture, const DecodeParams& /*decode*/, const SensorLevels& /*levels*/, int x,
                       int y)
      : picture_(picture), x_(x), y_(y) {}

  __device__ __forceinline__ Pixels<kWidth> row(int row) const {
    const int y = min(y_ + row, picture_.height() - 1);
    Pixels<kWidth> pixels{Floats<kWidth>(0), Floats<kWidth>(0), Floats<kWidth>(0)};
    if (picture_.is_float()) {
#pragma unroll
      for (int lane = 0; lane < kWidth; ++lane) {
        const Pixel pixel = read_float_pixel(picture_, min(x_ + lane, picture_.width() - 1), y);
        pixels.first[lane] = pixel[0];
        pixels.second[lane] = pixel[1];
        pixels.third[lane] = pixel[2];
      }
      return pixels;
    }
    pixels.first = read_run<kWidth>(picture_.components[0], x_, y);
    if (picture_.family == Family::kGray) return pixels;
    pixels.second = read_chroma(picture_.components[1], y);
    pixels.third = read_chroma(picture_.components[2], y);
    return pixels;
  }

  template <int kCount>
  __device__ __forceinline__ static Floats<kCount> read_run(const Component& component, int x, int y) {
    return with_sample_reader(component.storage, [&](auto read) {
      return Floats<kCount>::of(
          [&](int lane) { return read(component, std::clamp(x + lane, 0, component.width - 1), y); });
    });
  }

 private:
  __device__ __forceinline__ Floats<kWidth> read_chroma(const Component& chroma, int y) const {
    const int x = x_ >> picture_.chroma_shift_x;
    const int row = min(y >> picture_.chroma_shift_y, chroma.height - 1);
    Floats<kWidth> samples = read_run<kWidth>(chroma, x, row);
    if (picture_.chroma_shift_y != 0 && (y & 1) != 0 && picture_.next_chroma_share_y() > 0) {
      const Floats<kWidth> next = read_run<kWidth>(chroma, x, min(row + 1, chroma.height - 1));
      samples = lanes::blend(samples, next, Floats<kWidth>(picture_.next_chroma_share_y()));
    }
    return picture_.chroma_shift_x == 0 ? samples : widen_chroma<kWidth>(samples, picture_.next_chroma_share_x());
  }

  const Picture& picture_;
  int x_;
  int y_;
};

}  // namespace tonemap::cuda
