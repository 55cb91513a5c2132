#include "core/post/code_resampling.h"

#include <algorithm>

namespace tonemap {
namespace {

// The samples of one component along one direction.
struct SampleLine {
  SampleSites sites;
  Span samples;
  int length_pixels;
};

// `pixels` are the frame's. `phase` is where a sample lies in its block of the field's pixels.
SampleLine sample_line(Span pixels, int field, int fields, int block_shift, float phase, int samples) {
  const Span own{ceil_div(pixels.begin - field, fields), ceil_div(pixels.end - field, fields)};
  const int in_block = block_shift == 0 ? 0 : static_cast<int>(static_cast<float>(2 * fields) * phase);
  const int end = std::min(ceil_div(own.end, 1 << block_shift), samples);
  return {{1 + (2 * (field - pixels.begin)) + in_block, (2 * fields) << block_shift},
          {std::min(own.begin >> block_shift, end - 1), end},
          pixels.length()};
}

std::array<SampleLine, 2> sample_lines(const FieldPart& side, int component) {
  const Picture field = field_of(side.picture, side.field);
  const Size size = field.components.at(component).size();
  const bool chroma = is_chroma(field.family, component);
  return {sample_line({side.part.x, side.part.right()}, 0, 1, chroma ? field.chroma_shift_x : 0, field.chroma_phase_x,
                      size.width),
          sample_line({side.part.y, side.part.bottom()}, side.field, field_count(side.picture),
                      chroma ? field.chroma_shift_y : 0, field.chroma_phase_y, size.height)};
}

template <Cubic kCubic>
ResampleAxis<kCubic> axis_between(const SampleLine& input, const SampleLine& output, int outputs) {
  return {input.sites, output.sites, input.length_pixels, output.length_pixels, input.samples, outputs};
}

}  // namespace

template <Cubic kCubic>
std::array<ResampleAxis<kCubic>, 2> resample_axes(const FieldPart& from, const FieldPart& to, int component) {
  const auto inputs = sample_lines(from, component);
  const auto outputs = sample_lines(to, component);
  const Size size = field_of(to.picture, to.field).components.at(component).size();
  return {axis_between<kCubic>(inputs[0], outputs[0], size.width),
          axis_between<kCubic>(inputs[1], outputs[1], size.height)};
}

template std::array<LightAxis, 2> resample_axes(const FieldPart&, const FieldPart&, int);

CodeResampling plan_code_resampling(const FieldPart& from, const FieldPart& to) {
  const Picture source = field_of(from.picture, from.field);
  const Picture target = field_of(to.picture, to.field);
  CodeResampling plan{};
  for (int index = 0; index < 4; ++index) {
    if (target.components.at(index).plane == nullptr) continue;
    const auto [across, down] = resample_axes<Cubic::kForCodes>(from, to, index % 3);
    plan.planes.at(index) = {source.components.at(index), target.components.at(index), across, down};
  }
  plan.has_alpha = plan.planes[3].source.plane != nullptr;
  return plan;
}

}  // namespace tonemap
