// A plane whose rows can be moved by whole vectors, eight pixels to a thread.
#pragma once

#include <cstdint>

#include "core/format/picture.h"
#include "cuda/block.cuh"
#include "cuda/lanes.cuh"

namespace tonemap::cuda {

inline constexpr int kVectorPixels = 8;

// Whether a component's rows suit 16-byte loads with 32-bit offsets. An absent component passes.
inline bool has_aligned_rows(const Component& component) {
  constexpr unsigned kVectorBytes = 16;
  return (reinterpret_cast<std::uintptr_t>(component.plane) | component.stride_bytes) % kVectorBytes == 0 &&
         component.stride_bytes >= 0 && component.stride_bytes * component.height <= INT32_MAX;
}

// A plane that is addressed with 32-bit offsets, which takes only two instructions.
struct AlignedPlane {
  TONEMAP_SHARED explicit AlignedPlane(const Component& component)
      : first(component.plane), stride_bytes(static_cast<unsigned>(component.stride_bytes)) {}

  template <class T>
  __device__ __forceinline__ T* at(unsigned x_bytes, unsigned y) const {
    return reinterpret_cast<T*>(first + ((y * stride_bytes) + x_bytes));
  }

  // With kLast, the load uses the streaming cache hint, so that pixels do not evict tables and code.
  template <class T, bool kLast = false>
  __device__ __forceinline__ T load(unsigned x_bytes, unsigned y) const {
    if constexpr (kLast) {
      std::array<WordOf<T>, sizeof(T) / sizeof(WordOf<T>)> words;
#pragma unroll
      for (std::size_t word = 0; word < words.size(); ++word) {
        words[word] = __ldcs(at<const WordOf<T>>(x_bytes, y) + word);
      }
      return std::bit_cast<T>(words);
    } else {
      return *at<const T>(x_bytes, y);
    }
  }

  // Prefetches a line into the L2 cache.
  __device__ __forceinline__ void prefetch(unsigned x_bytes, unsigned y) const {
    prefetch_to_l2(at<const char>(x_bytes, y));
  }

  // Stores with the streaming cache hint, so that output pixels do not evict tables and code.
  template <class T>
  __device__ __forceinline__ void store(unsigned x_bytes, unsigned y, const T& packed) const {
#ifdef __NVCC__
    const auto words = std::bit_cast<std::array<WordOf<T>, sizeof(T) / sizeof(WordOf<T>)>>(packed);
#pragma unroll
    for (std::size_t word = 0; word < words.size(); ++word) __stcs(at<WordOf<T>>(x_bytes, y) + word, words[word]);
#else  // Clang, which lints this, has no __stcs()
    *at<T>(x_bytes, y) = packed;
#endif
  }

  std::uint8_t* first;
  unsigned stride_bytes;
};

}  // namespace tonemap::cuda
