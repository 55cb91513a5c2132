#include "cuda/runtime/resources.h"

#include <algorithm>
#include <chrono>
#include <string>
#include <thread>

#include "core/engine.h"

namespace tonemap::cuda {
namespace {

// A wait spins this long, which covers a 4K frame and its copies, so that such a frame pays nothing for waking up.
constexpr std::chrono::microseconds kLongestSpin{1000};
// After that, each sleep is this fraction of the time waited so far, which bounds the latency that sleeping adds.
constexpr int kSleepDivisor = 16;
constexpr std::chrono::steady_clock::duration kLongestSleep = std::chrono::milliseconds(1);

void check_allocation(cudaError_t result, std::size_t bytes, const char* kind) {
  if (result == cudaSuccess) return;
  check(result, ("allocate " + std::to_string(bytes) + " bytes of " + kind + " memory").c_str());
}

}  // namespace

void check(cudaError_t result, const char* action) {
  if (result == cudaSuccess) return;
  static_cast<void>(cudaGetLastError());  // clears the error, so that the next call on this thread does not report it
  throw DeviceError(std::string("CUDA could not ") + action + ": " + cudaGetErrorString(result));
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

bool is_capturing(cudaStream_t stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  const cudaError_t result = cudaStreamIsCapturing(stream, &status);
  // The legacy default stream answers so while a stream that synchronises with it is being captured.
  if (result == cudaErrorStreamCaptureImplicit) return cudaGetLastError() == result;
  check(result, "look at a stream");
  return status != cudaStreamCaptureStatusNone;
}

Event make_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "create an event");
  return Event(event);
}

void record(const Event& event, cudaStream_t stream) { check(cudaEventRecord(event.get(), stream), "record an event"); }

bool is_done(const Event& event) {
  const cudaError_t result = cudaEventQuery(event.get());
  if (result == cudaErrorNotReady) return false;
  check(result, "finish a frame");
  return true;
}

// An event with cudaEventBlockingSync would sleep by itself, but recording one costs the stream 3 microseconds.
void wait(const Event& event) {
  const auto start = std::chrono::steady_clock::now();
  while (!is_done(event)) {
    const auto waited = std::chrono::steady_clock::now() - start;
    if (waited > kLongestSpin) std::this_thread::sleep_for(std::min(waited / kSleepDivisor, kLongestSleep));
  }
}

void wait(cudaStream_t stream) { check(cudaStreamSynchronize(stream), "finish a frame"); }

void order_after(cudaStream_t stream, const Event& event) {
  check(cudaStreamWaitEvent(stream, event.get(), 0), "order one stream after another");
}

}  // namespace tonemap::cuda
