// The correction of defects and stripes in one plane of codes, frame after frame.
#pragma once

#include "tests/reference/picture.h"

namespace reference {

class Repairer {
 public:
  Repairer(int bits, int site_step) : top_code_((1 << bits) - 1), step_(site_step) {}

  // With `is_alone`, no earlier frame counts. The result is not rounded.
  Plane repaired(const Plane& codes, bool corrects_defects, bool destripes, bool is_alone, double nudge);

 private:
  struct Lines {
    std::vector<double> steps;
    std::vector<double> spreads;
    std::vector<double> wanders;
    double sigma = 0;
    double trust = 0;
    double least_code = 0;
  };

  std::vector<double> neighbours(const Plane& codes, int x, int y) const;
  bool stands_out(const Plane& codes, int x, int y) const;
  void measure_columns(const Plane& codes, Lines& lines) const;
  void try_columns(const Plane& codes, Lines& lines) const;
  std::vector<double> offsets_of(Lines& lines, int count, int length, double nudge) const;

  int top_code_;
  int step_;
  Grid<int> evidence_;
  std::array<Lines, 2> lines_;
  int frames_ = 0;
};

}  // namespace reference
