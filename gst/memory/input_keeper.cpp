#include "gst/memory/input_keeper.h"

#include <utility>

namespace tonemap::gst {

InputKeeper::InputKeeper(const CudaContext& context)
    : context_(context), thread_([this](const std::stop_token& stop) { release_as_done(stop); }) {}

void InputKeeper::keep_until_done(GstBuffer* input, cudaStream_t stream) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return kept_ - released_ < kSlots; });
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  Slot& slot = slots_.at(kept_ % kSlots);
  cuda::record(slot.done, stream);
  slot.input.reset(gst_buffer_ref(input));
  ++kept_;
  changed_.notify_all();
}

void InputKeeper::drain() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return kept_ == released_; });
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

// After a request to stop, it goes on until no buffer is left.
void InputKeeper::release_as_done(const std::stop_token& stop) {
  const CurrentContext current(context_);
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return released_ < kept_; })) {
    Slot& slot = slots_.at(released_ % kSlots);
    lock.unlock();
    std::exception_ptr failure;
    try {
      current.check();
      cuda::wait(slot.done);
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

}  // namespace tonemap::gst
