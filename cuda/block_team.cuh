// The team of core/base/team.h, as one block of threads.
#pragma once

#include <cub/warp/warp_scan.cuh>

#include "core/base/team.h"
#include "cuda/block.cuh"
#include "cuda/runtime/launch.cuh"

namespace tonemap::cuda {

template <int kThreads>
class BlockTeam {
  static constexpr int kWarps = kThreads / kWarpSize;
  static constexpr int kMostParts = 4;

 public:
  // Each kernel declares its own in shared memory. One variable for all kernels would need one address in all, and an
  // unoptimised build then wastes the space below it.
  using Partials = std::array<Table<float, std::size_t{kMostParts} * kWarps>, 2>;

  __device__ explicit BlockTeam(Partials& partials) : partials_(&partials) {}

  template <class Body>
  __device__ void once(Body body) {
    __syncthreads();
    if (thread_index() == 0) body();
    __syncthreads();
  }

  template <class Body>
  __device__ void each(int count, Body body) {
    own_share(count, body);
    __syncthreads();
  }

  template <class Body>
  __device__ void each_of_few(int count, Body body) {
#pragma unroll 1
    for (int index = thread_index(); index < count; index += kThreads) body(index);
    __syncthreads();
  }

  __device__ static int claim(int& counter) { return atomicAdd(&counter, 1); }

  template <class Body>
  __device__ void start(int count, Body body) {
    own_share(count, body);
  }

  template <int kWidth, int kHeight, class Body>
  __device__ __forceinline__ void each_in(Body body) {
    each_in<kWidth, kHeight>({kWidth, kHeight}, body);
  }

  template <int kWidth, int kHeight, class Body>
  __device__ __forceinline__ void each_in(Size part, Body body) {
    start_in<kWidth, kHeight>(part, body);
    __syncthreads();
  }

  // A thread keeps to one column and to neighbouring rows, whose addresses and loads then have much in common. The
  // few columns beyond a multiple of the warp's size are shared out separately.
  template <int kWidth, int kHeight, class Body>
  __device__ __forceinline__ void start_in(Size part, Body body) {
    constexpr int kColumns = kWidth / kWarpSize * kWarpSize;
    constexpr int kBands = kThreads / kColumns;
    constexpr int kRows = ceil_div(kHeight, kBands);
    const Point first{static_cast<int>(threadIdx.x % kColumns), static_cast<int>(threadIdx.x / kColumns) * kRows};
    __builtin_assume(first.y <= (kBands - 1) * kRows);
    if (first.x < part.width && first.y + kRows <= part.height) {
#pragma unroll
      for (int row = 0; row < kRows; ++row) body(first.x, first.y + row);
    } else if (first.x < part.width) {
#pragma unroll 1
      for (int y = first.y; y < part.height; ++y) body(first.x, y);
    }
    if constexpr (kWidth > kColumns) {
      own_share((kWidth - kColumns) * kHeight, [&](int index) {
        const Point at{kColumns + (index % (kWidth - kColumns)), index / (kWidth - kColumns)};
        if (at.x < part.width && at.y < part.height) body(at.x, at.y);
      });
    }
  }

  template <class Term>
  __device__ auto sum(int count, Term term) {
    return reduce(count, term, std::plus<>{});
  }

  template <class Term>
  __device__ float largest(int count, Term term) {
    return reduce(count, [&](int index) { return Sums<1>{term(index)}; }, Greater{})[0];
  }

  template <class T, class Term, class Combine>
  __device__ void scan(int count, T* results, Term term, Combine combine) {
    constexpr int kItems = kNodes / kThreads;
    const int first = thread_index() * kItems;
    const int warp = thread_index() / kWarpSize;
    std::array<T, kItems> values;
#pragma unroll
    for (int item = 0; item < kItems; ++item) {
      const T own = first + item < count ? term(first + item) : T{};
      values[item] = item == 0 ? own : combine(values[item - 1], own);
    }
    // Two warp scans take a third of the instructions of cub::BlockScan.
    typename cub::WarpScan<T>::TempStorage unused;
    T* totals = reinterpret_cast<T*>(next_partials());
    T before{};
    cub::WarpScan<T>(unused).ExclusiveScan(values.back(), before, T{}, combine);
    if (thread_index() % kWarpSize == kWarpSize - 1) totals[warp] = combine(before, values.back());
    __syncthreads();
    T warps_before{};
    cub::WarpScan<T>(unused).ExclusiveScan(totals[thread_index() % kWarps], warps_before, T{}, combine);
    before = combine(__shfl_sync(kWholeWarp, warps_before, warp), before);
#pragma unroll
    for (int item = 0; item < kItems; ++item) {
      if (first + item < count) results[first + item] = combine(before, values[item]);
    }
    __syncthreads();
  }

 private:
  // A thread's nodes are unrolled, so that their chains of dependent instructions overlap.
  template <class Body>
  __device__ __forceinline__ static void own_share(int count, Body body) {
    const int thread = thread_index();
    __builtin_assume(thread < kThreads);
    [[maybe_unused]] constexpr int kOwnNodes = kNodes / kThreads;
#pragma unroll kOwnNodes
    for (int first = 0; first < count; first += kThreads) {
      if (first + kThreads <= count || first + thread < count) body(first + thread);
    }
  }

  // Two buffers are used in turn, so one barrier per reduction is enough. CUB's reduction needs three to broadcast a
  // result.
  __device__ float* next_partials() {
    turn_ ^= 1;
    return (*partials_)[turn_].data();
  }

  template <class Term, class Combine>
  __device__ auto reduce(int count, Term term, Combine combine) {
    decltype(term(0)) totals{};
    constexpr int kParts = std::tuple_size_v<decltype(totals)>;
    static_assert(kParts <= kMostParts);
    own_share(count, [&](int index) {
      const auto terms = term(index);
      for (int part = 0; part < kParts; ++part) totals[part] = combine(totals[part], terms[part]);
    });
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

  Partials* partials_;
  int turn_ = 0;
};

}  // namespace tonemap::cuda
