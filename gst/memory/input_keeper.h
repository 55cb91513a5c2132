// Holds input buffers until the device has read them.
#pragma once

#include <array>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <mutex>
#include <thread>

#include "cuda/runtime/resources.h"
#include "gst/handles.h"
#include "gst/memory/cuda_interop.h"

namespace tonemap::gst {

// It has a thread of its own, because upstream may have no buffer for the next frame until this one is back.
class InputKeeper {
 public:
  explicit InputKeeper(const CudaContext& context);

  // Blocks while every slot is taken. Throws if an earlier frame failed on the device.
  void keep_until_done(GstBuffer* input, cudaStream_t stream);

  // Marks the end of the latest frame.
  const cuda::Event& latest_done() const { return slots_.at((kept_ - 1) % kSlots).done; }

  void drain();

 private:
  static constexpr std::size_t kSlots = 4;

  struct Slot {
    cuda::Event done = cuda::make_event();
    Buffer input;
  };

  void release_as_done(const std::stop_token& stop);

  const CudaContext& context_;
  std::array<Slot, kSlots> slots_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::size_t kept_ = 0;
  std::size_t released_ = 0;
  std::exception_ptr failure_;
  std::jthread thread_;  // last, so that it ends first
};

}  // namespace tonemap::gst
