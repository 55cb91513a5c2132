// The team of core/team.h, as one block of threads.
#pragma once

#include <cub/block/block_scan.cuh>

#include "core/team.h"
#include "cuda/launch.cuh"

namespace tonemap::cuda {

template <int kThreads>
class BlockTeam {
 public:
  template <class Body>
  __device__ void once(Body body) {
    __syncthreads();
    if (thread_index() == 0) body();
    __syncthreads();
  }

  template <class Body>
  __device__ void each(int count, Body body) {
    for (int index = thread_index(); index < count; index += kThreads) body(index);
    __syncthreads();
  }

  template <class Term>
  __device__ auto sum(int count, Term term) {
    return reduce(count, term, Plus{});
  }

  template <class Term>
  __device__ float largest(int count, Term term) {
    return reduce(count, [&](int index) { return Sums<1>{term(index)}; }, Greater{})[0];
  }

  template <class T, class Term, class Combine>
  __device__ void scan(int count, T* results, Term term, Combine combine) {
    static_assert(kThreads == kNodes);
    T value = thread_index() < count ? term(thread_index()) : T{};
    cub::BlockScan<T, kThreads, cub::BLOCK_SCAN_WARP_SCANS>().InclusiveScan(value, value, combine);
    if (thread_index() < count) results[thread_index()] = value;
    __syncthreads();
  }

 private:
  static constexpr int kWarps = kThreads / kWarpSize;
  static constexpr int kMostParts = 4;

  // Two sets in turn, so that one barrier is enough: CUB's reduction would need three to tell every thread.
  __device__ float* next_partials() {
    __shared__ std::array<std::array<float, std::size_t{kMostParts} * kWarps>, 2> partials;
    turn_ ^= 1;
    return partials[turn_].data();
  }

  template <class Term, class Combine>
  __device__ auto reduce(int count, Term term, Combine combine) {
    decltype(term(0)) totals{};
    constexpr int kParts = std::tuple_size_v<decltype(totals)>;
    static_assert(kParts <= kMostParts);
    for (int index = thread_index(); index < count; index += kThreads) {
      const auto terms = term(index);
      for (int part = 0; part < kParts; ++part) totals[part] = combine(totals[part], terms[part]);
    }
    float* partials = next_partials();
    const int lane = thread_index() % kWarpSize;
    for (int part = 0; part < kParts; ++part) {
      const float total = reduce_lanes(totals[part], combine);
      if (lane == 0) partials[(part * kWarps) + (thread_index() / kWarpSize)] = total;
    }
    __syncthreads();
    for (int part = 0; part < kParts; ++part) {
      totals[part] = reduce_lanes<kWarps>(partials[(part * kWarps) + (lane % kWarps)], combine);
    }
    return totals;
  }

  int turn_ = 0;
};

}  // namespace tonemap::cuda
