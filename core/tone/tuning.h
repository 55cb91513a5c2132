// The constants that shape the tone curves. The range after a constant is where it still gives a reasonable picture. A
// code is an output value from 0 to 1 for a BT.1886 display, and a slope is in codes per stop.
#pragma once

namespace tonemap::tuning {

// `natural`.

// A scene with a brighter key than this is dimmed by the square root of the excess.
inline constexpr float kKeyNits = 21;  // 10 to 30
// Contrast rises by kContrastPerStop for each stop of dimming, up to kMostContrastStops. The HDR look adds
// kLookContrast.
inline constexpr float kContrastPerStop = 0.06F;   // 0 to 0.15
inline constexpr float kMostContrastStops = 1.5F;  // 1 to 3
inline constexpr float kLookContrast = 0.055F;     // 0 to 0.08
// Contrast leaves this code where it is.
inline constexpr float kPivotCode = 0.44F;  // 0.4 to 0.5
// The toe of the HDR look halves this luminance, and subtracts about as much from brighter shadows.
inline constexpr float kToeNits = 0.2F;  // 0.1 to 0.3
// Codes below the knee are left as they are.
inline constexpr float kKneeCode = 0.51F;  // 0.45 to 0.7
// The HDR look fades in as the peak rises from kLookStartStops to kLookFullStops above white, so SDR in an HDR
// container is left alone.
inline constexpr float kLookStartStops = 0.1F;  // 0 to 0.3
inline constexpr float kLookFullStops = 0.6F;   // 0.5 to 1.5

// The headroom for what is brighter than the shoulder's end.

// The most codes that the headroom takes, and the excess of light at which it takes half of them.
inline constexpr float kHeadroomCodes = 0.026F;    // 0.024 to 0.03
inline constexpr float kHalfHeadroomStops = 0.2F;  // 0.1 to 1
// The curve is compressed to make room over this many times the headroom.
inline constexpr float kHeadroomBlend = 1.6F;  // 1.2 to 3

// `dehaze`.

// This share of the samples at each end becomes black and white.
inline constexpr float kHazeTail = 0.005F;  // 0.001 to 0.01
// A picture that spans less than kFlatCodes is left alone. From kHazyCodes on it is stretched in full.
inline constexpr float kFlatCodes = 0.06F;  // 0.03 to 0.08
inline constexpr float kHazyCodes = 0.18F;  // 0.12 to 0.25
// The steepest stretch.
inline constexpr float kMostDehazeGain = 4;  // 2 to 6

// HDR output.

// Light is kept as it is up to at least this share of the output's peak.
inline constexpr float kLeastKneeShare = 0.42F;  // 0.25 to 0.6

}  // namespace tonemap::tuning
