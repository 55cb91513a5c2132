// The steps of the shader. The plan picks a frame's own, and shade() takes them in this order.
#pragma once

#include <cstdint>

#include "core/support/portable.h"
#include "core/tone/axis.h"

namespace tonemap {

using Steps = std::uint32_t;

namespace step {

// Steps from a reader's values to non-linear R'G'B'.
inline constexpr Steps kUnchanged = 1U << 0U;  // R'G'B' goes through as it is, and no other step follows
inline constexpr Steps kFromYuv = 1U << 1U;
inline constexpr Steps kFromRgb = 1U << 2U;
inline constexpr Steps kFromDolby = 1U << 3U;
inline constexpr Steps kMmr = 1U << 4U;         // a Dolby Vision curve uses multivariate multiple regression (MMR)
inline constexpr Steps kChromaMmr = 1U << 31U;  // only chroma uses MMR, with one piece each, as in profile 8.4
inline constexpr Steps kGrey = 1U << 5U;        // one channel stands for all three, up to the palette

// Steps to linear light and its level.
inline constexpr Steps kCounts = 1U << 6U;
inline constexpr Steps kDecompand = 1U << 7U;
inline constexpr Steps kTransfer = 1U << 8U;
inline constexpr Steps kFromHlg = 1U << 9U;
inline constexpr Steps kLinear = 1U << 10U;
inline constexpr Steps kGains = 1U << 11U;
inline constexpr Steps kHighlights = 1U << 12U;  // for HDR output, where a level is the highest channel

// Steps to the output luminance.
inline constexpr Steps kGaps = 1U << 13U;
inline constexpr Steps kStops = 1U << 14U;
inline constexpr Steps kCurve = 1U << 15U;
inline constexpr Steps kLocal = 1U << 16U;

// Gamut mapping steps, which give the output colour.
inline constexpr Steps kDehaze = 1U << 17U;
inline constexpr Steps kRollOff = 1U << 18U;
inline constexpr Steps kSdrColor = 1U << 19U;
inline constexpr Steps kScaleLight = 1U << 20U;  // a quicker kSdrColor for equal input and output primaries
inline constexpr Steps kScaleCodes = 1U << 21U;  // between equal pure gammas, a gain in light is a gain on the codes
inline constexpr Steps kEqualize = 1U << 22U;
inline constexpr Steps kClip = 1U << 23U;

// Encoding steps, which give code values.
inline constexpr Steps kToGamma = 1U << 24U;
inline constexpr Steps kToSrgb = 1U << 25U;
inline constexpr Steps kToPq = 1U << 26U;
inline constexpr Steps kToHlg = 1U << 27U;
inline constexpr Steps kAnyEncoding = kToGamma | kToSrgb | kToPq | kToHlg;

// Grading: a palette or a 3D table alone, or else all of grade().
inline constexpr Steps kPalette = 1U << 28U;
inline constexpr Steps kCube = 1U << 29U;
inline constexpr Steps kGrade = 1U << 30U;

}  // namespace step

// Removes the planned steps that this frame's analysis has made unnecessary. The plan is made before the analysis, so
// it lists every step that might be needed.
TONEMAP_SHARED Steps needed_steps(Steps planned, const Axis& axis, const BinRange& bins) {
  Steps spare = axis.has_gaps() ? 0 : step::kGaps;
  if (axis.is_linear()) spare |= step::kStops;
  // A constant frame has no histogram to equalise.
  if (planned & step::kEqualize) spare |= bins.bins_per_stop > 0 ? step::kClip | step::kAnyEncoding : step::kEqualize;
  return planned & ~spare;
}

}  // namespace tonemap
