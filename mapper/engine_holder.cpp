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

// Saves the engine's scene, and hands the engine out.
std::unique_ptr<Engine> EngineHolder::retire() {
  abandon_if_forked();
  batch_.reset();
  std::unique_ptr<Engine> old = std::move(engine_);
  if (!old) return old;
  auto scene = std::make_unique<SceneState>();
  old->save_scene(*scene);
  saved_scene_ = std::move(scene);
  return old;
}

void EngineHolder::release() { retire(); }

void EngineHolder::replace(const StreamConfig& config, const std::optional<Device>& device) {
  std::unique_ptr<Engine> old = retire();
  // Cleaning works on the whole input, so it carries on through a new crop or output. Otherwise the old engine goes
  // first, so that two do not hold memory at once.
  if (device != device_ || config.input != config_.input || config.input_size() != config_.input_size()) old.reset();
  forks_at_start_ = fork_count();
  engine_ = device ? make_device_engine(*device, config) : cpu::make_engine(config);
  if (old) engine_->take_cleaning_from(*old);
  config_ = config;
  device_ = device;
  if (const std::unique_ptr<SceneState> scene = std::move(saved_scene_)) engine_->resume_scene(*scene);
}

}  // namespace tonemap
