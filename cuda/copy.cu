// Moves codes from one layout or range to another, with no tone mapping.
#include "cuda/engine.h"
#include "cuda/launch.cuh"

namespace tonemap::cuda {
namespace {

constexpr int kThreads = 256;

// What the source lacks can only be alpha, which is then opaque.
__global__ void copy(const __grid_constant__ Picture source, const __grid_constant__ Picture target) {
  await_earlier_work();
  const int x = (block_index() * kThreads) + thread_index();
  const auto y = static_cast<int>(blockIdx.y);
#pragma unroll
  for (int index = 0; index < 4; ++index) {
    const Component& from = source.components[index];
    const Component& to = target.components[index];
    if (x < to.width && y < to.height) write_value(to, x, y, from.plane == nullptr ? 1 : read_value(from, x, y));
  }
}

}  // namespace

void launch_copy(const Queue& queue, const FieldPlan& field) {
  launch(queue, "copy a frame", copy, dim3(ceil_div(field.target.width(), kThreads), field.target.height()), kThreads,
         field.source, field.target);
}

const char* obstacle() {
  cudaFuncAttributes kernel{};
  const cudaError_t result = cudaFuncGetAttributes(&kernel, copy);
  const bool old_driver = result == cudaErrorInsufficientDriver || result == cudaErrorUnsupportedPtxVersion;
  const bool no_code = result == cudaErrorNoKernelImageForDevice || result == cudaErrorInvalidDeviceFunction;
  if (!old_driver && !no_code) {
    check(result, "load kernels for this GPU");
    return nullptr;
  }
  static_cast<void>(cudaGetLastError());
  return old_driver ? "the NVIDIA driver is older than this build's CUDA toolkit"
                    : "this build has no code for the GPU";
}

Queue describe_device() {
  int device = 0;
  check(cudaGetDevice(&device), "find the current device");
  Queue queue{};
  check(cudaDeviceGetAttribute(&queue.multiprocessors, cudaDevAttrMultiProcessorCount, device), "describe the device");
  cudaFuncAttributes kernel{};
  check(cudaFuncGetAttributes(&kernel, copy), "load kernels for this GPU");
  // Only code compiled for Hopper or later has await_earlier_work(), whatever device it runs on.
  queue.overlaps_launches = kernel.ptxVersion >= 90;
  return queue;
}

}  // namespace tonemap::cuda
