// Kernel launches with programmatic dependent launch, which lets a kernel start while the previous one is finishing.
#pragma once

#include <cuda_runtime.h>

#include <string>

#include "cuda/runtime/resources.h"
#include "cuda/runtime/trace.h"
#include "cuda/stages.h"

// __grid_constant__ lets a kernel take the address of a parameter without copying it. It needs Volta or later.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#define TONEMAP_GRID_CONSTANT
#else
#define TONEMAP_GRID_CONSTANT __grid_constant__
#endif

namespace tonemap::cuda {

// `name` is a string literal, which the frame's path, the NVTX range and any error message show. A kernel with
// dynamic shared memory must have no static one.
template <class... Params, class... Args>
void launch_with_shared(const Queue& queue, const char* name, void (*kernel)(Params...), dim3 blocks, int threads,
                        std::size_t shared_bytes, const Args&... args) {
  // The limit is the same in every call, so that engines on other threads cannot lower it.
  if (shared_bytes > 0) {
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, queue.block_shared_bytes),
          "raise a kernel's shared memory");
  }
  cudaLaunchAttribute overlap{};
  overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  overlap.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{blocks,       dim3(threads), shared_bytes,
                                  queue.stream, &overlap,      queue.overlaps_launches ? 1U : 0U};
  const NvtxRange range(name);
  const cudaError_t result = cudaLaunchKernelEx(&config, kernel, args...);
  if (result != cudaSuccess) check(result, (std::string("launch the kernel ") + name).c_str());
  if (queue.path != nullptr) queue.path->add_stage(name);
}

template <class... Params, class... Args>
void launch(const Queue& queue, const char* name, void (*kernel)(Params...), dim3 blocks, int threads,
            const Args&... args) {
  launch_with_shared(queue, name, kernel, blocks, threads, 0, args...);
}

// Prefetches a kernel's parameters into the constant cache. They are new at each launch, so every line misses, and here
// the warps take those misses in parallel.
template <class Params>
__device__ __forceinline__ void prefetch_parameters(const Params& params) {
  constexpr unsigned kLineBytes = 64;
  const unsigned warps = blockDim.x / warpSize;
#pragma unroll 1
  for (unsigned byte = threadIdx.x / warpSize * kLineBytes; byte < sizeof(Params); byte += warps * kLineBytes) {
    // The comparison forces the load. The fence is harmless, and almost never runs.
    if (reinterpret_cast<const unsigned*>(&params)[byte / 4] == 0x7FBADBADU) __threadfence_block();
  }
}

// Every thread of every kernel calls this once, so a kernel cannot finish before the one ahead of it in the stream.
// Before the call, that kernel may still be running, so nothing that it writes may be read; older kernels are done.
// After the call, all earlier work is complete and visible, and the next kernel may start.
__device__ __forceinline__ void wait_for_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
  cudaTriggerProgrammaticLaunchCompletion();
#endif
}

}  // namespace tonemap::cuda
