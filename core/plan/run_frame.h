// The order of a frame's stages, for both engines.
#pragma once

#include <span>

#include "core/plan/frame_plan.h"

namespace tonemap {

// The CPU engine's stages do the work, and the CUDA engine's queue it.
template <class Stages>
void run_frame(FramePlan& plan, Stages& stages) {
  const auto fields = std::span(plan.fields).first(plan.field_count);
  if (plan.analysis == Analysis::kSensorAndScene) {
    if (plan.sensor.has_counts) stages.count_samples(plan);
    stages.find_range(plan);
    if (plan.sensor.balance == WhiteBalance::kAuto) stages.count_chroma(plan);
    if (plan.sensor.balance != WhiteBalance::kManual) stages.find_gains(plan);
  }
  if (plan.analysis != Analysis::kNone) {
    stages.measure(plan);
    stages.adapt(plan);
  }
  if (plan.equalizes) {
    for (const EqualizePass pass : {EqualizePass::kExtremes, EqualizePass::kBins}) {
      for (const FieldPlan& field : fields) stages.equalize(plan, field, pass);
    }
    stages.scan_bins(plan);
  }
  for (const FieldPlan& field : fields) {
    if (plan.pixel.render.rendering == Rendering::kCopy) {
      stages.copy(field);
    } else {
      stages.remap(plan, field);
    }
    for (const FilterPass& pass : std::span(field.passes).first(field.pass_count)) stages.filter(pass);
  }
  if (plan.reports) stages.report(plan);
  if (plan.draws_scope) stages.draw_scope(plan);
}

}  // namespace tonemap
