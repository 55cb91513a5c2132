#include "core/engine.h"

#include <utility>

#include "core/plan/scene_state.h"

namespace tonemap {

void Engine::reserve(const Settings& settings) {
  const std::scoped_lock lock(mutex_);
  do_reserve(settings);
}

Readiness Engine::submit(const FrameJob& job, const Settings& settings, InputOwner input_owner) {
  const std::scoped_lock lock(mutex_);
  path_ = {};
  return do_submit(job, settings, std::move(input_owner));
}

void Engine::finish() {
  const std::scoped_lock lock(mutex_);
  do_finish();
}

void Engine::process(const FrameJob& job, const Settings& settings, InputOwner input_owner) {
  if (submit(job, settings, std::move(input_owner)) == Readiness::kAfterFinish) finish();
}

bool Engine::take_report(Report& report, bool wait) {
  const std::scoped_lock lock(mutex_);
  const Report* oldest = report_ring_.is_empty() ? nullptr : finished_report(report_ring_.oldest_slot(), wait);
  if (oldest == nullptr) return false;
  report = *oldest;
  report.lost_before = report_ring_.remove_oldest();
  return true;
}

bool Engine::has_full_reports() const {
  const std::scoped_lock lock(mutex_);
  return report_ring_.is_full();
}

FramePath Engine::latest_path() const {
  const std::scoped_lock lock(mutex_);
  return path_;
}

void Engine::save_scene(SceneState& state) {
  const std::scoped_lock lock(mutex_);
  do_finish();
  do_save_scene(state);
}

void Engine::take_cleaning_from(Engine& other) {
  const std::scoped_lock lock(mutex_, other.mutex_);
  other.do_finish();
  do_take_cleaning_from(other);
}

void Engine::resume_scene(const SceneState& state) {
  const std::scoped_lock lock(mutex_);
  SceneState adjusted = state;
  do_resume_scene(adjusted);
}

}  // namespace tonemap
