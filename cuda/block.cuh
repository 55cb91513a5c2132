// What the threads of a block or a warp do together.
#pragma once

#include <cuda_runtime.h>

#include <type_traits>

#include "core/analysis/measurements.h"

namespace tonemap::cuda {

inline constexpr int kWarpSize = 32;
inline constexpr unsigned kWholeWarp = 0xFFFFFFFFU;

__device__ __forceinline__ int thread_index() { return static_cast<int>(threadIdx.x); }
__device__ __forceinline__ int block_index() { return static_cast<int>(blockIdx.x); }

// Like __syncthreads(), for warps that reach it in different branches.
__device__ __forceinline__ void meet_block() { asm volatile("barrier.sync 2;" ::: "memory"); }

__device__ __forceinline__ void prefetch_to_l2(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

// The widest word that a T's alignment allows.
template <class T>
using WordOf =
    std::conditional_t<alignof(T) % 16 == 0, uint4, std::conditional_t<alignof(T) % 8 == 0, uint2, unsigned>>;

// Calls `visit(word)` for this thread's share of the words of a T. It is unrolled, so that all loads are in flight at
// once.
template <int kThreads, class T, class Word = WordOf<T>, class Visit>
__device__ __forceinline__ void for_own_words(Visit visit) {
  constexpr int kWords = sizeof(T) / sizeof(Word);
  const int thread = thread_index();
  __builtin_assume(thread < kThreads);
#pragma unroll
  for (int first = 0; first < kWords; first += kThreads) {
    if (first + thread < kWords) visit(first + thread);
  }
}

// The block copies or clears a T together. The caller must synchronise the block afterwards.
template <int kThreads, class T>
__device__ __forceinline__ void block_copy(T& to, const T& from) {
  for_own_words<kThreads, T>(
      [&](int word) { reinterpret_cast<WordOf<T>*>(&to)[word] = reinterpret_cast<const WordOf<T>*>(&from)[word]; });
}

template <int kThreads, class T>
__device__ __forceinline__ void block_clear(T& object) {
  for_own_words<kThreads, T>([&](int word) { reinterpret_cast<WordOf<T>*>(&object)[word] = {}; });
}

// No 32-bit total overflows, so two neighbouring totals can be added with one 64-bit atomic.
using TotalPair = unsigned long long;

template <class T>
__device__ __forceinline__ void add_pair_to_global(const T& own, T& total, int pair) {
  static_assert(alignof(T) % sizeof(TotalPair) == 0);
  const TotalPair amounts = reinterpret_cast<const TotalPair*>(&own)[pair];
  if (amounts != 0) atomicAdd(reinterpret_cast<TotalPair*>(&total) + pair, amounts);
}

// Adds a block's totals to the grid's.
template <int kThreads, class T>
__device__ __forceinline__ void add_to_global(const T& own, T& total) {
  for_own_words<kThreads, T, TotalPair>([&](int pair) { add_pair_to_global(own, total, pair); });
}

struct Least {
  __device__ float operator()(float a, float b) const { return fminf(a, b); }
};

struct Most {
  __device__ float operator()(float a, float b) const { return fmaxf(a, b); }
};

// Reduces over each aligned group of kWidth lanes; all of them get the result. With cooperative_groups::reduce, a frame
// under `adaptive` takes 3 microseconds longer.
template <int kWidth = kWarpSize, class T, class Combine>
__device__ __forceinline__ T reduce_lanes(T value, Combine combine) {
#pragma unroll
  for (int distance = kWidth / 2; distance > 0; distance /= 2) {
    value = combine(value, __shfl_xor_sync(kWholeWarp, value, distance));
  }
  return value;
}

__device__ __forceinline__ void atomic_widen(Extremes& total, const Extremes& part) {
  atomicMax(&total.inverted_low_key, part.inverted_low_key);
  atomicMax(&total.high_key, part.high_key);
}

}  // namespace tonemap::cuda
