#include "lib/engine_holder.h"

#include <pthread.h>

#include <atomic>
#include <new>
#include <tuple>
#include <utility>

#include "cpu/engine.h"

namespace tonemap::lib {
namespace {

// How many forks lie between this process and the one that first called this.
unsigned fork_count() {
  static std::atomic<unsigned> count = 0;
  static const int kError = pthread_atfork(nullptr, nullptr, [] { ++count; });
  if (kError != 0) throw std::bad_alloc();
  return count;
}

}  // namespace

// A forked child, such as a data loader's worker, has neither the engine's threads nor its CUDA context. Using the
// engine there would hang, and so would destroying it.
void EngineHolder::abandon_if_forked() {
  if (engine_ && fork_count() != forks_at_start_) std::ignore = engine_.release();
}

Engine* EngineHolder::present() {
  abandon_if_forked();
  return engine_.get();
}

bool EngineHolder::suits(const StreamConfig& config, const std::optional<Device>& device) {
  return present() != nullptr && config == config_ && device == device_;
}

void EngineHolder::replace(const StreamConfig& config, const std::optional<Device>& device) {
  abandon_if_forked();
  // The old engine goes first, so that two never hold memory at once.
  if (const std::unique_ptr<Engine> old = std::move(engine_)) {
    auto scene = std::make_unique<SceneState>();
    old->save_scene(*scene);
    saved_scene_ = std::move(scene);
  }
  forks_at_start_ = fork_count();
  engine_ = device ? make_device_engine(*device, config) : cpu::make_engine(config);
  config_ = config;
  device_ = device;
  if (const std::unique_ptr<SceneState> scene = std::move(saved_scene_)) engine_->resume_scene(*scene);
}

}  // namespace tonemap::lib
