// The steps of the shader. The plan picks a frame's own, and shade() takes them in this order.
#pragma once

#include <cstdint>

#include "core/base/portable.h"
#include "core/tone/axis.h"

namespace tonemap {

using Steps = std::uint64_t;

namespace step {

constexpr Steps bit(unsigned place) { return Steps{1} << place; }

// Steps from a reader's values to non-linear R'G'B'.
inline constexpr Steps kUnchanged = bit(0);  // R'G'B' goes through as it is, and only kClip and kBackToLight may follow
inline constexpr Steps kFromYuv = bit(1);
inline constexpr Steps kFromRgb = bit(2);
inline constexpr Steps kFromDolby = bit(3);
inline constexpr Steps kMmr = bit(4);        // a Dolby Vision curve uses multivariate multiple regression (MMR)
inline constexpr Steps kChromaMmr = bit(5);  // only chroma uses MMR, with one piece each, as in profile 8.4
inline constexpr Steps kGrey = bit(6);       // one channel stands for all three, up to the palette

// Steps to linear light and its level.
inline constexpr Steps kCounts = bit(7);
inline constexpr Steps kDecompand = bit(8);
inline constexpr Steps kTransfer = bit(9);
inline constexpr Steps kFromHlg = bit(10);
inline constexpr Steps kLinear = bit(11);
inline constexpr Steps kGains = bit(12);
inline constexpr Steps kCameraGamut = bit(34);  // the primaries lie so far out that luminance can be negative
inline constexpr Steps kHighlights = bit(13);   // for HDR output, where a level is the highest channel

// Steps to the output luminance.
inline constexpr Steps kGaps = bit(14);
inline constexpr Steps kStops = bit(15);
inline constexpr Steps kCurve = bit(16);
inline constexpr Steps kLocal = bit(17);
inline constexpr Steps kScaledGuide = bit(33);  // in a scaled picture, a run may span many cells of the guide

// Gamut mapping steps, which give the output colour.
inline constexpr Steps kDehaze = bit(18);
inline constexpr Steps kRollOff = bit(19);
inline constexpr Steps kSdrColor = bit(20);
inline constexpr Steps kScaleLight = bit(21);  // a quicker kSdrColor for equal input and output primaries
inline constexpr Steps kScaleCodes = bit(22);  // between equal pure gammas, a gain in light is a gain on the codes
inline constexpr Steps kEqualize = bit(23);
inline constexpr Steps kClip = bit(24);

// Encoding steps, which give code values.
inline constexpr Steps kToGamma = bit(25);
inline constexpr Steps kToSrgb = bit(26);
inline constexpr Steps kToPq = bit(27);
inline constexpr Steps kToHlg = bit(28);
inline constexpr Steps kAnyEncoding = kToGamma | kToSrgb | kToPq | kToHlg;

// Grading: a palette or a 3D table alone, or else all of grade().
inline constexpr Steps kPalette = bit(29);
inline constexpr Steps kCube = bit(30);
inline constexpr Steps kGrade = bit(31);

// HDR is shrunk as display light. A shader that cannot simply leave out its encoding decodes its finished codes again.
inline constexpr Steps kBackToLight = bit(32);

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
