// Keeps an engine that suits the latest frame, and carries the scene from one engine to the next.
#pragma once

#include <memory>
#include <optional>

#include "core/plan/scene_state.h"
#include "mapper/devices.h"

namespace tonemap {

class EngineHolder {
 public:
  EngineHolder() = default;
  EngineHolder(const EngineHolder&) = delete;
  EngineHolder& operator=(const EngineHolder&) = delete;
  ~EngineHolder() { abandon_if_forked(); }

  // Null if there is none.
  Engine* present();

  // A batch for engines like the present one, which must exist.
  Batch& batch();

  // `device` is empty for the CPU.
  bool suits(const StreamConfig& config, const std::optional<Device>& device);
  void replace(const StreamConfig& config, const std::optional<Device>& device);

  // Destroys the engine, and keeps its scene for the next one.
  void release();
  void forget_saved_scene() { saved_scene_.reset(); }

 private:
  void abandon_if_forked();
  std::unique_ptr<Engine> retire();

  std::unique_ptr<Engine> engine_;
  std::unique_ptr<Batch> batch_;
  std::unique_ptr<SceneState> saved_scene_;
  StreamConfig config_;
  std::optional<Device> device_;
  unsigned forks_at_start_ = 0;
};

}  // namespace tonemap
