#include "core/post/warp.h"

#include <algorithm>
#include <cmath>

namespace tonemap {
namespace {

// `phase` is where a sample lies in its block of the field's pixels, and `pixels` are those of the frame.
SampleAxis sample_axis(int field, int fields, int block_shift, float phase, Span pixels, int samples) {
  const int step = fields << block_shift;
  const float in_block = block_shift == 0 ? 0 : static_cast<float>(fields) * phase;
  const int end = std::clamp(ceil_div(pixels.end - field, step), 1, samples);
  return {0.5F + static_cast<float>(field) + in_block,
          static_cast<float>(step),
          1 / static_cast<float>(step),
          {std::min(pixels.begin / step, end - 1), end}};
}

}  // namespace

WarpPlan plan_warp(const Picture& rendered, const Picture& output, int field, const Framing& framing,
                   const Weights& fill, bool has_alpha) {
  // The chroma of an odd side lies on the frame's edge, or beyond it.
  constexpr int kBeyondEdgePixels = 4;
  const Picture source = field_of(rendered, field);
  const Picture target = field_of(output, field);
  const Rect& placement = framing.placement;
  const Lens& lens = framing.lens.value();  // NOLINT(bugprone-unchecked-optional-access): it throws
  WarpPlan plan{.lens = lens.map_from(framing.from_output()),
                .sources = source.components,
                .targets = target.components,
                .placed_begin = {placement.x, placement.y},
                .placed_end = {placement.right() + (placement.right() == output.width() ? kBeyondEdgePixels : 0),
                               placement.bottom() + (placement.bottom() == output.height() ? kBeyondEdgePixels : 0)},
                .picture = lens.picture(),
                .weighs_by_alpha = has_alpha && output.family == Family::kRgb};
  for (int index = 0; index < 4; ++index) {
    const Component& component = target.components.at(index);
    if (component.plane == nullptr) continue;
    plan.fill_codes.at(index) = component.zero_code + ((index == 3 ? 1 : fill.at(index)) * component.codes_per_value);
    const bool is_subsampled = is_chroma(output.family, index) && output.chroma_shift_x != 0;
    WarpGroup& group = plan.groups.at(is_subsampled ? 1 : 0);
    const Size size = source.components.at(index).size();
    group = {.components = group.components | (1U << index),
             .is_cubic = !is_subsampled,
             .across = sample_axis(0, 1, is_subsampled ? target.chroma_shift_x : 0, target.chroma_phase_x,
                                   {plan.picture.x, plan.picture.right()}, size.width),
             .down = sample_axis(field, field_count(output), is_subsampled ? target.chroma_shift_y : 0,
                                 target.chroma_phase_y, {plan.picture.y, plan.picture.bottom()}, size.height),
             .size = component.size()};
  }
  plan.group_count = plan.groups[1].components == 0 ? 1 : 2;
  return plan;
}

}  // namespace tonemap
