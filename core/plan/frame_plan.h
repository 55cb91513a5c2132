// What one frame needs, and with which constants. The planner writes the plan, and an engine carries it out.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>

#include "core/clean/vignetting.h"
#include "core/plan/render_plan.h"

namespace tonemap {

struct FramePlan {
  // The stages before the analysis. Each writes a picture that the engine owns, which later stages read as the input.
  std::optional<FieldPlan> staging;
  std::optional<CleanPlan> cleaning;
  std::optional<VignettingPlan> vignetting;  // it needs a sensor's levels, so it runs once those are found
  AnalysisPlan analysis;
  RenderPlan render;
  const DolbyTables* dolby_tables;  // on the host; null unless the input is Dolby Vision

  std::uint64_t timestamp;

  // Fills in the part of the frame's report that needs no pixels.
  void start_report(Report& report) const {
    report.probe_count = render.inspect ? render.inspect->probes.count : 0;
    report.in_counts = analysis.sensor.has_counts;
    report.timestamp = timestamp;
  }
};

}  // namespace tonemap
