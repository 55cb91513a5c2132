// Colour spaces: what the codes of a frame mean, and the matrices between them.
#pragma once

#include <array>
#include <cstdint>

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

enum class Transfer : std::uint8_t {
  kGamma,  // a pure power law; 2.4 is the EOTF of BT.1886
  kSrgb,
  kPq,
  kHlg,
  kLinear,  // light, with 1 at reference white; floats may exceed it
  kCounts,  // a sensor's raw readings, with any offset
};

constexpr bool is_hdr(Transfer transfer) { return transfer == Transfer::kPq || transfer == Transfer::kHlg; }

inline constexpr int kLeastHdrBits = 10;
inline constexpr double kDisplayGamma = 2.4;
inline constexpr double kPqPeakNits = 10000;
inline constexpr double kHlgPeakNits = 1000;
inline constexpr double kHlgSystemGamma = 1.2;  // of a display with that peak

struct Colorimetry {
  Transfer transfer = Transfer::kGamma;
  double gamma = kDisplayGamma;
  Primaries primaries = kRec709;
  double kr = 0.2126;  // the luma weights of the Y'CbCr matrix
  double kb = 0.0722;
  bool full_range = false;
  bool cosited_x = false;  // chroma lies on the first luma sample of its block, not in the middle
  bool cosited_y = false;
  bool operator==(const Colorimetry&) const = default;
};

using Vector3 = std::array<double, 3>;
using Matrix3 = std::array<Vector3, 3>;

Matrix3 operator*(const Matrix3& left, const Matrix3& right);
Vector3 operator*(const Matrix3& matrix, const Vector3& vector);
Matrix3 diagonal(const Vector3& entries);

Vector3 luminance_weights(const Primaries& primaries);

// The matrix from linear RGB in one set of primaries to another. The white point is adapted by the Bradford transform.
Matrix3 convert_primaries(const Primaries& from, const Primaries& to);

// The EOTF, or for HLG the inverse OETF. A result of 1 is 10,000 nits for PQ, the peak of scene light for HLG, and
// white otherwise.
double signal_to_light(const Colorimetry& colorimetry, double signal);

}  // namespace tonemap
