#include "tests/reference/sensor/sensor.h"

#include <algorithm>
#include <cmath>

#include "tests/reference/sensor/denoiser.h"

namespace reference {
namespace {

using Kernel = std::array<std::array<double, 5>, 5>;

// Figure 2 of Malvar, He and Cutler, in eighths.
constexpr Kernel kGreenAtColor{
    {{0, 0, -1, 0, 0}, {0, 0, 2, 0, 0}, {-1, 2, 4, 2, -1}, {0, 0, 2, 0, 0}, {0, 0, -1, 0, 0}}};
constexpr Kernel kRowColorAtGreen{
    {{0, 0, 0.5, 0, 0}, {0, -1, 0, -1, 0}, {-1, 4, 5, 4, -1}, {0, -1, 0, -1, 0}, {0, 0, 0.5, 0, 0}}};
constexpr Kernel kOppositeColor{
    {{0, 0, -1.5, 0, 0}, {0, 2, 0, 2, 0}, {-1.5, 0, 6, 0, -1.5}, {0, 2, 0, 2, 0}, {0, 0, -1.5, 0, 0}}};

}  // namespace

FrontEnd::FrontEnd(const Encoding& input, const Options& options)
    : input_(input),
      has_levels_(options.number("black-level") >= 0 || options.number("white-level") > 0),
      top_code_(input.bits == 0 ? 1 : std::exp2(input.bits) - 1),
      knees_(numbers_in(input.curve == Curve::kCounts ? options.text("decompand") : "")),
      black_(std::max(options.number("black-level"), 0.0)),
      white_(knees_.empty() ? top_code_ : knees_.back()),
      gains_(numbers_in(options.text("channel-gains"))) {
  if (options.number("white-level") > 0) white_ = options.number("white-level");
  if (!knees_.empty() && knees_[0] > 0) knees_.insert(knees_.begin(), {0, 0});
}

double FrontEnd::decompanded(double code) const {
  if (knees_.empty()) return code;
  std::size_t end = 2;
  while (end + 2 < knees_.size() && code > knees_[end]) end += 2;
  return std::lerp(knees_[end - 1], knees_[end + 1], (code - knees_[end - 2]) / (knees_[end] - knees_[end - 2]));
}

double FrontEnd::extension() const {
  if (knees_.empty()) return 1;
  const double first_slope = (knees_[3] - knees_[1]) / knees_[2];
  return std::clamp(white_ / (knees_[1] + (first_slope * knees_[knees_.size() - 2])), 1.0, 1024.0);
}

Rgb FrontEnd::balanced(const Rgb& values) const {
  Rgb light{};
  for (std::size_t channel = 0; channel < 3; ++channel) {
    light[channel] =
        std::min(normalised(values[channel] * top_code_) * gains_[channel], input_.bits == 0 ? HUGE_VAL : 1);
  }
  return light;
}

Image FrontEnd::developed(const Plane& values, bool interpolates) const {
  const auto color_at = [&](int x, int y) {
    return std::abs((x - input_.red_x) % 2) + std::abs((y - input_.red_y) % 2);
  };
  const auto code_at = [&](int x, int y) { return top_code_ * mirrored_at(values, x, y); };
  const auto light = [&](double code, int color) {
    return std::min(normalised(decompanded(code)) * gains_[color], 1.0);
  };
  const auto of_block = [&](int x, int y) {
    Rgb codes{};
    for (int corner = 0; corner < 4; ++corner) {
      const int column = (x / 2 * 2) + (corner % 2);
      const int row = (y / 2 * 2) + (corner / 2);
      codes[color_at(column, row)] += code_at(column, row);
    }
    return clipped({light(codes[0], 0), light(codes[1] / 2, 1), light(codes[2], 2)});
  };
  if (!interpolates) return Image::of(values.width, values.height, of_block);

  const double offset = 0.01 / extension();
  const Plane roots = Plane::of(values.width + 4, values.height + 4, [&](int x, int y) {
    return std::sqrt(std::max(light(code_at(x - 2, y - 2), color_at(x, y)) + offset, 0.0));
  });
  const auto filtered = [&](const Kernel& kernel, int x, int y, bool transposed = false) {
    double total = 0;
    for (int tap = 0; tap < 25; ++tap) {
      total +=
          (transposed ? kernel[tap % 5][tap / 5] : kernel[tap / 5][tap % 5]) * roots.at(x + (tap % 5), y + (tap / 5));
    }
    return total / 8;
  };
  return Image::of(values.width, values.height, [&](int x, int y) {
    Rgb pixel{};
    const int own = color_at(x, y);
    pixel[own] = roots.at(x + 2, y + 2);
    if (own == 1) {
      pixel[color_at(x + 1, y)] = filtered(kRowColorAtGreen, x, y);
      pixel[color_at(x, y + 1)] = filtered(kRowColorAtGreen, x, y, true);
    } else {
      pixel[1] = filtered(kGreenAtColor, x, y);
      pixel[2 - own] = filtered(kOppositeColor, x, y);
    }
    for (double& root : pixel) root = std::pow(std::max(root, 0.0), 2) - offset;
    return clipped(pixel);
  });
}

}  // namespace reference
