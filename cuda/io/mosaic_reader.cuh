// A thread reads a block of two rows of a Bayer mosaic, as balanced linear RGB.
#pragma once

#include "cuda/io/any_reader.cuh"

namespace tonemap::cuda {

class MosaicReader {
 public:
  static constexpr int kWidth = 4;
  static constexpr bool kIsAligned = false;
  static constexpr int kUnrolledRows = 2;
  using Source = Picture;

  static bool fits(const Picture& picture) { return picture.family == Family::kBayer; }
  static DecodeParams adapted(const DecodeParams& params, const Picture& /*picture*/) { return params; }
  __device__ __forceinline__ static void prefetch(const Picture& /*picture*/, int /*x*/, int /*y*/) {}

  __device__ __forceinline__ static DecodeParams known(DecodeParams params) {
    params.is_rgb = params.is_mosaic = true;
    params.transfer = Transfer::kLinear;
    return params;
  }

  // `x` and `y` are even.
  __device__ __forceinline__ MosaicReader(const Picture& picture, const DecodeParams& decode, int x, int y)
      : red_(picture.red) {
    const Component& samples = picture.components[0];
    std::array<int, kSpan> columns;
#pragma unroll
    for (int lane = 0; lane < kSpan; ++lane) columns[lane] = mosaic_index(x + lane - kReach, samples.width);
    with_sample_reader(samples.storage, [&](auto read) {
#pragma unroll
      for (int row = 0; row < kRows; ++row) {
        const int from = mosaic_index(y + row - kReach, samples.height);
        roots_[row] = Row::of([&](int lane) { return read(samples, columns[lane], from); });
      }
    });
    const Weights& gains = decode.levels.gains;
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      const float own_gain = in_red_row(row) ? gains[0] : gains[2];
      roots_[row] = lanes::mosaic_root(decode, roots_[row],
                                       Row::of([&](int lane) { return is_green(lane, row) ? gains[1] : own_gain; }));
    }
  }

  __device__ __forceinline__ Pixels<kWidth> row(int row) const {
    using Values = Floats<kWidth>;
    const auto at = [&](int across, int down) {
      return Values::of([&](int lane) { return roots_[row + kReach + down][lane + kReach + across]; });
    };
    const lanes::MosaicSums<Values> sums{at(0, 0),
                                         at(-1, 0) + at(1, 0),
                                         at(-2, 0) + at(2, 0),
                                         at(0, -1) + at(0, 1),
                                         at(0, -2) + at(0, 2),
                                         (at(-1, -1) + at(-1, 1)) + (at(1, -1) + at(1, 1))};
    return lanes::demosaic(sums, Values::of([&](int lane) { return is_green(lane, row) ? 1.0F : 0.0F; }),
                           in_red_row(row));
  }

 private:
  static constexpr int kReach = 2;
  static constexpr int kSpan = kWidth + (2 * kReach);
  static constexpr int kRows = 2 + (2 * kReach);
  using Row = Floats<kSpan>;

  __device__ __forceinline__ bool in_red_row(int row) const { return (row & 1) == red_.y; }
  __device__ __forceinline__ bool is_green(int lane, int row) const { return ((lane ^ row) & 1) != (red_.x ^ red_.y); }

  Point red_;
  std::array<Row, kRows> roots_;
};

}  // namespace tonemap::cuda
