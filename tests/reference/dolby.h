// Dolby Vision profile 5: what an RPU holds, and the light that it makes of a pixel.
#pragma once

#include <vector>

#include "tests/reference/color.h"

namespace reference {

// The constant, and then one coefficient for each order, or seven if it is MMR.
struct Piece {
  std::vector<double> coefficients{0, 1};
  bool is_mmr = false;
};

struct Reshaping {
  std::vector<int> pivots{0, 1023};  // 10-bit codes
  std::vector<Piece> pieces{Piece{}};
};

// The defaults are IPT, and the undoing of 2% of crosstalk.
struct Dolby {
  std::array<Reshaping, 3> curves;
  Matrix to_signal{
      {{1, 799 / 8192.0, 1681 / 8192.0}, {1, -933 / 8192.0, 1091 / 8192.0}, {1, 267 / 8192.0, -5545 / 8192.0}}};
  Rgb offset{0, 0.5, 0.5};
  Matrix to_lms{{{17081 / 16384.0, -349 / 16384.0, -349 / 16384.0},
                 {-349 / 16384.0, 17081 / 16384.0, -349 / 16384.0},
                 {-349 / 16384.0, -349 / 16384.0, 17081 / 16384.0}}};

  // In BT.2020, of three samples from 0 to 1.
  Rgb nits_of(const Rgb& samples) const;
};

}  // namespace reference
