// A block's part of a min/max reduction or of a histogram, for values from any source.
#pragma once

#include "core/pixel/lanes.h"
#include "cuda/block.cuh"
#include "cuda/runtime/launch.cuh"

namespace tonemap::cuda {

// In both functions below, `produce(take)` must call `take(value)` for each of the thread's values.

template <class Produce>
__device__ __forceinline__ void reduce_extremes(EqualizeHistogram& histogram, Produce produce) {
  __shared__ Extremes block_extremes;
  if (thread_index() == 0) block_extremes = {};
  __syncthreads();
  float low = kInfiniteLight;
  float high = -kInfiniteLight;
  produce([&](float value) {
    low = fminf(low, value);
    high = fmaxf(high, value);
  });
  low = reduce_lanes(low, Least{});
  high = reduce_lanes(high, Most{});
  if (thread_index() % kWarpSize == 0 && low <= high) atomic_widen(block_extremes, Extremes::of(low, high));
  __syncthreads();
  if (thread_index() == 0) atomic_widen(histogram.stops, block_extremes);
}

template <class Produce>
__device__ __forceinline__ void count_into_bins(EqualizeHistogram& histogram, int bins, Produce produce) {
  __shared__ std::array<std::uint32_t, kMaxBins> samples;
  const auto threads = static_cast<int>(blockDim.x);
  for (int bin = thread_index(); bin < bins; bin += threads) samples[bin] = 0;
  const BinRange range = bin_range(histogram.stops, bins);
  __syncthreads();
  produce([&](float value) { atomicAdd(&samples[lanes::whole_part(lanes::bin_of(range, value))], 1U); });
  __syncthreads();
  for (int bin = thread_index(); bin < bins; bin += threads) {
    if (samples[bin] != 0) atomicAdd(&histogram.samples[bin], samples[bin]);
  }
}

}  // namespace tonemap::cuda
