// Picks the steps of the shader, shortcuts included.
#pragma once

#include "core/plan/frame_path.h"
#include "core/plan/frame_plan.h"
#include "core/settings/settings.h"
#include "core/settings/stream_config.h"

namespace tonemap {

// Chooses the shader's steps. `render` must have its colour tables and its other constants.
Steps plan_steps(const StreamConfig& config, const AnalysisPlan& analysis, const RenderPlan& render,
                 const Settings& settings);

// Makes the shader give display light in place of codes, and fits `scaled_encode` to that light.
void stop_at_light(PixelParams& pixel);

// Records the method and the shader's shortcut.
void describe_plan(const FramePlan& plan, FramePath& path);

// Whether the settings leave hue and saturation alone.
inline bool keeps_colors(const Settings& settings) {
  return settings.saturation == 1 && settings.temperature == 0 && settings.tint == 0;
}

}  // namespace tonemap
