// How threads share out the sample grid: one for each column of a cell.
#pragma once

#include "cuda/analysis/known_input.cuh"
#include "cuda/block.cuh"
#include "cuda/lanes.cuh"

namespace tonemap::cuda {

inline constexpr int kSamplingThreads = 256;

using Samples = Floats<kCellSamples>;

struct Column {
  __device__ __forceinline__ explicit Column(const SampleGrid& sample_grid) {
    const int sample_x = (block_index() * kSamplingThreads) + thread_index();
    cell = {sample_x / kCellSamples, static_cast<int>(blockIdx.y)};
    metered = sample_grid.is_metered(cell.x, cell.y);
    const auto shifts = sample_grid.jitters(cell.y);
#pragma unroll
    for (int row = 0; row < kCellSamples; ++row) {
      pixels[row] = sample_grid.pixel(sample_x, (cell.y * kCellSamples) + row, shifts[row]);
    }
  }

  __device__ __forceinline__ bool exists(int row) const { return pixels[row].x >= 0 && pixels[row].y >= 0; }

  // Brings the column into the L2 cache, which takes most of a sampling kernel's time. This is safe while an earlier
  // kernel still writes the picture, because that cache is coherent.
  __device__ __forceinline__ void prefetch(const Picture& picture) const {
    const auto& [first, second, third, alpha] = picture.components;
    const auto fetch = [&](const Component& component, int x, int y) {
      // v210 counts in samples, and has three of them in four bytes.
      prefetch_to_l2(first.storage == Storage::kV210 ? component.row(y) + (x * 8 / 3) : component.address(x, y));
    };
#pragma unroll
    for (const Point& pixel : pixels) {
      const Point at{max(pixel.x, 0), max(pixel.y, 0)};
      fetch(first, at.x, at.y);
      if (picture.family == Family::kBayer) fetch(first, at.x, min(at.y ^ 1, first.height - 1));
      if (picture.family != Family::kYuv || second.plane == first.plane) continue;
      fetch(second, at.x >> picture.chroma_shift_x, picture.chroma_row(at.y));
      if (third.plane != second.plane) fetch(third, at.x >> picture.chroma_shift_x, picture.chroma_row(at.y));
    }
  }

  // Reads the column with all loads in flight at once. A sample outside the frame reads the edge instead.
  __device__ __forceinline__ Pixels<kCellSamples> read(const Picture& picture) const {
    Pixels<kCellSamples> values{};
    with_pixel_reader(picture, [&](auto read) {
#pragma unroll
      for (int row = 0; row < kCellSamples; ++row) {
        const Pixel pixel = read(max(pixels[row].x, 0), max(pixels[row].y, 0));
        values.first[row] = pixel[0];
        values.second[row] = pixel[1];
        values.third[row] = pixel[2];
      }
    });
    return values;
  }

  Point cell;
  bool metered;
  std::array<Point, kCellSamples> pixels;
};

__device__ __forceinline__ float sum_over_cell(float own) { return reduce_lanes<kCellSamples>(own, std::plus<>{}); }

inline dim3 blocks_for(const SampleGrid& sample_grid) {
  return {static_cast<unsigned>(ceil_div(sample_grid.across.cells * kCellSamples, kSamplingThreads)),
          static_cast<unsigned>(sample_grid.down.cells)};
}

}  // namespace tonemap::cuda
