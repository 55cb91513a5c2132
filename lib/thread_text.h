// Text that the C interface hands out, and that lasts until the same thread asks for the next.
#pragma once

#include <pthread.h>

#include <cstdlib>
#include <cstring>

namespace tonemap::lib {

// A thread_local variable would not do, because the C library aborts if it has no memory for one at its first use.
class ThreadText {
 public:
  ThreadText() noexcept : has_key_(pthread_key_create(&key_, std::free) == 0) {}

  // Null if there is none.
  const char* get() const { return has_key_ ? static_cast<const char*>(pthread_getspecific(key_)) : nullptr; }

  // Returns the copy that it keeps, or null if there is no memory for one.
  const char* set(const char* text) const {
    if (!has_key_) return nullptr;
    void* old = pthread_getspecific(key_);
    char* copy = strdup(text);
    std::free(pthread_setspecific(key_, copy) == 0 ? old : copy);
    return get();
  }

 private:
  pthread_key_t key_{};
  bool has_key_;
};

}  // namespace tonemap::lib
