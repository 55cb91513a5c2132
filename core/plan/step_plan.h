// Picks the steps of the shader, shortcuts included.
#pragma once

#include "core/engine.h"
#include "core/plan/frame_plan.h"

namespace tonemap {

// Chooses the shader's steps. The plan's decoding, rendering and encoding must already be filled in.
Steps plan_steps(const FramePlan& plan, const StreamConfig& config, const Settings& settings);

// Makes the shader give display light in place of codes, and fits `scaled_encode` to that light.
void stop_at_light(PixelParams& pixel);

// Records the method and the shader's shortcut.
void describe_plan(const FramePlan& plan, FramePath& path);

// Whether the settings leave hue and saturation alone.
inline bool keeps_colors(const Settings& settings) {
  return settings.saturation == 1 && settings.temperature == 0 && settings.tint == 0;
}

}  // namespace tonemap
