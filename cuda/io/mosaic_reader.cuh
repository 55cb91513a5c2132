// A thread reads a block of two rows of a Bayer mosaic, as balanced linear RGB.
#pragma once

#include <utility>

#include "cuda/io/any_reader.cuh"
#include "cuda/io/vector_source.cuh"

namespace tonemap::cuda {

inline constexpr int kMosaicReach = 2;

// Rows of counts, from kMosaicReach before a run to as many after it, for any size and stride.
struct AnyMosaicRows {
  static constexpr int kWidth = 4;
  static constexpr bool kIsAligned = false;
  using Row = Floats<kWidth + (2 * kMosaicReach)>;

  explicit AnyMosaicRows(const Picture& source) : picture(source) {}

  static Fit fits(const Picture& /*picture*/) { return {}; }
  __device__ __forceinline__ void prefetch(int /*x*/, int /*y*/) const {}

  template <class Use>
  __device__ __forceinline__ void with_reader(int x, Use use) const {
    const Component& samples = picture.components[0];
    with_sample_reader(samples.storage, [&](auto read) {
      use([&](int y) {
        return Row::of(
            [&](int lane) { return read(samples, mosaic_index(x + lane - kMosaicReach, samples.width), y); });
      });
    });
  }

  Picture picture;
};

// Like AnyMosaicRows, but with vector loads, which need aligned rows.
struct VectorMosaicRows {
  static constexpr int kWidth = kVectorPixels;
  static constexpr bool kIsAligned = true;
  using Row = Floats<kWidth + (2 * kMosaicReach)>;

  explicit VectorMosaicRows(const Picture& source)
      : picture(source), plane(source.components[0]), scale(source.components[0]) {}

  static Fit fits(const Picture& picture) {
    return needs(packing_of(picture) != Packing::kOther && picture.width() % 2 == 0 &&
                     SampleScale::fits(picture.components[0]),
                 Obstacle::kInputFormat) &
           suits_vectors(picture, Obstacle::kInputRows);
  }

  __device__ __forceinline__ void prefetch(int x, int y) const {
    plane.prefetch(x * picture.components[0].step, y);
    plane.prefetch(x * picture.components[0].step, y + 1);
  }

  template <class Use>
  __device__ __forceinline__ void with_reader(int x, Use use) const {
    if (picture.components[0].storage == Storage::kU8) {
      use([&](int y) { return read<std::uint8_t, std::uint16_t>(x, y); });
    } else {
      use([&](int y) { return read<std::uint16_t, std::uint32_t>(x, y); });
    }
  }

  template <class Word, class Pair>
  __device__ __forceinline__ Row read(int x, int y) const {
    const auto own = plane.load<Packed<kWidth * sizeof(Word)>, true>(x * sizeof(Word), y);
    // At the frame's edge, the run's own samples stand in for the mirrored ones. One sample of that pair is corrected
    // below.
    const bool is_first = x == 0;
    const bool is_last = x + kWidth == picture.width();
    const Pair* pairs = plane.at<const Pair>(x * sizeof(Word), y);
    const Packed<4> before{pairs[is_first ? 1 : -1]};
    const Packed<4> after{pairs[is_last ? 3 : 4]};
    Row row = Row::of([&](int lane) {
      if (lane < kMosaicReach) return scale.of<Word>(before, lane);
      const int index = lane - kMosaicReach;
      return index < kWidth ? scale.of<Word>(own, index) : scale.of<Word>(after, index - kWidth);
    });
    if (is_first) row[1] = row[3];
    if (is_last) row[kWidth + 3] = row[kWidth - 1];
    return row;
  }

  Picture picture;
  AlignedPlane plane;
  SampleScale scale;
};

template <class Rows>
class MosaicReader {
 public:
  static constexpr int kWidth = Rows::kWidth;
  static constexpr bool kIsAligned = Rows::kIsAligned;
  static constexpr bool kMayHaveFullChroma = true;
  static constexpr int kUnrolledRows = 1;
  using Source = Rows;

  static Fit fits(const Picture& picture) {
    return needs(picture.family == Family::kBayer, Obstacle::kInputFormat) & Rows::fits(picture);
  }
  __device__ __forceinline__ static void prefetch(const Rows& source, int x, int y) { source.prefetch(x, y); }

  // Reads and demosaics the block at `x` and `y`, which must be even.
  __device__ __forceinline__ MosaicReader(const Rows& source, const DecodeParams& decode, const SensorLevels& levels,
                                          int x, int y) {
    const Picture& picture = source.picture;
    Block block;
    source.with_reader(x, [&](auto read) {
#pragma unroll
      for (int row = 0; row < kRows; ++row) block[row] = read(mosaic_index(y + row - kMosaicReach, picture.height()));
    });
    if (decode.decompanding.knees > 0) {
#pragma unroll
      for (Row& row : block) row = lanes::decompand(decode.decompanding, row);
    }
    // Branching on the pattern lets the compiler know which pixels are green, and drop half of the sums.
    if (picture.red.x == picture.red.y) {
      develop<0>(block, levels, picture.red.y);
    } else {
      develop<1>(block, levels, picture.red.y);
    }
  }

  // Call this for row 0 and then for row 1.
  __device__ __forceinline__ Pixels<kWidth> row(int /*row*/) { return std::exchange(rows_[0], rows_[1]); }

 private:
  static constexpr int kRows = 2 + (2 * kMosaicReach);
  using Row = Rows::Row;
  using Block = std::array<Row, kRows>;
  using Values = Floats<kWidth>;

  template <int kFirstIsGreen>
  __device__ __forceinline__ void develop(Block& roots, const SensorLevels& levels, int red_row) {
    const auto is_green = [](int lane, int row) { return ((lane ^ row) & 1) != kFirstIsGreen; };
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      const float own_gain = (row & 1) == red_row ? levels.gains[0] : levels.gains[2];
      const Row gains = Row::of([&](int lane) { return is_green(lane, row) ? levels.gains[1] : own_gain; });
      roots[row] = lanes::mosaic_root(levels, roots[row], gains);
    }
#pragma unroll
    for (int row = 0; row < 2; ++row) {
      const auto at = [&](int across, int down) {
        return Values::of([&](int lane) { return roots[row + kMosaicReach + down][lane + kMosaicReach + across]; });
      };
      const lanes::MosaicSums<Values> sums{at(0, 0),
                                           at(-1, 0) + at(1, 0),
                                           at(-2, 0) + at(2, 0),
                                           at(0, -1) + at(0, 1),
                                           at(0, -2) + at(0, 2),
                                           (at(-1, -1) + at(-1, 1)) + (at(1, -1) + at(1, 1))};
      rows_[row] = lanes::demosaic(
          levels, sums, Values::of([&](int lane) { return is_green(lane, row) ? 1.0F : 0.0F; }), row == red_row);
    }
  }

  std::array<Pixels<kWidth>, 2> rows_;
};

using AnyMosaicReader = MosaicReader<AnyMosaicRows>;
using VectorMosaicReader = MosaicReader<VectorMosaicRows>;

}  // namespace tonemap::cuda
