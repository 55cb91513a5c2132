// Threads that stay alive between frames.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <new>
#include <system_error>
#include <thread>
#include <vector>

namespace tonemap {

// Throws std::bad_alloc if the system has no room for another thread.
std::jthread start_thread(auto body) try { return std::jthread(std::move(body)); } catch (const std::system_error&) {
  throw std::bad_alloc();
}

class ThreadPool {
 public:
  // `workers` counts the calling thread. 0 takes one per core that this process may use, up to `automatic_limit`.
  ThreadPool(int workers, int automatic_limit);

  int workers() const { return static_cast<int>(threads_.size()) + 1; }

  // While this is off, the calling thread does all tasks.
  void use_helpers(bool uses_helpers) { uses_helpers_ = uses_helpers; }

  // Calls `body(task, worker)` for every task and returns when all are done. The body must not throw.
  template <class Body>
  void run(int tasks, const Body& body) {
    run_tasks(tasks, &body,
              [](const void* erased, int task, int worker) { (*static_cast<const Body*>(erased))(task, worker); });
  }

 private:
  using Call = void (*)(const void* body, int task, int worker);

  void run_tasks(int tasks, const void* body, Call call);
  void take_tasks(int worker);
  void serve(const std::stop_token& stop, int worker);

  std::mutex mutex_;
  std::condition_variable_any started_;
  std::condition_variable finished_;
  std::uint64_t batch_ = 0;
  bool uses_helpers_ = true;
  bool open_ = false;
  int helpers_ = 0;
  const void* body_ = nullptr;
  Call call_ = nullptr;
  int tasks_ = 0;
  std::atomic<int> next_task_ = 0;
  std::vector<std::jthread> threads_;  // last, so that they are joined first
};

}  // namespace tonemap
