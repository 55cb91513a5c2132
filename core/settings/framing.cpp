#include "core/settings/framing.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>

namespace tonemap {
namespace {

struct Extent {
  int start;
  int length;
};

// Centres a picture on one side of the output. It starts on a multiple of `block`, so that no chroma sample belongs to
// both the picture and a bar.
Extent centred(double length, int side, int block) {
  const int whole = std::min(std::max(static_cast<int>(std::lround(length / block)), 1) * block, side);
  return {(side - whole) / 2 / block * block, whole};
}

// The pixels that cover an extent once a side of `from` pixels has been scaled to `to`, and perhaps mirrored.
Extent rescaled(Extent extent, int from, int to, bool mirrors) {
  const auto start = static_cast<int>(std::int64_t{extent.start} * to / from);
  const auto end = static_cast<int>(((std::int64_t{extent.start + extent.length} * to) + from - 1) / from);
  return {mirrors ? to - end : start, end - start};
}

// A lens bends a rectangle's sides, and may take some of them out of sight. So places all over it are followed one way,
// and places all over the crop the other way.
Rect corrected_part(const Lens& lens, const Rect& input, const Rect& crop) {
  constexpr int kCells = 16;
  const auto node_of = [](const Rect& area, int node) {
    const int row = node / (kCells + 1);
    return Position{area.x + (area.width * (node % (kCells + 1)) / double{kCells}),
                    area.y + (area.height * row / double{kCells})};
  };
  Bounds bounds;
  for (int node = 0; !input.empty() && node < (kCells + 1) * (kCells + 1); ++node) {
    const Position corrected = lens.to_corrected(node_of(input, node));
    if (crop.holds(corrected)) bounds.add(corrected);
    if (input.holds(lens.to_source(node_of(crop, node)))) bounds.add(node_of(crop, node));
  }
  return bounds.within(crop);
}

}  // namespace

Rect Framing::shown_at(const Rect& input) const {
  const Rect part = (lens ? corrected_part(*lens, input, crop) : input.clipped_to(crop)).moved_by(-crop.x, -crop.y);
  if (part.empty()) return {};
  Extent across = rescaled({part.x, part.width}, crop.width, rendered_size().width, turn.mirrors_x);
  Extent down = rescaled({part.y, part.height}, crop.height, rendered_size().height, turn.mirrors_y);
  if (turn.transposes) std::swap(across, down);
  return {placement.x + across.start, placement.y + down.start, across.length, down.length};
}

Matrix3 Framing::from_output() const {
  Matrix3 to_shares{{{1.0 / placement.width, 0, -static_cast<double>(placement.x) / placement.width},
                     {0, 1.0 / placement.height, -static_cast<double>(placement.y) / placement.height},
                     {0, 0, 1}}};
  if (turn.transposes) std::swap(to_shares[0], to_shares[1]);
  const Position size{1.0 * crop.width, 1.0 * crop.height};
  const Matrix3 to_crop{{{turn.mirrors_x ? -size.x : size.x, 0, crop.x + (turn.mirrors_x ? size.x : 0)},
                         {0, turn.mirrors_y ? -size.y : size.y, crop.y + (turn.mirrors_y ? size.y : 0)},
                         {0, 0, 1}}};
  return to_crop * to_shares;
}

Position Framing::to_source(Position output) const {
  const Vector3 place = from_output() * Vector3{output.x, output.y, 1};
  return lens ? lens->to_source({place[0], place[1]}) : Position{place[0], place[1]};
}

Position Framing::to_output(Position input) const {
  if (lens) input = lens->to_corrected(input);
  Position share{(input.x - crop.x) / crop.width, (input.y - crop.y) / crop.height};
  share = {turn.mirrors_x ? 1 - share.x : share.x, turn.mirrors_y ? 1 - share.y : share.y};
  if (turn.transposes) std::swap(share.x, share.y);
  return {placement.x + (placement.width * share.x), placement.y + (placement.height * share.y)};
}

Turn turn_of(Direction direction) {
  constexpr std::array<Turn, kDirections.size()> kTurns{{{},
                                                         {.mirrors_y = true, .transposes = true},
                                                         {.mirrors_x = true, .mirrors_y = true},
                                                         {.mirrors_x = true, .transposes = true},
                                                         {.mirrors_x = true},
                                                         {.mirrors_y = true},
                                                         {.transposes = true},
                                                         {.mirrors_x = true, .mirrors_y = true, .transposes = true},
                                                         {}}};
  return kTurns.at(static_cast<std::size_t>(direction));
}

std::string text_of(const Rect& rect) {
  return "<" + std::to_string(rect.x) + "," + std::to_string(rect.y) + "," + std::to_string(rect.width) + "," +
         std::to_string(rect.height) + ">";
}

std::string text_of(Size size) { return std::to_string(size.width) + "x" + std::to_string(size.height); }

Rect checked_crop(const Rect& crop, Size frame) {
  if (crop.empty()) return {0, 0, frame.width, frame.height};
  if (crop.clipped_to(frame.width, frame.height) == crop) return crop;
  throw std::runtime_error("crop=" + text_of(crop) + " reaches outside the frame of " + text_of(frame));
}

bool has_shape(Size size, double aspect) {
  // Just under 2, so that the last bit of `aspect` does not decide about a side that is off by exactly 2.
  constexpr double kRoundingPixels = 2 - 1e-6;
  return std::abs(size.width - (size.height * aspect)) < kRoundingPixels ||
         std::abs(size.height - (size.width / aspect)) < kRoundingPixels;
}

Framing framing_of(const StreamConfig& config, const Settings& settings, bool interlaced) {
  const Size output = config.output_size();
  Framing framing{checked_crop(settings.crop, config.input_size()),
                  turn_of(settings.direction),
                  {0, 0, output.width, output.height}};
  if (settings.lens_model != LensModel::kNone) framing.lens.emplace(settings, config.input_size());
  const double shape = framing.crop.width * config.input_pixel_aspect / framing.crop.height;
  const double aspect = (framing.turn.transposes ? 1 / shape : shape) / config.output_pixel_aspect;
  if (!settings.adds_borders || has_shape(output, aspect)) return framing;
  const PixelFormat& pixels = *config.output.pixels;
  if (output.width > output.height * aspect) {
    const auto [x, width] = centred(output.height * aspect, output.width, 1 << pixels.chroma_shift_x);
    framing.placement = {x, 0, width, output.height};
  } else {
    const auto [y, height] =
        centred(output.width / aspect, output.height, (interlaced ? 2 : 1) << pixels.chroma_shift_y);
    framing.placement = {0, y, output.width, height};
  }
  return framing;
}

}  // namespace tonemap
