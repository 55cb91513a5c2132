#include <exception>
#include <mutex>
#include <utility>

#include "core/base/thread_pool.h"
#include "cpu/engine.h"

namespace tonemap::cpu {
namespace {

class CpuBatch final : public Batch {
 public:
  explicit CpuBatch(int threads) : pool_(threads, kMostAutomaticThreads) {}

  void run(std::span<BatchJob> jobs) override {
    // A few large frames still need their engines' own threads to fill the processor.
    const bool has_enough_frames = std::ssize(jobs) >= pool_.workers();
    std::mutex mutex;
    std::exception_ptr failure;
    pool_.run(static_cast<int>(jobs.size()), [&](int index, int /*worker*/) {
      auto& [engine, job, settings] = jobs[index];
      job.keeps_to_one_thread = has_enough_frames;
      try {
        engine->process(job, *settings);
      } catch (...) {
        const std::scoped_lock lock(mutex);
        failure = std::current_exception();
      }
    });
    if (failure) std::rethrow_exception(failure);
  }

 private:
  ThreadPool pool_;
};

}  // namespace

std::unique_ptr<Batch> make_batch(int threads) { return std::make_unique<CpuBatch>(threads); }

}  // namespace tonemap::cpu
