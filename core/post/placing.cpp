#include "core/post/placing.h"

#include <bit>

#include "core/format/samples.h"

namespace tonemap {
namespace {

constexpr int kRowAlignmentBytes = 32;

// The bytes of the components in `plane` for one opaque pixel of the bars. With `only`, those of that component alone.
std::uint64_t fill_element(const Picture& picture, const Weights& fill, const std::uint8_t* plane,
                           const Component* only) {
  std::array<std::uint8_t, sizeof(std::uint64_t)> bytes{};
  for (int index = 0; index < 4; ++index) {
    Component component = picture.components.at(index);
    if (component.plane != plane || (only != nullptr && only != &picture.components.at(index))) continue;
    component.plane = bytes.data();
    component.dithered = false;
    if (only != nullptr) component.offset = 0;
    write_value(component, 0, 0, index == 3 ? 1 : fill.at(index));
  }
  return std::bit_cast<std::uint64_t>(bytes);
}

SampleSites chroma_sites(int shift, float phase) { return {1 + (shift * static_cast<int>(2 * phase)), 2 << shift}; }

// Resamples chroma along a side of so many pixels, so that it lies at `wanted` once that side has been mirrored.
CodeAxis resiting_axis(SampleSites drawn, int samples, SampleSites wanted, int pixels, bool mirrors) {
  const int outputs = ceil_div(2 * pixels, wanted.step);
  if (mirrors) wanted.first = (2 * pixels) - wanted.at(outputs - 1);
  return {drawn, wanted, pixels, pixels, {0, samples}, outputs};
}

}  // namespace

std::size_t resiting_bytes(const PixelFormat& format, Size rendered) {
  if (format.chroma_shift_x == 0) return 0;
  const std::size_t row_bytes = (rendered.width * word_bytes(format.storage)) + (3 * kRowAlignmentBytes);
  return row_bytes * (rendered.height + 2);
}

std::optional<CodeResampling> plan_resiting(Picture& rendered, const Turn& turn, std::uint8_t* memory) {
  if (rendered.chroma_shift_x == 0) return std::nullopt;
  const SampleSites in_rows = chroma_sites(rendered.chroma_shift_x, rendered.chroma_phase_x);
  const SampleSites in_columns = chroma_sites(rendered.chroma_shift_y, rendered.chroma_phase_y);
  const Size drawn = rendered.components[1].size();
  const CodeAxis across =
      resiting_axis(in_rows, drawn.width, turn.transposes ? in_columns : in_rows, rendered.width(), turn.mirrors_x);
  // The rows of interlaced chroma alternate between the fields, and must not be mixed.
  const CodeAxis down = rendered.interlaced && !turn.transposes
                            ? resiting_axis({}, drawn.height, {}, drawn.height, false)
                            : resiting_axis(in_columns, drawn.height, turn.transposes ? in_rows : in_columns,
                                            rendered.height(), turn.mirrors_y);
  if (across.from == across.to && down.from == down.to) return std::nullopt;

  const bool is_paired = rendered.chroma_shift_y != 0 && rendered.components[1].plane == rendered.components[2].plane;
  CodeResampling plan{};
  plan.is_coarse = is_coarse(rendered.components[0]);
  for (const int index : {1, 2}) {
    Component& chroma = rendered.components.at(index);
    const Component source = chroma;
    if (!is_paired) {
      chroma.offset = 0;
      chroma.step = word_bytes(chroma.storage);
    }
    chroma.width = across.outputs;
    chroma.height = down.outputs;
    chroma.stride_bytes = round_up(chroma.width * chroma.step, kRowAlignmentBytes);
    chroma.plane = memory + (is_paired ? 0 : (index - 1) * chroma.stride_bytes * chroma.height);
    chroma.dithered = false;
    plan.planes.at(index) = {source, chroma, across, down};
  }
  return plan;
}

PlacePlan plan_placing(const Picture& rendered, const Picture& output, const Framing& framing, const Weights& fill) {
  // The samples of 4:2:2 move one by one, as luma and chroma may share a plane but do not turn alike.
  const bool is_422 = output.chroma_shift_x != output.chroma_shift_y;
  // So do floats and 48-bit RGB, whose pixels have no element of their size.
  const bool moves_samples = is_422 || output.is_float() || output.components[0].step == 6;
  PlacePlan plan{};
  for (int index = 0; index < output.color_components(); ++index) {
    const Component& target = output.components.at(index);
    if (!moves_samples && index > 0 && target.plane == output.components.at(index - 1).plane) continue;
    const bool chroma = is_chroma(output.family, index);
    const int block_x = chroma ? 1 << output.chroma_shift_x : 1;
    const int block_y = chroma ? 1 << output.chroma_shift_y : 1;
    const auto [x, y, width, height] = framing.placement;
    PlaneMove& move = plan.moves.at(plan.move_count++);
    move = {.source = rendered.components.at(index),
            .target = target,
            .element_bytes = word_bytes(target.storage),
            .placement = {x / block_x, y / block_y, ceil_div(width, block_x), ceil_div(height, block_y)},
            .turn = framing.turn,
            .fill = fill_element(output, fill, target.plane, moves_samples ? &target : nullptr)};
    move.shifts_rows = rendered.interlaced && framing.turn.mirrors_y && !framing.turn.transposes &&
                       move.source.height > 1 && (move.source.height + rendered.height()) % 2 != 0;
    if (moves_samples) continue;
    move.source.offset = move.target.offset = 0;
    move.element_bytes = target.step;
  }
  return plan;
}

}  // namespace tonemap
