// How the scaling on tensor cores divides a field among blocks, and a block's threads and shared memory among its
// tasks.
#pragma once

#include <optional>

#include "core/post/resampling.h"

namespace tonemap::cuda {

// The side of the matrices that are multiplied. A slab is this many input rows, and a tile as many output rows or
// columns.
inline constexpr int kMatrixSideBits = 4;
inline constexpr int kMatrixSide = 1 << kMatrixSideBits;
inline constexpr int kFragmentBytes = kMatrixSide * kMatrixSide * 2;

// What the layout must fit.
struct MatrixBudget {
  int multiprocessors;
  int threads;
  int shared_bytes;
};

// A block draws a strip of columns within a band of rows. Each of its filter warps owns one tile of columns.
struct MatrixLayout {
  int lead_columns;  // the columns of each tile that only give the others a left neighbour
  int filter_warps;
  int runs;        // of eight input pixels, across a strip
  int step_slabs;  // the slabs that are shaded between two barriers
  int band_rows;
  int column_steps;  // the matrices of weights for a tile of columns
  int row_steps;     // and for a tile of rows
  int strips;
  int bands;

  TONEMAP_SHARED int tile_columns() const { return kMatrixSide - lead_columns; }
  TONEMAP_SHARED int row_tiles() const { return ceil_div(band_rows, kMatrixSide); }
  TONEMAP_SHARED int shading_threads() const { return runs * step_slabs * kMatrixSide / 2; }
  TONEMAP_SHARED int working_threads() const { return round_up(shading_threads(), 32) + (32 * filter_warps); }

  // An odd number of 16-byte units, so that the eight rows of a matrix load lie in different banks.
  TONEMAP_SHARED int row_bytes() const { return 16 * (runs | 1); }
  TONEMAP_SHARED int channel_bytes() const { return row_bytes() * kMatrixSide * step_slabs; }
  // The last tile's last matrices may reach past the strip, where their weights are zero.
  TONEMAP_SHARED int buffer_bytes() const { return (3 * channel_bytes()) + (2 * kMatrixSide * column_steps); }
  TONEMAP_SHARED int tiles() const { return filter_warps + row_tiles(); }
  TONEMAP_SHARED int fragments() const { return (filter_warps * column_steps) + (row_tiles() * row_steps); }

  // Two buffers of light, the weights, and for each output the span of its inputs and its total weight.
  TONEMAP_SHARED int shared_bytes() const {
    return (2 * buffer_bytes()) + (fragments() * kFragmentBytes) + (tiles() * kMatrixSide * 16);
  }
};

// The layout that should be quickest. There is none for ratios that are too large or too small.
std::optional<MatrixLayout> plan_matrix_layout(const LightResampling& resampling, bool smooths_chroma,
                                               const MatrixBudget& budget);

}  // namespace tonemap::cuda
