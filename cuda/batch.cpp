#include <tuple>

#include "cuda/engine.h"
#include "cuda/runtime/context.h"
#include "cuda/runtime/shared_launches.h"
#include "cuda/stages.h"

namespace tonemap::cuda {
namespace {

class CudaBatch final : public Batch {
 public:
  CudaBatch() : launches_(std::make_unique<SharedLaunches>()) {}
  CudaBatch(const CudaBatch&) = delete;
  CudaBatch& operator=(const CudaBatch&) = delete;

  ~CudaBatch() override {
    const ContextScope scope(context_);
    launches_.reset();
  }

  void run(std::span<BatchJob> jobs) override {
    const ContextScope scope(context_);
    scope.check();
    queue_.stream = static_cast<cudaStream_t>(jobs.front().job.output.stream);
    try {
      for (auto& [engine, job, settings] : jobs) {
        launches_->start_frame();
        job.shared_launches = launches_.get();
        std::ignore = engine->submit(job, *settings, no_input_owner());
      }
    } catch (...) {
      // The engines count on what they have queued so far. The caller may free the frames once this has thrown.
      launches_->flush(queue_);
      wait(queue_.stream);
      throw;
    }
    launches_->flush(queue_);
  }

 private:
  ContextHandle context_ = current_context();
  Queue queue_ = describe_device();
  std::unique_ptr<SharedLaunches> launches_;
};

}  // namespace

std::unique_ptr<Batch> make_batch() { return std::make_unique<CudaBatch>(); }

}  // namespace tonemap::cuda
