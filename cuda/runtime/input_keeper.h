// Holds the owners of input frames until the device has read them.
#pragma once

#include <array>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <mutex>
#include <thread>

#include "core/engine.h"
#include "cuda/runtime/context.h"
#include "cuda/runtime/resources.h"

namespace tonemap::cuda {

// It releases them on a thread of its own, because a caller's pool may have no memory for the next frame until then.
class InputKeeper {
 public:
  explicit InputKeeper(ContextHandle context);

  // Keeps `owner` until the work that is now on `stream` is done, and returns the event that marks that. It blocks
  // while every slot is taken. If it throws, as it does after an earlier frame failed on the device, it leaves `owner`
  // alone.
  const Event& keep_until_done(InputOwner& owner, cudaStream_t stream);

  // Waits until every input has been released.
  void drain();

 private:
  static constexpr std::size_t kSlots = 4;

  struct Slot {
    Event done = make_event();
    InputOwner input = no_input_owner();
  };

  void release_as_done(const std::stop_token& stop);

  ContextHandle context_;
  std::array<Slot, kSlots> slots_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::size_t kept_ = 0;
  std::size_t released_ = 0;
  std::exception_ptr failure_;
  std::jthread thread_;  // last, so that it ends first
};

}  // namespace tonemap::cuda
