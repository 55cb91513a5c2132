// The sample grid on which a frame is measured, and the local detail that is fitted on it.
#pragma once

#include <vector>

#include "tests/reference/picture.h"

namespace reference {

inline constexpr int kLastNode = 1023;

// Places a level from 0 to 1: in stops of light or, if `span` is not 0, in counts.
struct Axis {
  double low = 0;
  double span = 0;
  // Stretches of counts that are all but left out: their start, their end, and the length that they keep.
  std::vector<Rgb> gaps;

  // With the gaps closed, as `low` and `span` are.
  double closed(double level) const;

  double stops() const;
  double position(double level) const;
  double level(double position) const;
  bool is_lit(double position) const;
};

class Samples {
 public:
  Samples(const Plane& levels, const Region& region);

  const std::vector<double>& metered_levels() const { return metered_levels_; }

  // The mean standard deviation within a cell.
  double activity_stops(const Axis& axis) const;

  // The mean level of each of 16 by 9 parts of the metered region that has any cell.
  std::vector<double> thumbnail(const Axis& axis) const;

  // Of each pixel, given its position on the axis: what an edge-preserving blur takes away. `positions` may
  // be of the picture at another size.
  Plane detail_stops(const Axis& axis, const Plane& positions) const;

 private:
  struct Cell {
    std::vector<double> levels;
    bool metered = false;
  };

  // Weight, sum and sum of squares.
  Image moments(const Axis& axis) const;

  Region size_;
  int cell_pixels_;
  int origin_x_;
  int origin_y_;
  Grid<Cell> cells_;
  std::vector<double> metered_levels_;
};

}  // namespace reference
