// What one frame needs, and with which constants. The planner writes the plan, and an engine carries it out.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>

#include "core/analysis/equalize.h"
#include "core/analysis/guided_filter.h"
#include "core/analysis/white_balance.h"
#include "core/clean/vignetting.h"
#include "core/engine.h"
#include "core/pixel/color_table.h"
#include "core/plan/routing.h"
#include "core/plan/scene_state.h"
#include "core/post/placing.h"
#include "core/post/probes.h"

namespace tonemap {

// How the input is measured. `input` is the window: the crop, widened to whole blocks of samples. All coordinates are
// the window's.
struct AnalysisPlan {
  Picture input;
  DecodeParams decode;
  EncodeParams encode;  // only for the curve in the summary

  Analysis extent;
  bool equalizes;          // runs the reduction, histogram and scan over every pixel of the region
  bool skips_transparent;  // transparent pixels are left out of all statistics
  bool summarises;         // a report or the scope needs the SceneSummary
  bool filters_guide;      // local contrast needs the guided filter
  // White balance is estimated as part of measuring and adapting, and not before them. The picture gets this frame's
  // gains either way.
  bool balances_beside_scene;
  int bins;
  Rect region;
  SampleGrid sample_grid;
  // The grid for a sensor's range. On a small mosaic it is coarser, so that no two samples share a 2x2 block.
  SampleGrid count_grid;
  FrameSetup setup;  // if finds_setup(), these are only starting values
  SensorParams sensor;
  SceneParams scene;

  bool finds_setup() const { return extent == Analysis::kSensorAndScene; }
  bool needs_cells() const { return scene.method == Method::kAdaptive; }
  int guide_tile_count() const {
    return filters_guide ? guide_tiles(sample_grid.across) * guide_tiles(sample_grid.down) : 0;
  }
};

// How the output is drawn, with the tables that the analysis has built.
struct RenderPlan {
  Picture rendered;  // the crop at its new size; it is the output itself unless `placing` follows
  std::optional<PlacePlan> placing;
  Picture output;
  PixelParams pixel;  // the engine fills in its views of the three colour tables below
  std::shared_ptr<const ColorTable> palette;
  std::shared_ptr<const ColorTable> shaper;
  std::shared_ptr<const ColorTable> lut;
  std::array<FieldPlan, 2> field_plans;
  bool draws_scope;
  float scope_white_code;

  std::span<const FieldPlan> fields() const { return std::span(field_plans).first(field_count(rendered)); }
};

struct FramePlan {
  // The stages before the analysis. Each writes a picture that the engine owns, which later stages read as the input.
  std::optional<FieldPlan> staging;
  std::optional<CleanPlan> cleaning;
  std::optional<VignettingPlan> vignetting;  // it needs a sensor's levels, so it runs once those are found
  AnalysisPlan analysis;
  RenderPlan render;
  const DolbyTables* dolby_tables;  // on the host; null unless the input is Dolby Vision

  bool reports;
  std::uint64_t timestamp;
  InspectParams inspect;  // valid only if `reports` is set

  // Fills in the part of the frame's report that needs no pixels.
  void start_report(Report& report) const {
    report.probe_count = inspect.probes.count;
    report.in_counts = analysis.sensor.has_counts;
    report.timestamp = timestamp;
  }
};

}  // namespace tonemap
