// What a mapper needs to stay usable in a forked child, such as a data loader's worker.
#pragma once

#include <mutex>

namespace tonemap {

// How many forks lie between this process and the one that first used this file.
unsigned fork_count();

// A mutex that fork() waits for. A child would otherwise inherit it locked, by a thread that the child does not have.
class ForkSafeMutex : public std::mutex {
 public:
  ForkSafeMutex();
  ForkSafeMutex(const ForkSafeMutex&) = delete;
  ForkSafeMutex& operator=(const ForkSafeMutex&) = delete;
  ~ForkSafeMutex();
};

}  // namespace tonemap
