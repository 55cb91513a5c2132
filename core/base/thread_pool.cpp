#include "core/base/thread_pool.h"

#include <sched.h>

#include <algorithm>

namespace tonemap {
namespace {

int usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace

ThreadPool::ThreadPool(int workers, int automatic_limit) {
  const int count = workers > 0 ? workers : std::min(usable_cores(), automatic_limit);
  for (int worker = 1; worker < count; ++worker) {
    threads_.push_back(start_thread([this, worker](const std::stop_token& stop) { serve(stop, worker); }));
  }
}

void ThreadPool::run_tasks(int tasks, const void* body, Call call) {
  const bool shares = uses_helpers_ && tasks > 1;
  {
    const std::scoped_lock lock(mutex_);
    body_ = body;
    call_ = call;
    tasks_ = tasks;
    next_task_ = 0;
    open_ = shares;
    ++batch_;
  }
  if (shares) started_.notify_all();
  take_tasks(0);
  // Workers that have not woken by now are kept out of this job, so a busy machine cannot delay the frame.
  std::unique_lock lock(mutex_);
  open_ = false;
  finished_.wait(lock, [this] { return helpers_ == 0; });
}

void ThreadPool::take_tasks(int worker) {
  for (int task = next_task_++; task < tasks_; task = next_task_++) call_(body_, task, worker);
}

void ThreadPool::serve(const std::stop_token& stop, int worker) {
  std::uint64_t served = 0;
  std::unique_lock lock(mutex_);
  while (started_.wait(lock, stop, [&] { return open_ && batch_ != served; })) {
    served = batch_;
    ++helpers_;
    lock.unlock();
    take_tasks(worker);
    lock.lock();
    if (--helpers_ == 0) finished_.notify_one();
  }
}

}  // namespace tonemap
