#include "mapper/kept_frame.h"

#include <algorithm>

#include "core/format/picture.h"
#include "mapper/mapper.h"

namespace tonemap {
namespace {

// The time of a measurement does not grow with the frame, and that of a copy does.
constexpr std::size_t kMostKeptBytes = 16 << 20;

PackedLayout layout_of(const Description& image) { return {image.pixels(), image.size.width, image.size.height}; }

}  // namespace

bool KeptFrame::is_worth_keeping(const Image& input, const Options& options) {
  const bool has_history = options.denoise > 0 || options.corrects_defects || options.destripes;
  return !has_history && !options.show_scope && options.probes.count == 0 &&
         layout_of(input).total_bytes <= kMostKeptBytes && read_input(input, options).treatment != Treatment::kMapped;
}

void KeptFrame::keep(const Image& input, const Description& output, const Options& options) {
  const PackedLayout layout = layout_of(input);
  bytes_.resize(layout.total_bytes);
  input_ = {input, layout.frame_at(bytes_.data())};
  output_ = output;
  options_ = options;
  options_.report = true;
  for (int plane = 0; plane < layout.plane_count; ++plane) {
    const int row_bytes = input.pixels().row_bytes(plane, input.size.width);
    for (int row = 0; row < input.pixels().rows(plane, input.size.height); ++row) {
      std::copy_n(input.frame.planes.at(plane) + (row * input.frame.strides_bytes.at(plane)), row_bytes,
                  input_.frame.planes.at(plane) + (row * layout.strides_bytes.at(plane)));
    }
  }
}

void KeptFrame::measure(Report& report) const {
  const PackedLayout layout = layout_of(output_);
  std::vector<std::uint8_t> output(layout.total_bytes);
  Mapper mapper("");
  mapper.prepare(input_, output_, options_, std::nullopt);
  mapper.submit({.input = input_.frame, .output = layout.frame_at(output.data())}, {}, no_input_owner());
  mapper.engine()->take_report(report, true);
}

}  // namespace tonemap
