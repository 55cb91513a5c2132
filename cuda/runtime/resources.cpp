#include "cuda/runtime/resources.h"

#include <chrono>
#include <stdexcept>
#include <string>

namespace tonemap::cuda {
namespace {

// Waking a sleeping thread costs about as long as a frame takes. This covers a 4K frame on a large GPU.
constexpr std::chrono::microseconds kLongestSpin{200};

void check_allocation(cudaError_t result, std::size_t bytes, const char* kind) {
  if (result == cudaSuccess) return;
  check(result, ("allocate " + std::to_string(bytes) + " bytes of " + kind + " memory").c_str());
}

}  // namespace

void check(cudaError_t result, const char* action) {
  if (result == cudaSuccess) return;
  static_cast<void>(cudaGetLastError());  // clears the error, so that the next call on this thread does not report it
  throw std::runtime_error(std::string("CUDA could not ") + action + ": " + cudaGetErrorString(result));
}

void* allocate_device_bytes(std::size_t bytes) {
  void* memory = nullptr;
  check_allocation(cudaMalloc(&memory, bytes), bytes, "device");
  return memory;
}

void* allocate_pinned_bytes(std::size_t bytes) {
  void* memory = nullptr;
  check_allocation(cudaHostAlloc(&memory, bytes, cudaHostAllocPortable | cudaHostAllocMapped), bytes, "pinned host");
  return memory;
}

Stream make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
  return Stream(stream);
}

Event make_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming | cudaEventBlockingSync), "create an event");
  return Event(event);
}

void record(const Event& event, cudaStream_t stream) { check(cudaEventRecord(event.get(), stream), "record an event"); }

bool is_done(const Event& event) {
  const cudaError_t result = cudaEventQuery(event.get());
  if (result == cudaErrorNotReady) return false;
  check(result, "finish a frame");
  return true;
}

void wait(const Event& event) {
  const auto deadline = std::chrono::steady_clock::now() + kLongestSpin;
  while (std::chrono::steady_clock::now() < deadline) {
    if (is_done(event)) return;
  }
  check(cudaEventSynchronize(event.get()), "finish a frame");
}

void wait(cudaStream_t stream) { check(cudaStreamSynchronize(stream), "finish a frame"); }

void order_after(cudaStream_t stream, const Event& event) {
  check(cudaStreamWaitEvent(stream, event.get(), 0), "order one stream after another");
}

}  // namespace tonemap::cuda
