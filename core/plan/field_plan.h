// Plans the drawing of each field: what the remap reads and writes, and where the size changes.
#pragma once

#include "core/plan/render_plan.h"

namespace tonemap {

// How a picture that does not keep its pixels is scaled. It is never kCodesOnly, which depends on the settings.
Scaling scaling_of(const StreamConfig& config, const Framing& framing);

// The size of RenderMemory::resampled_codes.
std::size_t resampled_codes_bytes(const StreamConfig& config);

// Fills in the fields of `render`, whose steps, scaling and pictures must be set. `input` is what the shader would
// read.
void plan_fields(const StreamConfig& config, const Picture& input, const Rect& crop, const RenderMemory& memory,
                 const Settings& settings, RenderPlan& render);

}  // namespace tonemap
