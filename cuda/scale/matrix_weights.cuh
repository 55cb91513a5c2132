// The weights of one block's scaling, as banded matrices in shared memory.
#pragma once

#include "cuda/scale/fragments.cuh"
#include "cuda/scale/matrix_layout.h"

namespace tonemap::cuda {

// The block's tiles are numbered: first those of its columns, and then those of its rows.
class MatrixWeights {
 public:
  // `memory` has the bytes of MatrixLayout::shared_bytes() that follow the two buffers.
  __device__ __forceinline__ MatrixWeights(const Resampling& resampling, const MatrixLayout& layout,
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
            min(first + (tiles * layout_.tile_columns()), resampling_.across.outputs())};
  }
  __device__ __forceinline__ Span rows() const {
    return {corner_.y, min(corner_.y + layout_.band_rows, resampling_.down.outputs())};
  }
  __device__ __forceinline__ int first_column(int tile) const {
    return corner_.x + (tile * layout_.tile_columns()) - layout_.lead_columns;
  }

  // The input pixels that the block shades. They start on a whole block of a reader.
  __device__ __forceinline__ Rect inputs() const {
    const Span across = columns(0, layout_.filter_warps);
    const Point begin{resampling_.across.taps(across.begin).begin & -8, resampling_.down.taps(rows().begin).begin & -2};
    return {begin.x, begin.y, resampling_.across.taps(across.end - 1).end - begin.x,
            resampling_.down.taps(rows().end - 1).end - begin.y};
  }

  // The whole block calls this, and must synchronise before it reads the matrices.
  __device__ __forceinline__ void build(const Rect& inputs) const {
    const auto threads = static_cast<int>(blockDim.x);
    for (int index = thread_index(); index < layout_.tiles() * kMatrixSide; index += threads)
      outputs_[index] = describe_output(index, inputs);
    __syncthreads();
    for (int fragment = thread_index() / kWarpSize; fragment < layout_.fragments(); fragment += threads / kWarpSize) {
      fragments_[(fragment * kWarpSize) + (thread_index() % kWarpSize)] = make_fragment(fragment);
    }
  }

  // The input at which a tile's first matrix starts.
  __device__ __forceinline__ int first_input(int tile) const { return outputs_[tile * kMatrixSide].tile_start; }

  // The end of the inputs of a tile of rows, whose last row is `last_row` of the band.
  __device__ __forceinline__ int input_end(int last_row) const {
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
  __device__ __forceinline__ ResampleAxis axis_of(int tile) const {
    return tile < layout_.filter_warps ? resampling_.across : resampling_.down;
  }
  __device__ __forceinline__ int first_output(int tile) const {
    return tile < layout_.filter_warps ? first_column(tile) : corner_.y + ((tile - layout_.filter_warps) * kMatrixSide);
  }

  __device__ __forceinline__ Output describe_output(int index, const Rect& inputs) const {
    const int tile = index / kMatrixSide;
    const bool is_column = tile < layout_.filter_warps;
    const ResampleAxis axis = axis_of(tile);
    const Span own = is_column ? columns(tile, 1) : Span{first_output(tile), rows().end};
    if (own.length() <= 0) return {{}, 0, is_column ? inputs.x : inputs.y};
    // A matrix load starts on 16 bytes, and a matrix of row weights on a slab.
    const int first_tap = axis.taps(own.begin).begin;
    const int tile_start = is_column ? first_tap & -8 : inputs.y + ((first_tap - inputs.y) & -kMatrixSide);
    const int output = first_output(tile) + (index % kMatrixSide);
    if (!own.holds(output)) return {{}, 0, tile_start};
    return {axis.taps(output), 1 / axis.total_weight(output), tile_start};
  }

  // The order of the outputs in a matrix is free. This one leaves each lane with four neighbouring columns of two
  // neighbouring rows, as a writer needs them.
  __device__ __forceinline__ LeftMatrix make_fragment(int fragment) const {
    const int column_fragments = layout_.filter_warps * layout_.column_steps;
    const bool is_column = fragment < column_fragments;
    const int place = is_column ? fragment : fragment - column_fragments;
    const int steps = is_column ? layout_.column_steps : layout_.row_steps;
    const int tile = (place / steps) + (is_column ? 0 : layout_.filter_warps);
    const int group = thread_index() % kWarpSize / 4;
    const ResampleAxis axis = axis_of(tile);
    LeftMatrix matrix;
#pragma unroll
    for (int word = 0; word < 4; ++word) {
      const int in_tile = is_column ? (group / 2 * 4) + (word % 2 * 2) + (group % 2) : (2 * group) + (word % 2);
      const Output output = outputs_[(tile * kMatrixSide) + in_tile];
      const int first = output.tile_start + (place % steps * kMatrixSide) + (thread_index() % 4 * 2) + (word / 2 * 8);
      const auto weight = [&](int input) {
        return output.taps.holds(input) ? axis.weight(input, first_output(tile) + in_tile) * output.inverse_total : 0;
      };
      matrix.words[word] = Halves(weight(first), weight(first + 1)).bits();
    }
    return matrix;
  }

  const Resampling& resampling_;
  const MatrixLayout& layout_;
  LeftMatrix* fragments_;
  Output* outputs_;
  Point corner_;  // the block's first output pixel
};

}  // namespace tonemap::cuda
