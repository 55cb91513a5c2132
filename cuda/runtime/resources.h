// Checked CUDA calls and owned CUDA handles. The right context must be current when one is made and when it dies.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <memory>

namespace tonemap::cuda {

// Throws DeviceError, naming `action` and CUDA's reason.
void check(cudaError_t result, const char* action);

// A deleter that ignores errors. A release cannot be retried, and fails only after an error that was already reported.
template <auto kRelease>
struct Release {
  void operator()(auto* handle) const {
    if (kRelease(handle) != cudaSuccess) static_cast<void>(cudaGetLastError());
  }
};

template <class T>
using DeviceMemory = std::unique_ptr<T, Release<cudaFree>>;
template <class T>
using PinnedMemory = std::unique_ptr<T, Release<cudaFreeHost>>;
using Stream = std::unique_ptr<CUstream_st, Release<cudaStreamDestroy>>;
using Event = std::unique_ptr<CUevent_st, Release<cudaEventDestroy>>;

void* allocate_device_bytes(std::size_t bytes);
void* allocate_pinned_bytes(std::size_t bytes);

template <class T>
DeviceMemory<T> allocate_device(std::size_t count = 1) {
  return DeviceMemory<T>(static_cast<T*>(allocate_device_bytes(count * sizeof(T))));
}

// Allocates pinned host memory that kernels can address directly.
template <class T>
PinnedMemory<T> allocate_pinned(std::size_t count = 1) {
  return PinnedMemory<T>(static_cast<T*>(allocate_pinned_bytes(count * sizeof(T))));
}

// Creates a non-blocking stream, which does not synchronise with the default stream.
Stream make_stream();

// Whether work on this stream would go into a CUDA graph, or would break the capture of one.
bool is_capturing(cudaStream_t stream);

Event make_event();
void record(const Event& event, cudaStream_t stream);
bool is_done(const Event& event);
// Spins for a short time, and then sleeps between polls, so a long wait leaves the core free.
void wait(const Event& event);
// This may spin, so it is only for short work outside the frame loop.
void wait(cudaStream_t stream);
void order_after(cudaStream_t stream, const Event& event);

}  // namespace tonemap::cuda
