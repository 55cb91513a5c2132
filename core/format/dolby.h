// The per-frame metadata of Dolby Vision: reshaping curves and colour matrices.
#pragma once

#include <array>
#include <cstdint>

#include "core/base/line_table.h"
#include "core/format/colorimetry.h"

namespace tonemap {

inline constexpr bool kHasDolby = TONEMAP_HAS_DOLBY != 0;

inline constexpr int kMaxDolbyPieces = 8;
inline constexpr int kMmrOrders = 3;
inline constexpr int kMmrTerms = 8;

// Multivariate multiple regression: a sum over the products of the three samples, and their powers. Bit i of a
// term's index says whether sample i is a factor, so term 0 is the constant. A polynomial is a special case.
struct DolbyPiece {
  std::array<std::array<float, kMmrOrders>, kMmrTerms> coefficients{};
  bool operator==(const DolbyPiece&) const = default;
};

// Reshapes one component. Samples and pivots run from 0 to 1.
struct DolbyCurve {
  int piece_count = 0;
  bool has_mmr = false;  // false if the curve is a polynomial of its own component alone
  std::array<float, kMaxDolbyPieces + 1> pivots{};
  std::array<DolbyPiece, kMaxDolbyPieces> pieces{};
  bool operator==(const DolbyCurve&) const = default;
};

using DolbyCurves = std::array<DolbyCurve, 3>;

struct DolbyColor {
  Vector3 offset{};
  Matrix3 to_signal{};  // from reshaped samples, minus the offset, to PQ signals
  Matrix3 to_lms{};     // from the light of those signals to Hunt-Pointer-Estevez LMS
  bool operator==(const DolbyColor&) const = default;
};

// Profile 5 cannot be shown without its metadata. Profile 8 has a compatible base layer, and is reshaped only if that
// layer is HLG (profile 8.4).
enum class DolbyProfile : std::uint8_t { k5, k8 };

struct DolbyMetadata {
  DolbyCurves curves;
  DolbyColor color;
  DolbyProfile profile = DolbyProfile::k5;
  bool operator==(const DolbyMetadata&) const = default;
};

// The reshaping curves in the form that the shader reads. A table has a node for each 10-bit code, so a discontinuity
// at a pivot is kept.
struct DolbyTables {
  std::array<LineTable, 3> lines;  // used for the curves that have no MMR
  DolbyCurves curves;
};

}  // namespace tonemap
