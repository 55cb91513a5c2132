// A thread's part in the histogram of colours, from which white balance is estimated.
#pragma once

#include "core/sensor/white_balance.h"
#include "cuda/analysis/sample_column.cuh"

namespace tonemap::cuda {

// Adds each cell of the warp to a histogram in shared memory. `light` is the column's unbalanced light.
__device__ __forceinline__ void add_column_chroma(const Column& column, const Pixels<kCellSamples>& light,
                                                  const GreyRange& range, ChromaHistogram& histogram) {
  CellColor own;
#pragma unroll
  for (int row = 0; row < kCellSamples; ++row) {
    if (column.exists(row)) own.add(light.first[row], light.second[row], light.third[row]);
  }
  const CellColor cell{
      {sum_over_cell(own.total.first), sum_over_cell(own.total.second), sum_over_cell(own.total.third)},
      sum_over_cell(own.samples),
      reduce_lanes<kCellSamples>(own.highest, Most{})};
  if (column.metered && thread_index() % kCellSamples == 0) {
    add_cell_chroma(cell, range, histogram,
                    [](std::uint32_t& total, std::uint32_t amount) { atomicAdd(&total, amount); });
  }
}

}  // namespace tonemap::cuda
