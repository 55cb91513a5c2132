#include "core/format/colorimetry.h"

#include <algorithm>
#include <cmath>

namespace tonemap {
namespace {

constexpr Matrix3 kBradford{{{0.8951, 0.2664, -0.1614}, {-0.7502, 1.7135, 0.0367}, {0.0389, -0.0685, 1.0296}}};

Vector3 white_xyz(const Primaries& primaries) {
  const auto [x, y] = primaries.white;
  return {x / y, 1, (1 - x - y) / y};
}

// The RGB to XYZ matrix of a set of primaries, derived as in SMPTE RP 177.
Matrix3 rgb_to_xyz(const Primaries& primaries) {
  const auto& [r, g, b, white] = primaries;
  const Matrix3 directions{{{r.x, g.x, b.x}, {r.y, g.y, b.y}, {1 - r.x - r.y, 1 - g.x - g.y, 1 - b.x - b.y}}};
  return directions * diagonal(inverse(directions) * white_xyz(primaries));
}

}  // namespace

Matrix3 inverse(const Matrix3& matrix) {
  Matrix3 adjugate{};
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column) {
      const Vector3& next = matrix[(row + 1) % 3];
      const Vector3& last = matrix[(row + 2) % 3];
      adjugate[column][row] =
          (next[(column + 1) % 3] * last[(column + 2) % 3]) - (next[(column + 2) % 3] * last[(column + 1) % 3]);
    }
  }
  const double scale = 1 / (matrix * adjugate)[0][0];
  return diagonal({scale, scale, scale}) * adjugate;
}

Vector3 operator*(const Matrix3& matrix, const Vector3& vector) {
  Vector3 product{};
  std::ranges::transform(matrix, product.begin(), [&](const Vector3& row) {
    return (row[0] * vector[0]) + (row[1] * vector[1]) + (row[2] * vector[2]);
  });
  return product;
}

Matrix3 operator*(const Matrix3& left, const Matrix3& right) {
  Matrix3 product{};
  for (int column = 0; column < 3; ++column) {
    const Vector3 image = left * Vector3{right[0][column], right[1][column], right[2][column]};
    for (int row = 0; row < 3; ++row) product[row][column] = image[row];
  }
  return product;
}

Matrix3 diagonal(const Vector3& entries) { return {{{entries[0], 0, 0}, {0, entries[1], 0}, {0, 0, entries[2]}}}; }

Vector3 luminance_weights(const Primaries& primaries) { return rgb_to_xyz(primaries)[1]; }

Matrix3 convert_primaries(const Primaries& from, const Primaries& to) {
  if (from == to) return diagonal({1, 1, 1});
  const Vector3 source = kBradford * white_xyz(from);
  const Vector3 target = kBradford * white_xyz(to);
  const Matrix3 adaptation =
      inverse(kBradford) * diagonal({target[0] / source[0], target[1] / source[1], target[2] / source[2]}) * kBradford;
  return inverse(rgb_to_xyz(to)) * adaptation * rgb_to_xyz(from);
}

}  // namespace tonemap
