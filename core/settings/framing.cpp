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

}  // namespace

Rect Framing::shown_at(const Rect& input) const {
  const Rect part = input.clipped_to(crop).moved_by(-crop.x, -crop.y);
  if (part.empty()) return {};
  Extent across = rescaled({part.x, part.width}, crop.width, rendered_size().width, turn.mirrors_x);
  Extent down = rescaled({part.y, part.height}, crop.height, rendered_size().height, turn.mirrors_y);
  if (turn.transposes) std::swap(across, down);
  return {placement.x + across.start, placement.y + down.start, across.length, down.length};
}

Position Framing::to_source(Position output) const {
  Position share{(output.x - placement.x) / placement.width, (output.y - placement.y) / placement.height};
  if (turn.transposes) std::swap(share.x, share.y);
  return {crop.x + (crop.width * (turn.mirrors_x ? 1 - share.x : share.x)),
          crop.y + (crop.height * (turn.mirrors_y ? 1 - share.y : share.y))};
}

Position Framing::to_output(Position input) const {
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
