// Kernel launches with programmatic dependent launch, which lets a kernel start while the previous one is finishing.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <tuple>
#include <type_traits>

#include "cuda/runtime/resources.h"
#include "cuda/runtime/shared_launches.h"
#include "cuda/runtime/trace.h"
#include "cuda/stages.h"

// __grid_constant__ lets a kernel take the address of a parameter without copying it. It needs Volta or later.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#define TONEMAP_GRID_CONSTANT
#else
#define TONEMAP_GRID_CONSTANT __grid_constant__
#endif

namespace tonemap::cuda {

// `name` is a string literal, which the NVTX range and any error message show. A kernel with dynamic shared memory must
// have no static one.
template <class... Params>
void launch_now(const Queue& queue, const char* name, void (*kernel)(Params...), const LaunchShape& shape,
                const std::type_identity_t<Params>&... args) {
  // The limit is the same in every call, so that engines on other threads cannot lower it.
  if (shape.shared_bytes > 0) {
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, queue.block_shared_bytes),
          "raise a kernel's shared memory");
  }
  cudaLaunchAttribute overlap{};
  overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  overlap.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{
      shape.blocks, dim3(shape.threads), shape.shared_bytes, queue.stream, &overlap, queue.overlaps_launches ? 1U : 0U};
  const NvtxRange range(name);
  std::array<void*, sizeof...(Params)> addresses{static_cast<void*>(const_cast<Params*>(&args))...};
  const cudaError_t result = cudaLaunchKernelExC(&config, reinterpret_cast<const void*>(kernel), addresses.data());
  if (result != cudaSuccess) check(result, (std::string("launch the kernel ") + name).c_str());
}

template <class... Params>
void replay_one_by_one(const Queue& queue, std::span<HeldLaunch* const> group) {
  for (const HeldLaunch* held : group) {
    std::apply([&](auto kernel, const auto&... args) { launch_now(queue, held->name, kernel, held->shape, args...); },
               held->parameters<std::tuple<void (*)(Params...), Params...>>());
  }
}

// Launches a kernel that the frames of a batch cannot share, and adds its name to the frame's path.
template <class... Params, class... Args>
void launch(const Queue& queue, const char* name, void (*kernel)(Params...), dim3 blocks, int threads,
            const Args&... args) {
  if (queue.shared != nullptr) {
    queue.shared->hold(replay_one_by_one<Params...>, {}, name, {blocks, threads},
                       std::tuple<void (*)(Params...), Params...>(kernel, args...));
  } else {
    launch_now(queue, name, kernel, {blocks, threads}, args...);
  }
  if (queue.path != nullptr) queue.path->add_stage(name);
}

// A kernel that the frames of a batch can share is a Work: a struct of one frame's parameters, with
// - kThreads, and kBlocks for each multiprocessor or 0, which are its launch bounds;
// - a device operator() that does the work of a block, and does not use blockIdx.z;
// - optionally share(queue, frames, shape), which fits the frames and their shape to a part of the device each.
template <class Work>
// NOLINTNEXTLINE(performance-unnecessary-value-param): a kernel takes its parameters by value
__global__ __launch_bounds__(Work::kThreads, Work::kBlocks) void one_frame(const TONEMAP_GRID_CONSTANT Work work) {
  work();
}

// The frames go by value, as constant memory is much quicker to read than global memory, and needs no upload.
#if CUDART_VERSION >= 12010 && defined(__CUDA_ARCH_LIST__)
inline constexpr std::size_t kKernelParameterBytes = std::min({__CUDA_ARCH_LIST__}) >= 700 ? 32764 : 4096;
#else
inline constexpr std::size_t kKernelParameterBytes = 4096;
#endif

template <class Work>
union FrameWorks {
  static constexpr std::size_t kMost = std::min<std::size_t>(kKernelParameterBytes / sizeof(Work), 32);

  FrameWorks() {}      // NOLINT(*-equals-default): only the frames that are launched are filled in
  Work frames[kMost];  // NOLINT(*-avoid-c-arrays)
};

template <class Work>
__global__ __launch_bounds__(Work::kThreads,
                             Work::kBlocks) void many_frames(const TONEMAP_GRID_CONSTANT FrameWorks<Work> works) {
  works.frames[blockIdx.z]();
}

template <class Work>
void replay_together(const Queue& queue, std::span<HeldLaunch* const> group) {
  for (int launches = ceil_div(static_cast<int>(group.size()), FrameWorks<Work>::kMost); launches > 0; --launches) {
    const auto part = group.first(group.size() / launches);
    group = group.subspan(part.size());
    const HeldLaunch& lead = *part.front();
    if (part.size() == 1) {
      launch_now(queue, lead.name, one_frame<Work>, lead.shape, lead.parameters<Work>());
      continue;
    }
    FrameWorks<Work> works;
    for (std::size_t index = 0; index < part.size(); ++index) {
      new (&works.frames[index]) Work(part[index]->parameters<Work>());
    }
    LaunchShape shape = lead.shape;
    if constexpr (requires { &Work::share; }) Work::share(queue, std::span(&works.frames[0], part.size()), shape);
    shape.blocks.z = part.size();
    launch_now(queue, lead.name, many_frames<Work>, shape, works);
  }
}

// Like launch(), for a Work. Frames share a launch if their `kind` is equal.
template <class Work>
void launch_work(const Queue& queue, const char* name, const Work& work, const LaunchShape& shape,
                 const LaunchKind& kind) {
  if (queue.shared != nullptr) {
    queue.shared->hold(replay_together<Work>, kind, name, shape, work);
  } else {
    launch_now(queue, name, one_frame<Work>, shape, work);
  }
  if (queue.path != nullptr) queue.path->add_stage(name);
}

// Frames with the same number of blocks share this launch.
template <class Work>
void launch_work(const Queue& queue, const char* name, const Work& work, dim3 blocks) {
  launch_work(queue, name, work, {blocks, Work::kThreads}, {static_cast<int>(blocks.x), static_cast<int>(blocks.y)});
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
