#include "mapper/process/forks.h"

#include <pthread.h>

#include <atomic>
#include <new>
#include <set>

namespace tonemap {
namespace {

struct Forks {
  // It is never destroyed, because other threads may still use mappers while the process exits.
  static Forks& get() {
    static Forks& forks = *new Forks;
    return forks;
  }

  Forks() {
    const auto in_child = [] {
      ++get().count;
      unlock_all();
    };
    if (pthread_atfork(lock_all, unlock_all, in_child) != 0) throw std::bad_alloc();
  }

  static void lock_all() {
    get().registry_mutex.lock();
    for (std::mutex* mutex : get().mutexes) mutex->lock();
  }

  static void unlock_all() {
    for (std::mutex* mutex : get().mutexes) mutex->unlock();
    get().registry_mutex.unlock();
  }

  std::atomic<unsigned> count = 0;
  std::mutex registry_mutex;
  std::set<std::mutex*> mutexes;
};

}  // namespace

unsigned fork_count() { return Forks::get().count; }

ForkSafeMutex::ForkSafeMutex() {
  const std::scoped_lock lock(Forks::get().registry_mutex);
  Forks::get().mutexes.insert(this);
}

ForkSafeMutex::~ForkSafeMutex() {
  const std::scoped_lock lock(Forks::get().registry_mutex);
  Forks::get().mutexes.erase(this);
}

}  // namespace tonemap
