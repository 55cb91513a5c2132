// The weights of one block's scaling, as banded matrices in shared memory.
#pragma once

#include "cuda/render/scale/fragments.cuh"
#include "cuda/render/scale/matrix_layout.h"

namespace tonemap::cuda {

// The block's tiles are numbered: first those of its columns, and then those of its rows.
class MatrixWeights {
 public:
  // `memory` has the bytes of MatrixLayout::shared_bytes() that follow the two buffers.
  __device__ __forceinline__ MatrixWeights(const LightResampling& resampling, const MatrixLayout& layout,
                                           std::uint8_t* memory)
      : resampling_(resampling),
        layout_(layout),
        fragments_(reinterpret_cast<LeftMatrix*>(memory)),
        outputs_(reinterpret_cast<Output*>(fragments_ + (std::ptrdiff_t{kWarpSize} * layout.fragments()))),
        corner_{block_index() * layout.filter_warps * layout.tile_columns(),
                static_cast<int>(blockIdx.y) * layout.band_rows} {}

  __device__ __forceinline__ Span columns(int first_tile, int tiles) const {
    const int first = corner_.x + (first_tile * layout_.tile_columns());
    return {max(first - min(layout_.lead_columns, 1), 0),
            min(first + (tiles * layout_.tile_columns()), resampling_.across.outputs)};
  }
  __device__ __forceinline__ Span rows() const {
    return {corner_.y, min(corner_.y + layout_.band_rows, resampling_.down.outputs)};
  }
  __device__ __forceinline__ int first_column(int tile) const {
    return corner_.x + (tile * layout_.tile_columns()) - layout_.lead_columns;
  }

  // The whole block calls this, and must synchronise before it reads the matrices. Returns the input pixels that the
  // block shades, which start on a whole block of a reader.
  __device__ __forceinline__ Rect build() const {
    const auto threads = static_cast<int>(blockDim.x);
    for (int index = thread_index(); index < layout_.tiles() * kMatrixSide; index += threads) {
      outputs_[index] = describe_output(index);
    }
    __syncthreads();
    const int warp = thread_index() / kWarpSize;
    make_fragments(resampling_.across, 0, layout_.filter_warps, layout_.column_steps, warp);
    make_fragments(resampling_.down, layout_.filter_warps, layout_.row_tiles(), layout_.row_steps,
                   (threads / kWarpSize) - 1 - warp);
    const int last_column = columns(0, layout_.filter_warps).end - 1 - corner_.x;
    const Output& right =
        outputs_[(last_column / layout_.tile_columns() * layout_.lead_columns) + last_column + layout_.lead_columns];
    const Point begin{first_input(0), first_input(layout_.filter_warps)};
    return {begin.x, begin.y, right.taps.end - begin.x, input_end(layout_.row_tiles() - 1) - begin.y};
  }

  // The input at which a tile's first matrix starts.
  __device__ __forceinline__ int first_input(int tile) const {
    return outputs_[std::ptrdiff_t{tile} * kMatrixSide].tile_start;
  }

  // The end of the inputs of a tile of rows.
  __device__ __forceinline__ int input_end(int row_tile) const {
    const int last_row = min((row_tile + 1) * kMatrixSide, rows().length()) - 1;
    return outputs_[(layout_.filter_warps * kMatrixSide) + last_row].taps.end;
  }

  __device__ __forceinline__ LeftMatrix column_matrix(int tile, int step) const {
    return fragment((tile * layout_.column_steps) + step);
  }
  __device__ __forceinline__ LeftMatrix row_matrix(int row_tile, int step) const {
    return fragment((layout_.filter_warps * layout_.column_steps) + (row_tile * layout_.row_steps) + step);
  }

 private:
  struct alignas(16) Output {
    Span taps;  // empty if the output is not the block's
    float inverse_total;
    int tile_start;
  };

  __device__ __forceinline__ LeftMatrix fragment(int index) const {
    return fragments_[(index * kWarpSize) + (thread_index() % kWarpSize)];
  }
  __device__ __forceinline__ LightAxis axis_of(int tile) const {
    return tile < layout_.filter_warps ? resampling_.across : resampling_.down;
  }
  __device__ __forceinline__ int first_output(int tile) const {
    return tile < layout_.filter_warps ? first_column(tile) : corner_.y + ((tile - layout_.filter_warps) * kMatrixSide);
  }

  __device__ __forceinline__ Output describe_output(int index) const {
    const int tile = index / kMatrixSide;
    const bool is_column = tile < layout_.filter_warps;
    const LightAxis axis = axis_of(tile);
    const Span own = is_column ? columns(tile, 1) : Span{first_output(tile), rows().end};
    // A matrix load starts on 16 bytes, and a matrix of row weights on a slab. A tile past the edge has no weights, and
    // reads what the first one does.
    const int first_tap = axis.taps(own.length() > 0 ? own.begin : columns(0, 1).begin).begin;
    const int top = resampling_.down.taps(rows().begin).begin & -2;
    const int tile_start = is_column ? first_tap & -8 : top + ((first_tap - top) & -kMatrixSide);
    const int output = first_output(tile) + (index % kMatrixSide);
    if (!own.holds(output)) return {{}, 0, tile_start};
    return {axis.taps(output), 1 / axis.total_weight(output), tile_start};
  }

  // Makes the matrices of some tiles, a warp for each tile. The outputs can be in any order within a matrix, and the
  // order that is used leaves each lane with four neighbouring columns of two neighbouring rows, as a writer needs
  // them.
  __device__ __forceinline__ void make_fragments(const LightAxis& axis, int first_tile, int tiles, int steps,
                                                 int warp) const {
    const bool is_column = first_tile == 0;
    const int group = thread_index() % kWarpSize / 4;
    const float distance_per_input = axis.distance_per_input();
    for (int own = warp; own < tiles; own += static_cast<int>(blockDim.x) / kWarpSize) {
      const int tile = first_tile + own;
      LeftMatrix* matrix = fragments_ + ((((first_tile * layout_.column_steps) + (own * steps)) * kWarpSize) +
                                         (thread_index() % kWarpSize));
#pragma unroll
      for (int half = 0; half < 2; ++half) {
        const int in_tile = is_column ? (group / 2 * 4) + (half * 2) + (group % 2) : (2 * group) + half;
        const Output output = outputs_[(tile * kMatrixSide) + in_tile];
        const float first_distance = axis.kernel_distance(output.taps.begin, first_output(tile) + in_tile);
        const auto weight = [&](int tap) {
          const float distance = fmaf(static_cast<float>(tap), distance_per_input, first_distance);
          return tap >= 0 && tap < output.taps.length() ? light_weight(fabsf(distance)) * output.inverse_total : 0;
        };
#pragma unroll 1
        for (int step = 0; step < steps; ++step) {
          const int tap = output.tile_start - output.taps.begin + (step * kMatrixSide) + (thread_index() % 4 * 2);
          auto& words = matrix[std::ptrdiff_t{step} * kWarpSize].words;
          words[half] = Halves(weight(tap), weight(tap + 1)).bits();
          words[half + 2] = Halves(weight(tap + 8), weight(tap + 9)).bits();
        }
      }
    }
  }

  const LightResampling& resampling_;
  const MatrixLayout& layout_;
  LeftMatrix* fragments_;
  Output* outputs_;
  Point corner_;  // the block's first output pixel
};

}  // namespace tonemap::cuda
