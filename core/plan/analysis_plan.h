// The first half of planning a frame. It knows nothing of how the output is drawn.
#pragma once

#include "core/analysis/equalize.h"
#include "core/analysis/guided_filter.h"
#include "core/plan/output_plan.h"
#include "core/plan/scene_state.h"
#include "core/plan/stream.h"
#include "core/sensor/white_balance.h"
#include "core/settings/framing.h"

namespace tonemap {

// The part of a frame that is read.
struct FrameSource {
  Framing framing;                      // of the render. With a lens that is the whole frame as it is
  Rect window;                          // the crop, widened to whole blocks of samples
  Picture picture;                      // of the window, after any cleaning
  Picture uncleaned;                    // likewise, before it
  bool resamples;                       // the pixels of the window are not those of the rendered picture
  const DolbyTables* dolby_tables;      // the engine's own copy, which the shader reads
  std::optional<Framing> through_lens;  // how the output is then drawn from it
  Rect shown;                           // the part of the input that is metered by default

  Rect in_window(const Rect& input) const { return input.moved_by(-window.x, -window.y); }
  Rect crop() const { return in_window(framing.crop); }
};

// How the input is read and measured. All coordinates are those of the source's window.
struct AnalysisPlan {
  Picture input;
  // A sensor's levels and gains are estimated from these, so that cleaning does not change them. Gains need the
  // correction of vignetting, though.
  Picture counted;
  Picture balanced;
  DecodeParams decode;
  EncodeParams encode;  // the output's, which the curve in the summary has too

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
  SceneHistory history;  // for the next frame
  double unit_level;     // the level of a decoded light of 1; grey counts are scaled by their axis instead

  bool finds_setup() const { return extent == Analysis::kSensorAndScene; }
  bool counts_chroma_in_measure() const {
    return balances_beside_scene && balanced.components[0].plane == input.components[0].plane;
  }
  bool needs_cells() const { return scene.method == Method::kAdaptive; }
  int guide_tile_count() const {
    return filters_guide ? guide_tiles(sample_grid.across) * guide_tiles(sample_grid.down) : 0;
  }
};

// `before` is the history of the previous frame's plan.
AnalysisPlan plan_analysis(const StreamPlan& stream, const FrameSource& source, const FrameJob& job,
                           const Settings& settings, const SceneHistory& before);

}  // namespace tonemap
