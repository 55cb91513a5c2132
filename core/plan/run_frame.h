// The order of a frame's stages, for both engines. The CPU engine's stages do the work, and the CUDA engine's queue it.
#pragma once

#include <span>

#include "core/plan/frame_plan.h"

namespace tonemap {

template <class Stages>
void run_cleaning(const CleanPlan& plan, Stages& stages) {
  if (plan.stripe_share > 0) stages.find_stripes(plan);
  if (plan.repairs) stages.repair(plan);
  if (plan.strength == 0) return;
  stages.measure_noise(plan);
  stages.denoise(plan);
}

template <class Stages>
void run_analysis(AnalysisPlan& plan, const std::optional<VignettingPlan>& vignetting, Stages& stages) {
  if (plan.finds_setup()) {
    if (plan.sensor.has_counts) stages.count_samples(plan);
    stages.find_range(plan);
  }
  if (vignetting) stages.correct_vignetting(*vignetting, plan);
  if (plan.sensor.balance == WhiteBalance::kAuto && !plan.counts_chroma_in_measure()) stages.count_chroma(plan);
  if (plan.sensor.balance != WhiteBalance::kManual && !plan.balances_beside_scene) stages.find_gains(plan);
  if (plan.extent != Analysis::kNone) {
    stages.measure(plan);
    stages.adapt(plan);
  }
  if (!plan.equalizes) return;
  const int fields = field_count(plan.input);
  for (const EqualizePass pass : {EqualizePass::kExtremes, EqualizePass::kBins}) {
    for (int field = 0; field < fields; ++field) {
      stages.equalize(plan, {field_of(plan.input, field), field, fields}, pass);
    }
  }
  stages.scan_bins(plan);
}

template <class Stages>
void run_render(const FramePlan& plan, Stages& stages) {
  for (const FieldPlan& field : plan.render.fields()) {
    if (field.codes && plan.render.scaling != Scaling::kCodesLast) stages.resample(*field.codes);
    if (field.light) {
      stages.scale(plan, field, *field.light);
    } else if (plan.render.pixel.render.rendering == Rendering::kCopy) {
      stages.copy(field);
    } else if (plan.render.scaling != Scaling::kCodesOnly) {
      stages.remap(plan, field);
    }
    if (field.codes && plan.render.scaling == Scaling::kCodesLast) stages.resample(*field.codes);
    for (const FilterPass& pass : std::span(field.passes).first(field.pass_count)) stages.filter(pass);
  }
  if (plan.render.resiting) stages.resample(*plan.render.resiting);
  if (plan.render.placing) stages.place(*plan.render.placing);
  for (const std::optional<WarpPlan>& warp : plan.render.warps) {
    if (warp) stages.warp(*warp);
  }
  if (plan.render.inspect) stages.report(plan, *plan.render.inspect);
  if (plan.render.draws_scope) stages.draw_scope(plan.render);
}

template <class Stages>
void run_frame(FramePlan& plan, Stages& stages) {
  if (plan.staging) stages.copy(*plan.staging);
  if (plan.cleaning) run_cleaning(*plan.cleaning, stages);
  run_analysis(plan.analysis, plan.vignetting, stages);
  run_render(plan, stages);
}

}  // namespace tonemap
