// Colour spaces: what the codes of a frame mean, and the matrices between them.
#pragma once

#include <array>
#include <cstdint>

#include "core/format/transfer.h"

namespace tonemap {

// CIE 1931 x and y.
struct Chromaticity {
  double x;
  double y;
  bool operator==(const Chromaticity&) const = default;
};

struct Primaries {
  Chromaticity red;
  Chromaticity green;
  Chromaticity blue;
  Chromaticity white;
  bool operator==(const Primaries&) const = default;
};

inline constexpr Chromaticity kD65{0.3127, 0.3290};
inline constexpr Chromaticity kEqualEnergy{1.0 / 3, 1.0 / 3};
inline constexpr Primaries kRec709{{0.64, 0.33}, {0.30, 0.60}, {0.15, 0.06}, kD65};
inline constexpr Primaries kRec2020{{0.708, 0.292}, {0.170, 0.797}, {0.131, 0.046}, kD65};

struct CameraLog;

struct Colorimetry {
  Transfer transfer = Transfer::kGamma;
  double gamma = kDisplayGamma;
  Primaries primaries = kRec709;
  double kr = 0.2126;  // the luma weights of the Y'CbCr matrix
  double kb = 0.0722;
  bool full_range = false;
  bool cosited_x = false;  // chroma lies on the first luma sample of its block, not in the middle
  bool cosited_y = false;
  const CameraLog* camera_log = nullptr;  // set for Transfer::kCameraLog

  const TransferFunction& function() const { return transfer_function(transfer); }
  double light_of(double signal) const { return function().to_light(signal, *this); }
  bool operator==(const Colorimetry&) const = default;
};

using Vector3 = std::array<double, 3>;
using Matrix3 = std::array<Vector3, 3>;

Matrix3 operator*(const Matrix3& left, const Matrix3& right);
Vector3 operator*(const Matrix3& matrix, const Vector3& vector);
Matrix3 inverse(const Matrix3& matrix);
Matrix3 diagonal(const Vector3& entries);

Vector3 luminance_weights(const Primaries& primaries);

// The matrix from linear RGB in one set of primaries to another. The white point is adapted by the Bradford transform.
Matrix3 convert_primaries(const Primaries& from, const Primaries& to);

}  // namespace tonemap
