// The linker sends the project's CUDA calls here. tests/meson.build takes their names from the WRAP lines.
#include <cuda_runtime_api.h>

#include <atomic>

#include "tests/support/faults.h"

namespace test {
namespace {

std::atomic<int> handles = 0;
std::atomic<std::int64_t> requested_bytes = 0;

cudaError_t call(const auto& real) { return Faults::strikes(Calls::kCuda) ? cudaErrorUnknown : real(); }

// Only a query that finds the event done counts, as the number of the others depends on timing.
cudaError_t poll(const auto& real) {
  const cudaError_t result = real();
  return result == cudaErrorNotReady ? result : call([&] { return result; });
}

cudaError_t create(const auto& real) {
  if (Faults::strikes(Calls::kDeviceAllocations)) return cudaErrorMemoryAllocation;
  const cudaError_t result = call(real);
  if (result == cudaSuccess) ++handles;
  return result;
}

cudaError_t destroy(const auto& real) {
  --handles;
  return real();
}

// A GPU that is no part of its host's chip answers 0 to cudaDevAttrIntegrated.
cudaDeviceAttr disguised(cudaDeviceAttr attribute) {
  return hides_memory_pools && attribute == cudaDevAttrMemoryPoolsSupported ? cudaDevAttrIntegrated : attribute;
}

}  // namespace

int live_cuda_handles() { return handles; }
std::int64_t device_bytes_requested() { return requested_bytes; }

// NOLINTBEGIN(*-reserved-identifier,*-identifier-naming,*-macro-parentheses)
#define WRAP(kind, name, parameters, arguments)           \
  extern "C" cudaError_t __real_##name parameters;        \
  extern "C" cudaError_t __wrap_##name parameters {       \
    return kind([&] { return __real_##name arguments; }); \
  }

// clang-format off
WRAP(create, cudaMalloc, (void** out, size_t bytes), (out, (requested_bytes += static_cast<std::int64_t>(bytes), bytes)))
WRAP(create, cudaHostAlloc, (void** out, size_t bytes, unsigned flags), (out, bytes, flags))
WRAP(create, cudaStreamCreateWithFlags, (cudaStream_t* out, unsigned flags), (out, flags))
WRAP(create, cudaEventCreateWithFlags, (cudaEvent_t* out, unsigned flags), (out, flags))
WRAP(destroy, cudaFree, (void* memory), (memory))
WRAP(destroy, cudaFreeHost, (void* memory), (memory))
WRAP(destroy, cudaStreamDestroy, (cudaStream_t stream), (stream))
WRAP(destroy, cudaEventDestroy, (cudaEvent_t event), (event))
WRAP(call, cudaGetDevice, (int* out), (out))
WRAP(call, cudaDeviceGetAttribute, (int* out, cudaDeviceAttr attribute, int device), (out, disguised(attribute), device))
WRAP(call, cudaDeviceSynchronize, (), ())
WRAP(call, cudaFuncGetAttributes, (cudaFuncAttributes* out, const void* kernel), (out, kernel))
WRAP(call, cudaPointerGetAttributes, (cudaPointerAttributes* out, const void* memory), (out, memory))
WRAP(call, cudaLaunchKernelExC, (const cudaLaunchConfig_t* config, const void* kernel, void** args), (config, kernel, args))
WRAP(call, cudaMemsetAsync, (void* to, int value, size_t bytes, cudaStream_t stream), (to, value, bytes, stream))
WRAP(call, cudaMemcpyAsync, (void* to, const void* from, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream),
     (to, from, bytes, kind, stream))
WRAP(call, cudaMemcpy2DAsync, (void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                               size_t height, cudaMemcpyKind kind, cudaStream_t stream),
     (to, to_pitch, from, from_pitch, width, height, kind, stream))
WRAP(call, cudaEventRecord, (cudaEvent_t event, cudaStream_t stream), (event, stream))
WRAP(call, cudaStreamGetId, (cudaStream_t stream, unsigned long long* id), (stream, id))
WRAP(poll, cudaEventQuery, (cudaEvent_t event), (event))
WRAP(call, cudaStreamSynchronize, (cudaStream_t stream), (stream))
WRAP(call, cudaStreamWaitEvent, (cudaStream_t stream, cudaEvent_t event, unsigned flags), (stream, event, flags))
// clang-format on
// NOLINTEND(*-reserved-identifier,*-identifier-naming,*-macro-parentheses)

}  // namespace test
