#include "cuda/runtime/input_keeper.h"

#include <utility>

#include "core/base/thread_pool.h"

namespace tonemap::cuda {

InputKeeper::InputKeeper(ContextHandle context)
    : context_(context), thread_(start_thread([this](const std::stop_token& stop) { release_as_done(stop); })) {}

const Event& InputKeeper::keep_until_done(InputOwner& owner, cudaStream_t stream) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return kept_ - released_ < kSlots; });
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  Slot& slot = slots_.at(kept_ % kSlots);
  record(slot.done, stream);
  slot.input = std::move(owner);
  ++kept_;
  changed_.notify_all();
  return slot.done;
}

void InputKeeper::drain() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return kept_ == released_; });
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

// After a request to stop, it goes on until every input has been released.
void InputKeeper::release_as_done(const std::stop_token& stop) {
  const ContextScope current(context_);
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return released_ < kept_; })) {
    Slot& slot = slots_.at(released_ % kSlots);
    lock.unlock();
    std::exception_ptr failure;
    try {
      current.check();
      wait(slot.done);
    } catch (...) {
      failure = std::current_exception();
    }
    slot.input.reset();
    lock.lock();
    if (failure) failure_ = failure;
    ++released_;
    changed_.notify_all();
  }
}

}  // namespace tonemap::cuda
