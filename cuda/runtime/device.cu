// What the current device can do with this build's kernels.
#include <cuda_runtime.h>

#include "cuda/engine.h"
#include "cuda/runtime/resources.h"
#include "cuda/stages.h"

namespace tonemap::cuda {
namespace {

// This kernel is never launched. It is compiled like all the others, so its attributes show what the build supports.
__global__ void capability_probe_kernel() {}

}  // namespace

const char* why_unusable() {
  cudaFuncAttributes kernel{};
  const cudaError_t result = cudaFuncGetAttributes(&kernel, capability_probe_kernel);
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
  check(cudaFuncGetAttributes(&kernel, capability_probe_kernel), "load kernels for this GPU");
  // wait_for_previous_kernel() is empty in code that was compiled for a GPU older than Hopper, even when it runs on a
  // newer one.
  queue.overlaps_launches = kernel.ptxVersion >= 90;
  queue.has_quick_halves = kernel.ptxVersion >= 80;
  check(cudaDeviceGetAttribute(&queue.block_shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device),
        "describe the device");
  return queue;
}

}  // namespace tonemap::cuda
