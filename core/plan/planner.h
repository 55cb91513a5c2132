// Turns a stream's formats and a frame's settings into the plan of that frame.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/plan/cleaner.h"
#include "core/plan/frame_plan.h"
#include "core/plan/output_plan.h"

namespace tonemap {

ChromaToRgb chroma_to_rgb(const Colorimetry& colorimetry);

// Memory that an engine provides for its plans, in host or device memory as it needs.
struct EngineMemory {
  std::uint8_t* filter_scratch;
  std::uint8_t* staged_input;
  std::uint8_t* rendered_picture;
  ForCleanBlocks<std::uint8_t*> cleaning;
};

class Planner {
 public:
  explicit Planner(const StreamConfig& config);

  // The size of EngineMemory::filter_scratch for these settings. It is 0 while no filter is on.
  std::size_t filter_scratch_bytes(const Settings& settings) const;

  // The size of EngineMemory::rendered_picture for these settings. It is 0 unless the picture is turned or has borders.
  std::size_t rendered_picture_bytes(const Settings& settings) const;

  // The sizes of EngineMemory::cleaning for these settings. They are 0 while nothing is cleaned.
  ForCleanBlocks<std::size_t> cleaning_bytes(const Settings& settings) const { return cleaner_.bytes(settings); }

  // Whether frames with these settings may need Resampling.
  bool may_resample(const Settings& settings) const;

  // The size of EngineMemory::staged_input for these frames. It is 0 unless a stage runs before the analysis.
  std::size_t staged_input_bytes(const Frame& input, const Frame& output) const {
    return input.planes[0] == output.planes[0] ? staged_layout_.total_bytes : 0;
  }

  // The input's EOTF, from a position in its table to decoded light. Both are 1 at the signal top_signal().
  double transfer_light(double position) const;
  const LineTable& transfer_table() const { return transfer_table_; }
  double top_signal() const { return top_signal_; }

  // The output's EOTF, or for HLG its inverse OETF, which takes finished codes back to light for scaling.
  const LineTable& output_transfer_table() const { return output_transfer_table_; }

  // Makes plans point at the engine's own copy of FramePlan::new_dolby_tables, such as one in device memory.
  void set_dolby_tables(const DolbyTables* copy) { engine_dolby_tables_ = copy; }

  // `input` and `output` are the job's frames, or the engine's copies of them. The plan lasts until the next one.
  FramePlan& plan(const FrameJob& job, const Frame& input, const Frame& output, const EngineMemory& memory,
                  const Settings& wanted);

  // Fills in all of `state` except the two memories, which the engine holds.
  void describe_scene(SceneState& state) const;

  // Call this before the first frame. If it returns true, the engine must take the memories in `state`.
  bool resume(SceneState& state);

 private:
  const Settings& with_signal_peak(const Settings& settings);
  Picture plan_staging(const Picture& input, std::uint8_t* memory);

  void plan_vignetting(const Picture& cleaned, const Settings& settings);
  void plan_window(const Picture& input);
  Rect in_window(const Rect& input) const { return input.moved_by(-window_.x, -window_.y); }

  // These are in analysis_plan.cpp.
  void plan_analysis(const FrameJob& job, const Picture& input, const Settings& settings);
  void plan_metering(const Settings& settings);
  void plan_scene(const FrameJob& job, const Settings& settings);
  SceneParams scene_params(const FrameJob& job, const Settings& settings, Method method) const;
  double level_of_decoded_light(const Settings& settings) const;
  void plan_decoding(const FrameJob& job, const Settings& settings);
  void plan_setup(const Settings& settings);

  // These are in render_plan.cpp.
  void plan_range(const Settings& settings);
  void plan_render(const Picture& input, const Frame& output, const EngineMemory& memory, const Settings& settings);
  void plan_fields(const Picture& source, std::uint8_t* scratch, const Settings& settings);
  void plan_rendering(const Settings& settings);
  bool keeps_signal(const Settings& settings) const;
  bool keeps_layout() const;
  InspectParams inspect_params(const Settings& settings) const;

  StreamConfig config_;
  SceneKind kind_;
  double top_signal_;
  PackedLayout staged_layout_;
  Cleaner cleaner_;
  LineTable transfer_table_{};
  LineTable output_transfer_table_{};
  Matrix3 to_output_primaries_;
  OutputRange range_ = OutputRange::kSdr;
  DolbyTables dolby_tables_{};
  const DolbyTables* engine_dolby_tables_ = &dolby_tables_;
  Vector3 input_luminance_;
  Vector3 output_luminance_;
  SceneIdentity identity_;
  Framing framing_;
  Rect window_;  // the part of the input that is read
  bool resamples_ = false;
  CropShares crop_shares_{0, 0, 1, 1};
  Settings adjusted_settings_;
  FramePlan plan_{};
};

}  // namespace tonemap
