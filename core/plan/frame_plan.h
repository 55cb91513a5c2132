// Decides what one frame needs, and with which constants. Engines carry out the plan.
#pragma once

#include <array>
#include <cstddef>
#include <memory>

#include "core/analysis/equalize.h"
#include "core/analysis/guided_filter.h"
#include "core/analysis/white_balance.h"
#include "core/engine.h"
#include "core/pixel/color_table.h"
#include "core/plan/output_plan.h"
#include "core/plan/routing.h"
#include "core/plan/scene_state.h"
#include "core/post/probes.h"

namespace tonemap {

struct FramePlan {
  Picture input;
  Picture output;

  Analysis analysis;
  bool equalizes;          // reduce, histogram and scan over every pixel of the region
  bool skips_transparent;  // in all that is measured
  bool reports;
  bool draws_scope;
  float scope_white_code;
  int bins;
  std::uint64_t timestamp;
  Rect region;
  SampleGrid sample_grid;
  SampleGrid count_grid;  // for a sensor's range; on a small mosaic it is coarser, so that no two samples share a block
  FrameSetup setup;       // unless the analysis finds it
  SensorParams sensor;
  SceneParams scene;
  PixelParams pixel;  // the engine fills in the views of the three tables below
  std::shared_ptr<const ColorTable> palette;
  std::shared_ptr<const ColorTable> shaper;
  std::shared_ptr<const ColorTable> lut;

  const DolbyTables* new_dolby_tables;  // null if those of the frame before still hold

  int field_count;
  std::array<FieldPlan, 2> fields;

  InspectParams inspect;  // if it reports

  bool summarises() const { return reports || draws_scope; }
  bool finds_setup() const { return analysis == Analysis::kSensorAndScene; }
  bool needs_cells() const { return scene.method == Method::kAdaptive; }

  // Fills in the part of the frame's report that needs no pixels.
  void start_report(Report& report) const {
    report.probe_count = inspect.probes.count;
    report.in_counts = sensor.has_counts;
    report.timestamp = timestamp;
  }

  int guide_tile_count() const {
    return pixel.render.local_contrast ? guide_tiles(sample_grid.across) * guide_tiles(sample_grid.down) : 0;
  }
};

class Planner {
 public:
  explicit Planner(const StreamConfig& config);

  // For the blur and sharpen stages.
  std::size_t scratch_bytes() const { return scratch_layout_.total_bytes(); }

  // The input's transfer, from a position to decoded light. Both are 1 at top_signal().
  double transfer_light(double position) const;
  const LineTable& transfer_table() const { return transfer_table_; }
  double top_signal() const { return top_signal_; }

  // The engine's own copy of FramePlan::new_dolby_tables, if it has one.
  void set_dolby_tables(const DolbyTables* copy) { engine_dolby_tables_ = copy; }

  // `input` and `output` are the job's frames, or the engine's copies of them. The plan lasts until the next one.
  FramePlan& plan(const FrameJob& job, const Frame& input, const Frame& output, std::uint8_t* scratch,
                  const Settings& wanted);

  // Fills in all of the state but the engine's memories.
  void describe_scene(SceneState& state) const;

  // Before the first frame. False if the state means nothing for this stream; else the engine takes its memories.
  bool resume(SceneState& state);

 private:
  const Settings& with_signal_peak(const Settings& settings);
  void plan_scene(const FrameJob& job, const Settings& settings);
  void plan_range(const Settings& settings);
  double level_of_decoded_light(const Settings& settings) const;
  void plan_decoding(const FrameJob& job, const Settings& settings);
  void plan_rendering(const Settings& settings);
  SceneParams scene_params(const FrameJob& job, const Settings& settings, Method method) const;
  void plan_setup(const Settings& settings);
  bool keeps_signal(const Settings& settings) const;
  bool keeps_layout() const;
  InspectParams inspect_params(const Settings& settings) const;

  StreamConfig config_;
  SceneKind kind_;
  double top_signal_;
  ScratchLayout scratch_layout_;
  LineTable transfer_table_{};
  Matrix3 to_output_primaries_;
  OutputRange range_ = OutputRange::kSdr;
  DolbyTables dolby_tables_{};
  const DolbyTables* engine_dolby_tables_ = &dolby_tables_;
  Vector3 input_luminance_;
  Vector3 output_luminance_;
  SceneIdentity identity_;
  Settings adjusted_settings_;
  FramePlan plan_{};
};

}  // namespace tonemap
