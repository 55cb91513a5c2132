#include "core/post/placing.h"

#include <bit>

#include "core/format/samples.h"

namespace tonemap {
namespace {

// The bytes of an opaque black element of `plane`, which holds whole pixels or pairs of chroma samples.
std::uint64_t black_element(const Picture& picture, const std::uint8_t* plane) {
  std::array<std::uint8_t, sizeof(std::uint64_t)> bytes{};
  for (int index = 0; index < 4; ++index) {
    const Component& component = picture.components.at(index);
    if (component.plane != plane) continue;
    write_code(component, &bytes.at(component.offset), index == 3 ? component.max_code : nearest(component.zero_code));
  }
  return std::bit_cast<std::uint64_t>(bytes);
}

std::uint64_t black_sample(const Component& component) {
  if (!component.is_float()) return nearest(component.zero_code);
  std::array<std::uint8_t, sizeof(std::uint64_t)> bytes{};
  write_float(component, bytes.data(), 0);
  return std::bit_cast<std::uint64_t>(bytes);
}

}  // namespace

PlacePlan plan_placing(const Picture& rendered, const Picture& output, const Framing& framing) {
  // The samples of 4:2:2 move one by one, as luma and chroma may share a plane but do not turn alike.
  const bool is_422 = output.chroma_shift_x != output.chroma_shift_y;
  // So do floats, whose pixels may be larger than an element.
  const bool moves_samples = is_422 || output.is_float();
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
            .black = black_sample(target),
            .resamples_chroma = is_422 && chroma && framing.turn.transposes,
            .pixels = rendered.size()};
    move.shifts_rows = rendered.interlaced && framing.turn.mirrors_y && !framing.turn.transposes &&
                       move.source.height > 1 && (move.source.height + rendered.height()) % 2 != 0;
    if (moves_samples) continue;
    move.source.offset = move.target.offset = 0;
    move.element_bytes = target.step;
    move.black = black_element(output, target.plane);
  }
  return plan;
}

}  // namespace tonemap
