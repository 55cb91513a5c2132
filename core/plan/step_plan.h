// Picks the steps of the shader, shortcuts included.
#pragma once

#include "core/engine.h"
#include "core/plan/frame_plan.h"

namespace tonemap {

// For a plan whose decoding, rendering and encoding are settled.
Steps plan_steps(const FramePlan& plan, const StreamConfig& config, const Settings& settings);

// Whether the settings leave hue and saturation alone.
inline bool keeps_colors(const Settings& settings) {
  return settings.saturation == 1 && settings.temperature == 0 && settings.tint == 0;
}

}  // namespace tonemap
