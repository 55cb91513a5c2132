#include "tests/reference/framing.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace reference {
namespace {

// Equation 8 of Mitchell and Netravali, "Reconstruction filters in computer graphics".
double cubic(double x) {
  constexpr double kB = 1.0 / 3;
  constexpr double kC = 1.0 / 3;
  x = std::abs(x);
  if (x < 1) {
    return (((12 - (9 * kB) - (6 * kC)) * x * x * x) + ((-18 + (12 * kB) + (6 * kC)) * x * x) + 6 - (2 * kB)) / 6;
  }
  if (x >= 2) return 0;
  return (((-kB - (6 * kC)) * x * x * x) + (((6 * kB) + (30 * kC)) * x * x) + (((-12 * kB) - (48 * kC)) * x) +
          (8 * kB) + (24 * kC)) /
         6;
}

// Comes out transposed, so that two calls do both directions.
Plane resampled_rows(const Plane& plane, int start, int length, int new_length, int fields, double lobe_factor) {
  const double ratio = static_cast<double>(length) / new_length;
  const double width = std::max(ratio, 1.0) * fields;
  return Plane::of(plane.height, new_length, [&](int y, int x) {
    if (length == new_length) return plane.at(start + x, y);
    const double centre = start + ((x + 0.5) * ratio) - 0.5;
    double total = 0;
    double weights = 0;
    for (int at = std::max(static_cast<int>(centre - (2 * width)), start);
         at < start + length && at < centre + (2 * width); ++at) {
      if ((at - start) % fields != x % fields) continue;
      const double weight = cubic((at - centre) / width);
      total += weight * (weight < 0 ? lobe_factor : 1) * plane.at(at, y);
      weights += weight;
    }
    return total / weights;
  });
}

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

// 4:2:2 chroma is repeated for every pixel, turned, and then averaged in pairs.
Plane turned_422(const Plane& chroma, int width, const std::string& direction) {
  const Plane full =
      turned(Plane::of(width, chroma.height, [&](int x, int y) { return chroma.at(x / 2, y); }), direction);
  return Plane::of((full.width + 1) / 2, full.height, [&](int x, int y) {
    return (full.at(2 * x, y) + full.at(std::min((2 * x) + 1, full.width - 1), y)) / 2;
  });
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

Plane resampled(const Plane& plane, const Region& region, int width, int height, bool interlaced, double lobe_factor) {
  return resampled_rows(resampled_rows(plane, region.x, region.width, width, 1, lobe_factor), region.y, region.height,
                        height, interlaced ? 2 : 1, lobe_factor);
}

Framing::Framing(const Options& options, const Encoding& output, int input_width, int input_height)
    : crop(options.region("crop", input_width, input_height)),
      direction(options.text("video-direction")),
      width(output.width > 0 ? output.width : input_width),
      height(output.height > 0 ? output.height : input_height),
      placement{0, 0, width, height} {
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
  Picture result;
  for (std::size_t index = 0; index < result.size(); ++index) {
    if (values[index].cells.empty()) continue;
    const int step_x = index == 1 || index == 2 ? output.chroma_step_x : 1;
    const int step_y = index == 1 || index == 2 ? output.chroma_step_y : 1;
    Plane picture = step_x != step_y && is_quarter_turn(direction)
                        ? turned_422(values[index], rendered_width, direction)
                        : turned(values[index], direction);
    if (output.interlaced && (direction == "vert" || direction == "180")) {
      picture = with_own_fields(picture, rendered_height);
    }
    result[index] = Plane((width + step_x - 1) / step_x, (height + step_y - 1) / step_y, index == 3 ? 1 : 0);
    picture.each([&](int x, int y) {
      result[index].at((placement.x / step_x) + x, (placement.y / step_y) + y) = picture.at(x, y);
    });
  }
  return result;
}

bool Framing::is_left(int x, int y) const {
  const bool is_reversed = direction == "90r" || direction == "180" || direction == "horiz" || direction == "ur-ll";
  const int length = is_quarter_turn(direction) ? crop.height : crop.width;
  const int place = is_quarter_turn(direction) ? y : x;
  return 2 * (is_reversed ? length - 1 - place : place) < length;
}

}  // namespace reference
