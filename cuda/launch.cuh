// Launching, and the two habits that every kernel shares.
#pragma once

#include <cuda_runtime.h>

#include <nvtx3/nvtx3.hpp>

#include "cuda/resources.h"
#include "cuda/stages.h"

namespace tonemap::cuda {

inline constexpr int kWarpSize = 32;
inline constexpr unsigned kWholeWarp = 0xFFFFFFFFU;

template <class... Params, class... Args>
void launch(const Queue& queue, const char* action, void (*kernel)(Params...), dim3 blocks, int threads,
            const Args&... args) {
  const nvtx3::scoped_range range(action);
  cudaLaunchAttribute overlap{};
  overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  overlap.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{blocks, dim3(threads), 0, queue.stream, &overlap, queue.overlaps_launches ? 1U : 0U};
  check(cudaLaunchKernelEx(&config, kernel, args...), action);
}

// Every kernel calls this once. Before it, the kernel ahead in the stream may still be running, though the one ahead
// of that is done. After it, all earlier work is visible, and the next kernel may start its own preamble.
__device__ __forceinline__ void await_earlier_work() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
  cudaTriggerProgrammaticLaunchCompletion();
#endif
}

__device__ __forceinline__ int thread_index() { return static_cast<int>(threadIdx.x); }
__device__ __forceinline__ int block_index() { return static_cast<int>(blockIdx.x); }

// The whole block copies or clears an object, in the widest words that its alignment allows. No barrier follows.
template <class T>
using WordOf =
    std::conditional_t<alignof(T) % 16 == 0, uint4, std::conditional_t<alignof(T) % 8 == 0, uint2, unsigned>>;

// `visit(word)` for this thread's words of a T. Unrolled, so that all of its loads are in flight at once.
template <int kThreads, class T, class Visit>
__device__ __forceinline__ void for_own_words(Visit visit) {
  constexpr int kWords = sizeof(T) / sizeof(WordOf<T>);
  const int thread = thread_index();
  __builtin_assume(thread < kThreads);
#pragma unroll
  for (int first = 0; first < kWords; first += kThreads) {
    if (first + thread < kWords) visit(first + thread);
  }
}

template <int kThreads, class T>
__device__ __forceinline__ void block_copy(T& to, const T& from) {
  for_own_words<kThreads, T>(
      [&](int word) { reinterpret_cast<WordOf<T>*>(&to)[word] = reinterpret_cast<const WordOf<T>*>(&from)[word]; });
}

template <int kThreads, class T>
__device__ __forceinline__ void block_clear(T& object) {
  for_own_words<kThreads, T>([&](int word) { reinterpret_cast<WordOf<T>*>(&object)[word] = {}; });
}

// Reduces over each aligned group of kWidth lanes; all of them get the result.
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
