#include "tests/reference/geometry/framing.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "tests/reference/color.h"
#include "tests/reference/geometry/scaling.h"

namespace reference {
namespace {

bool is_quarter_turn(const std::string& direction) { return direction.starts_with("90") || direction.starts_with("u"); }

Plane turned(const Plane& plane, const std::string& direction) {
  const int right = plane.width - 1;
  const int bottom = plane.height - 1;
  const auto source = [&](int x, int y) {
    if (direction == "90r") return plane.at(y, bottom - x);
    if (direction == "180") return plane.at(right - x, bottom - y);
    if (direction == "90l") return plane.at(right - y, x);
    if (direction == "horiz") return plane.at(right - x, y);
    if (direction == "vert") return plane.at(x, bottom - y);
    if (direction == "ul-lr") return plane.at(y, x);
    return direction == "ur-ll" ? plane.at(right - y, bottom - x) : plane.at(x, y);
  };
  return is_quarter_turn(direction) ? Plane::of(plane.height, plane.width, source)
                                    : Plane::of(plane.width, plane.height, source);
}

bool reverses_rows(const std::string& direction) {
  return direction == "90r" || direction == "180" || direction == "horiz" || direction == "ur-ll";
}

bool reverses_columns(const std::string& direction) {
  return direction == "90l" || direction == "180" || direction == "vert" || direction == "ur-ll";
}

// Turned chroma is resampled to where the output's tags say that it lies. `size` is that of the turned picture.
Plane resited(const Plane& turned_chroma, const Encoding& output, const Region& size, const std::string& direction) {
  std::array to = samplings_of(output, 1);
  std::array from = to;
  if (is_quarter_turn(direction)) std::swap(from[0], from[1]);
  if (reverses_rows(direction)) from[0].first = size.width - from[0].place(turned_chroma.width - 1);
  if (reverses_columns(direction)) from[1].first = size.height - from[1].place(turned_chroma.height - 1);
  if (!output.interlaced) {
    return resampled(turned_chroma, from, {0, 0, size.width, size.height}, to, size.width, size.height);
  }
  from[1] = to[1] = {};
  return resampled(turned_chroma, from, {0, 0, size.width, turned_chroma.height}, to, size.width, turned_chroma.height);
}

// Each field of interlaced 4:2:0 keeps its own chroma when the frame is flipped.
Plane with_own_fields(const Plane& flipped, int luma_rows) {
  if (flipped.height == 1 || flipped.height % 2 == luma_rows % 2) return flipped;
  return Plane::of(flipped.width, flipped.height,
                   [&](int x, int y) { return flipped.at(x, y + 1 < flipped.height ? y + 1 : y - 1); });
}

// The start and the length of a picture between two bars.
std::pair<int, int> between_bars(double length, int side, int block) {
  const int whole = std::min(std::max(static_cast<int>(std::round(length / block)), 1) * block, side);
  return {(side - whole) / (2 * block) * block, whole};
}

}  // namespace

Picture cropped(const Picture& picture, const Encoding& encoding, const Region& region) {
  Picture part;
  for (std::size_t index = 0; index < part.size(); ++index) {
    if (picture[index].cells.empty()) continue;
    const int step_x = index == 1 || index == 2 ? encoding.chroma_step_x : 1;
    const int step_y = index == 1 || index == 2 ? encoding.chroma_step_y : 1;
    // Interlaced 4:2:0 has a row of chroma for each field in every four rows.
    const int rows =
        encoding.interlaced && step_y == 2 ? (region.height + 3) / 4 * 2 : (region.height + step_y - 1) / step_y;
    part[index] =
        Plane::of((region.width + step_x - 1) / step_x, std::min(rows, picture[index].height - (region.y / step_y)),
                  [&](int x, int y) { return picture[index].at((region.x / step_x) + x, (region.y / step_y) + y); });
  }
  return part;
}

Framing::Framing(const Options& options, const Encoding& output, int input_width, int input_height)
    : crop(options.region("crop", input_width, input_height)),
      direction(options.text("video-direction")),
      width(output.width > 0 ? output.width : input_width),
      height(output.height > 0 ? output.height : input_height),
      placement{0, 0, width, height} {
  std::ranges::copy(numbers_in(options.text("fill-color")), fill.begin());
  const bool turns = is_quarter_turn(direction);
  const double aspect = std::pow(static_cast<double>(crop.width) / crop.height, turns ? -1 : 1);
  const bool fits = std::abs(width - (height * aspect)) < 2 - 1e-9 || std::abs(height - (width / aspect)) < 2 - 1e-9;
  if (options.text("add-borders") == "true" && !fits) {
    if (width > height * aspect) {
      std::tie(placement.x, placement.width) = between_bars(height * aspect, width, output.chroma_step_x);
    } else {
      std::tie(placement.y, placement.height) =
          between_bars(width / aspect, height, output.chroma_step_y * (output.interlaced ? 2 : 1));
    }
  }
  rendered_width = turns ? placement.height : placement.width;
  rendered_height = turns ? placement.width : placement.height;
}

Picture Framing::placed(const Picture& values, const Encoding& output) const {
  const Picture bar = values_of(Image(1, 1, fill), output);
  Picture result;
  for (std::size_t index = 0; index < result.size(); ++index) {
    if (values[index].cells.empty()) continue;
    const int step_x = index == 1 || index == 2 ? output.chroma_step_x : 1;
    const int step_y = index == 1 || index == 2 ? output.chroma_step_y : 1;
    Plane picture = turned(values[index], direction);
    if (step_x > 1) picture = resited(picture, output, placement, direction);
    if (output.interlaced && (direction == "vert" || direction == "180")) {
      picture = with_own_fields(picture, rendered_height);
    }
    result[index] = Plane((width + step_x - 1) / step_x, (height + step_y - 1) / step_y, bar[index].at(0, 0));
    picture.each([&](int x, int y) {
      result[index].at((placement.x / step_x) + x, (placement.y / step_y) + y) = picture.at(x, y);
    });
  }
  return result;
}

bool Framing::is_left(int x, int y, const Image& picture) const {
  const int length = is_quarter_turn(direction) ? picture.height : picture.width;
  const int place = is_quarter_turn(direction) ? y : x;
  return 2 * (reverses_rows(direction) ? length - 1 - place : place) < length;
}

}  // namespace reference
