// How threads share out the sample grid: one for each column of a cell.
#pragma once

#include "cuda/kernels/block.cuh"
#include "cuda/kernels/known_input.cuh"
#include "cuda/kernels/lanes.cuh"

namespace tonemap::cuda {

// A block is small enough to be resident while the previous frame's remap is still running.
inline constexpr int kSamplingThreads = 256;

using Samples = Floats<kCellSamples>;

struct Column {
  __device__ __forceinline__ explicit Column(const SampleGrid& sample_grid) {
    const int sample_x = (block_index() * kSamplingThreads) + thread_index();
    cell = {sample_x / kCellSamples, static_cast<int>(blockIdx.y)};
    metered = sample_grid.is_metered(cell.x, cell.y);
#pragma unroll
    for (int row = 0; row < kCellSamples; ++row) {
      const int sample_y = (cell.y * kCellSamples) + row;
      pixels[row] = sample_grid.pixel(sample_x, sample_y, sample_grid.jitter(sample_y));
    }
  }

  __device__ __forceinline__ bool exists(int row) const { return pixels[row].x >= 0 && pixels[row].y >= 0; }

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
