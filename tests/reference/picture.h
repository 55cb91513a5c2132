// The reference is the manual's maths in double precision, written for reading. It shares no code with the engines.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace reference {

template <class T>
struct Grid {
  int width = 0;
  int height = 0;
  std::vector<T> cells;

  Grid() = default;
  Grid(int columns, int rows, const T& fill = {})
      : width(columns), height(rows), cells(static_cast<std::size_t>(columns) * rows, fill) {}

  // `make(x, y)` gives each cell.
  static Grid of(int columns, int rows, const auto& make) {
    Grid grid(columns, rows);
    grid.each([&](int x, int y) { grid.at(x, y) = make(x, y); });
    return grid;
  }

  void each(const auto& visit) const {
    for (int y = 0; y < height; ++y) {
      for (int x = 0; x < width; ++x) visit(x, y);
    }
  }

  T& at(int x, int y) { return cells[(static_cast<std::size_t>(y) * width) + x]; }
  const T& at(int x, int y) const { return cells[(static_cast<std::size_t>(y) * width) + x]; }
  bool operator==(const Grid&) const = default;
};

using Rgb = std::array<double, 3>;
using Plane = Grid<double>;
using Image = Grid<Rgb>;

// Y, Cb, Cr or R, G, B; then alpha. Absent planes are empty.
using Picture = std::array<Plane, 4>;

enum class Model : std::uint8_t { kYuv, kRgb, kGray };
enum class Curve : std::uint8_t { kPower, kSrgb, kPq, kHlg, kLinear, kCounts };

// x and y of red, green, blue and white.
using Gamut = std::array<double, 8>;
inline constexpr Gamut kRec709{0.64, 0.33, 0.30, 0.60, 0.15, 0.06, 0.3127, 0.3290};

// What a picture's codes mean.
struct Encoding {
  Model model = Model::kYuv;
  int bits = 8;  // 0 is floating point
  int alpha_bits = 0;
  int chroma_step_x = 1;
  int chroma_step_y = 1;
  bool cosited_x = false;
  bool cosited_y = false;
  bool full_range = false;
  bool interlaced = false;
  Curve curve = Curve::kPower;
  double gamma = 2.4;
  Gamut gamut = kRec709;
  double kr = 0.2126;
  double kb = 0.0722;
  bool is_mosaic = false;  // then it is grey counts
  int red_x = 0;
  int red_y = 0;
  int width = 0;  // of an output; 0 keeps the input's
  int height = 0;
  int block_width = 1;          // the pixels that share their words or their chroma
  bool smooths_chroma = false;  // co-sited chroma is the 1-2-1 mean of its pixel and those beside it

  bool operator==(const Encoding&) const = default;
};

struct Region {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;

  bool holds(int px, int py) const { return px >= x && px < x + width && py >= y && py < y + height; }
};

}  // namespace reference
