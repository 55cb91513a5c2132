// What the current device can do with this build's kernels.
#include <cuda_runtime.h>

#include "cuda/engine.h"
#include "cuda/runtime/resources.h"
#include "cuda/stages.h"

namespace tonemap::cuda {
namespace {

// Never launched. It is compiled as every other kernel is, so its attributes speak for all.
__global__ void witness() {}

}  // namespace

const char* obstacle() {
  cudaFuncAttributes kernel{};
  const cudaError_t result = cudaFuncGetAttributes(&kernel, witness);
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
  check(cudaFuncGetAttributes(&kernel, witness), "load kernels for this GPU");
  // Only code compiled for Hopper or later has await_earlier_work(), whatever device it runs on.
  queue.overlaps_launches = kernel.ptxVersion >= 90;
  return queue;
}

}  // namespace tonemap::cuda
