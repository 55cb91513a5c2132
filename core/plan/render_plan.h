// The second half of planning a frame.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>

#include "core/lut/color_table.h"
#include "core/plan/analysis_plan.h"
#include "core/post/filter_plan.h"
#include "core/post/placing.h"
#include "core/post/probes.h"
#include "core/post/warp.h"

namespace tonemap {

// A frame has at most one CodeResampling for each field, and one for its chroma before a turn.
inline constexpr int kMostResamplings = 3;

// From the pixels that the shader reads to GridAxis::guide_place().
struct GuideMap {
  float first_x;
  float first_y;
  float step_x;
  float step_y;
};

// How the output is drawn, with the tables that the analysis has built.
struct RenderPlan {
  Picture rendered;  // the crop at its new size; it is the output itself unless a later stage follows
  std::optional<CodeResampling> resiting;  // of chroma, before it is turned
  std::optional<PlacePlan> placing;
  std::array<std::optional<WarpPlan>, 2> warps;  // with a lens, these draw each field from the whole rendered frame
  Picture output;
  PixelParams pixel;  // the engine fills in its views of the three colour tables below
  std::shared_ptr<const ColorTable> palette;
  std::shared_ptr<const ColorTable> shaper;
  std::shared_ptr<const ColorTable> lut;
  Scaling scaling;
  GuideMap guide;
  std::array<FieldPlan, 2> field_plans;
  std::optional<InspectParams> inspect;  // set if the frame has a report
  bool draws_scope;
  float scope_white_code;

  std::span<const FieldPlan> fields() const { return std::span(field_plans).first(field_count(rendered)); }
};

// The engine's own memory for the render, on the host or on the device.
struct RenderMemory {
  std::uint8_t* filter_scratch;
  std::uint8_t* rendered_picture;
  std::uint8_t* resampled_codes;
  std::uint8_t* resited_chroma;
};

RenderPlan plan_render(const StreamPlan& stream, const FrameSource& source, const AnalysisPlan& analysis,
                       const Frame& output, const RenderMemory& memory, const Settings& settings);

}  // namespace tonemap
