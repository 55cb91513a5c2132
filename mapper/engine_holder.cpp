#include "mapper/engine_holder.h"

#include <tuple>
#include <utility>

#include "cpu/engine.h"
#include "mapper/process/forks.h"

namespace tonemap {

// A forked child, such as a data loader's worker, has neither the engine's threads nor its CUDA context. Using the
// engine there would hang, and so would destroying it.
void EngineHolder::abandon_if_forked() {
  if (!engine_ || fork_count() == forks_at_start_) return;
  std::ignore = engine_.release();
  std::ignore = batch_.release();
}

Engine* EngineHolder::present() {
  abandon_if_forked();
  return engine_.get();
}

Batch& EngineHolder::batch() {
  if (!batch_) batch_ = device_ ? make_device_batch(*device_) : cpu::make_batch(config_.threads);
  return *batch_;
}

bool EngineHolder::suits(const StreamConfig& config, const std::optional<Device>& device) {
  return present() != nullptr && config == config_ && device == device_;
}

void EngineHolder::release() {
  abandon_if_forked();
  batch_.reset();
  const std::unique_ptr<Engine> old = std::move(engine_);
  if (!old) return;
  auto scene = std::make_unique<SceneState>();
  old->save_scene(*scene);
  saved_scene_ = std::move(scene);
}

void EngineHolder::replace(const StreamConfig& config, const std::optional<Device>& device) {
  release();  // before the new engine is made, so that two never hold memory at once
  forks_at_start_ = fork_count();
  engine_ = device ? make_device_engine(*device, config) : cpu::make_engine(config);
  config_ = config;
  device_ = device;
  if (const std::unique_ptr<SceneState> scene = std::move(saved_scene_)) engine_->resume_scene(*scene);
}

}  // namespace tonemap
