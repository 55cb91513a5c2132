#include "tests/reference/samples.h"

#include <algorithm>
#include <cmath>

#include "tests/reference/color.h"

namespace reference {
namespace {

int floor_mod(int value, int divisor) { return ((value % divisor) + divisor) % divisor; }
int divide_up(int value, int divisor) { return (value + divisor - 1) / divisor; }

double variance(const Rgb& moments) {
  return std::max((moments[2] / moments[0]) - std::pow(moments[1] / moments[0], 2), 0.0);
}

Rgb window_sum(const Image& grid, int x, int y, int reach) {
  Rgb total{};
  for (int row = std::max(y - reach, 0); row <= std::min(y + reach, grid.height - 1); ++row) {
    for (int column = std::max(x - reach, 0); column <= std::min(x + reach, grid.width - 1); ++column) {
      for (std::size_t part = 0; part < 3; ++part) total[part] += grid.at(column, row)[part];
    }
  }
  return total;
}

}  // namespace

// Reference white lies on node 566.
double Axis::stops() const { return span != 0 ? 8 : std::log2(1 + 1e4) * kLastNode / 566; }

double Axis::closed(double level) const {
  double result = level;
  for (const auto& [start, end, kept] : gaps) {
    result -= (end - start - kept) * std::clamp((level - start) / (end - start), 0.0, 1.0);
  }
  return result;
}

double Axis::position(double level) const {
  return std::clamp(span != 0 ? (closed(level) - low) / span : std::log2(1 + (level * 1e4)) / stops(), 0.0, 1.0);
}

double Axis::level(double position) const {
  if (span == 0) return (std::exp2(position * stops()) - 1) / 1e4;
  const double closed_level = low + (position * span);
  double result = closed_level;
  for (const auto& [start, end, kept] : gaps) {
    result += (end - start - kept) * std::clamp((closed_level - closed(start)) / kept, 0.0, 1.0);
  }
  return result;
}

bool Axis::is_lit(double position) const {
  return span != 0 ? position > 0 && position < 1 : position * kLastNode >= 25;
}

Samples::Samples(const Plane& levels, const Region& region)
    : size_{0, 0, levels.width, levels.height},
      cell_pixels_(4 * divide_up(std::max(levels.width, levels.height), 480)),
      origin_x_(-floor_mod(-region.x, cell_pixels_)),
      origin_y_(-floor_mod(-region.y, cell_pixels_)),
      cells_(divide_up(levels.width - origin_x_, cell_pixels_), divide_up(levels.height - origin_y_, cell_pixels_)) {
  const int step = cell_pixels_ / 4;
  for (int top = origin_y_; top < levels.height; top += step) {
    const int row = (top - region.y) / step;
    for (int left = origin_x_; left < levels.width; left += step) {
      const int cell_x = (left - origin_x_) / cell_pixels_;
      const int cell_y = (top - origin_y_) / cell_pixels_;
      Cell& cell = cells_.at(cell_x, cell_y);
      cell.metered = region.holds(origin_x_ + (cell_x * cell_pixels_), origin_y_ + (cell_y * cell_pixels_));
      const Region inside = cell.metered ? region : Region{0, 0, levels.width, levels.height};
      const int right = inside.x + inside.width;
      const int bottom = inside.y + inside.height;
      const int x = std::min(left + floor_mod(row, step), right - 1);
      const int y = std::min(top + ((step - 1) / 2) + (step % 2 == 0 ? floor_mod(row, 2) : 0), bottom - 1);
      if (left >= right || top >= bottom || x < 0 || y < 0 || levels.at(x, y) < 0) continue;
      cell.levels.push_back(levels.at(x, y));
      if (cell.metered) metered_levels_.push_back(levels.at(x, y));
    }
  }
  std::ranges::sort(metered_levels_);
}

Image Samples::moments(const Axis& axis) const {
  return Image::of(cells_.width, cells_.height, [&](int x, int y) {
    std::vector<double> stops;
    for (const double level : cells_.at(x, y).levels) {
      if (axis.is_lit(axis.position(level))) stops.push_back(axis.position(level) * axis.stops());
    }
    std::ranges::sort(stops);
    const std::size_t trimmed = stops.size() >= 8 ? 1 : 0;
    Rgb sums{};
    for (std::size_t index = trimmed; index + trimmed < stops.size(); ++index) {
      sums = {sums[0] + 1, sums[1] + stops[index], sums[2] + (stops[index] * stops[index])};
    }
    return scaled(sums, cells_.at(x, y).metered ? 1 : 1e-4);
  });
}

double Samples::activity_stops(const Axis& axis) const {
  double total = 0;
  int count = 0;
  for (const Rgb& cell : moments(axis).cells) {
    if (cell[0] < 2) continue;
    total += std::sqrt(variance(cell));
    ++count;
  }
  return total / std::max(count, 1);
}

std::vector<double> Samples::thumbnail(const Axis& axis) const {
  Region metered{cells_.width, cells_.height};
  cells_.each([&](int x, int y) {
    if (!cells_.at(x, y).metered) return;
    metered.x = std::min(metered.x, x);
    metered.y = std::min(metered.y, y);
    metered.width = x + 1 - metered.x;
    metered.height = y + 1 - metered.y;
  });
  Image parts(16, 9);
  cells_.each([&](int x, int y) {
    const Cell& cell = cells_.at(x, y);
    if (!cell.metered || cell.levels.empty()) return;
    Rgb& part = parts.at((x - metered.x) * 16 / metered.width, (y - metered.y) * 9 / metered.height);
    part[0] += 1;
    for (const double level : cell.levels) part[1] += axis.position(level) / static_cast<double>(cell.levels.size());
  });
  std::vector<double> levels;
  for (const Rgb& part : parts.cells) {
    if (part[0] > 0) levels.push_back(axis.level(part[1] / part[0]));
  }
  return levels;
}

Plane Samples::detail_stops(const Axis& axis, const Plane& positions) const {
  const Image cells = moments(axis);
  const Image textures = Image::of(cells.width, cells.height, [&](int x, int y) {
    return Rgb{cells.at(x, y)[0] > 0 ? cells.at(x, y)[0] * variance(cells.at(x, y)) : 0};
  });
  const Image fits = Image::of(cells.width, cells.height, [&](int x, int y) {
    if (cells.at(x, y)[0] == 0) return Rgb{};
    const Rgb window = window_sum(cells, x, y, 2);
    const double within_cells = window_sum(textures, x, y, 2)[0] / window[0] / (variance(window) + 0.002);
    const double kept = std::clamp((10 * within_cells) - 0.5, 0.0, 1.0) / (1 + std::pow(variance(window) / 0.45, 4));
    return scaled({1, kept, kept * window[1] / window[0]}, cells.at(x, y)[0]);
  });
  const Image means = Image::of(cells.width + 2, cells.height + 2, [&](int x, int y) {
    const Rgb sum = window_sum(fits, x - 1, y - 1, 1);
    return sum[0] > 0 ? scaled(sum, 1 / sum[0]) : Rgb{};
  });
  return Plane::of(positions.width, positions.height, [&](int x, int y) {
    const double across = ((((x + 0.5) * size_.width / positions.width) - origin_x_) / cell_pixels_) + 0.5;
    const double down = ((((y + 0.5) * size_.height / positions.height) - origin_y_) / cell_pixels_) + 0.5;
    const int column = static_cast<int>(across);
    const int row = static_cast<int>(down);
    const Rgb weights{0, positions.at(x, y) * axis.stops(), -1};
    const auto along = [&](int at) {
      return std::lerp(dot(weights, means.at(column, at)), dot(weights, means.at(column + 1, at)), across - column);
    };
    return std::lerp(along(row), along(row + 1), down - row);
  });
}

}  // namespace reference
