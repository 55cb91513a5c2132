// The matrices of half floats that a warp holds for the tensor cores, in the layouts of PTX's mma.m16n8k16. A lane's
// "group" is its index divided by four, and its "member" the remainder. These instructions need Ampere or later.
#pragma once

#include "cuda/block.cuh"
#include "cuda/halves.cuh"

#if __CUDA_ARCH__ >= 800
#define TONEMAP_TENSOR_ASM(...) asm volatile(__VA_ARGS__)
#else
#define TONEMAP_TENSOR_ASM(...)
#endif

namespace tonemap::cuda {

// 16 by 16. Word i holds row group + 8 (i % 2), and columns 2 member + 8 (i / 2) and the next.
using LeftMatrix = Packed<16>;
// 16 by 8. Word i holds column `group`, and rows 2 member + 8 i and the next.
using RightMatrix = std::array<unsigned, 2>;
// 16 by 8. Pair i holds row group + 8 i, and columns 2 member and the next.
using HalfSums = std::array<unsigned, 2>;
// The same, with each pair as two floats.
using FloatSums = std::array<float, 4>;

// NOLINTBEGIN(misc-unused-parameters,misc-const-correctness): they are unused only where there are no such instructions
__device__ __forceinline__ void add_product(HalfSums& sums, const LeftMatrix& a, const RightMatrix& b) {
  TONEMAP_TENSOR_ASM(
      "mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%0,%1}, {%2,%3,%4,%5}, {%6,%7}, {%0,%1};" : "+r"(sums[0]),
      "+r"(sums[1]) : "r"(a.words[0]), "r"(a.words[1]), "r"(a.words[2]), "r"(a.words[3]), "r"(b[0]), "r"(b[1]));
}

__device__ __forceinline__ void add_product(FloatSums& sums, const LeftMatrix& a, const RightMatrix& b) {
  TONEMAP_TENSOR_ASM(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};" : "+f"(
          sums[0]),
      "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3]) : "r"(a.words[0]), "r"(a.words[1]), "r"(a.words[2]), "r"(a.words[3]),
      "r"(b[0]), "r"(b[1]));
}

// Where this lane's address for load_transposed() lies in a square of 16 by 16 halves.
__device__ __forceinline__ int lane_offset_bytes(int row_bytes) {
  const int lane = thread_index() % kWarpSize;
  return (((lane % 8) + (lane / 16 * 8)) * row_bytes) + (lane / 8 % 2 * 16);
}

// Loads a square from shared memory as two right matrices, whose columns are its upper and its lower eight rows.
__device__ __forceinline__ std::array<RightMatrix, 2> load_transposed(const void* lane_address) {
  std::array<RightMatrix, 2> halves{};
  TONEMAP_TENSOR_ASM(
      "ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];" : "=r"(halves[0][0]), "=r"(halves[0][1]),
      "=r"(halves[1][0]),
      "=r"(halves[1][1]) : "r"(static_cast<unsigned>(__cvta_generic_to_shared(lane_address))) : "memory");
  return halves;
}

// A barrier for so many threads, which may reach it in different branches.
__device__ __forceinline__ void meet(int threads) {
  TONEMAP_TENSOR_ASM("barrier.sync 1, %0;" ::"r"(threads) : "memory");
}
// NOLINTEND(misc-unused-parameters,misc-const-correctness)

}  // namespace tonemap::cuda

#undef TONEMAP_TENSOR_ASM
