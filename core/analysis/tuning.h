// The constants with which a scene is measured, and with which the curve adapts to it. The range after a constant is
// where it still gives a reasonable picture. A code is an output value from 0 to 1 for a BT.1886 display, and a slope
// is in codes per stop.
#pragma once

namespace tonemap::tuning {

// Measuring.

// Samples below 0.1 nit are ignored as letterbox bars while they cover less than kMostBarShare of the frame. (A
// portrait picture in a landscape frame leaves 68%.) From kNoBarsShare on they count in full.
inline constexpr float kMostBarShare = 0.7F;  // 0.7 to 1
inline constexpr float kNoBarsShare = 0.9F;   // 0.7 to 1
// The peak is the level that one sample in this many exceeds.
inline constexpr unsigned kOneStrayIn = 5000;  // 1000 to 50000
// The shoulder ends at the mean of the samples between these two quantiles, counting only samples above
// kShoulderLeastNits.
inline constexpr float kShoulderLowRank = 0.97F;     // 0.9 to 1
inline constexpr float kShoulderHighRank = 0.995F;   // 0.9 to 1
inline constexpr float kShoulderLeastNits = 13.05F;  // 5 to 30
// A brighter stop lengthens the shoulder in full if it holds this share of the samples.
inline constexpr float kGlowSharePerStop = 7e-4F;  // 2e-4 to 5e-3

// `adaptive`, on HDR.

// A scene whose spread is below kNarrowStops is narrow, and one above kBroadStops is broad.
inline constexpr float kNarrowStops = 0.5F;  // 0 to 2
inline constexpr float kBroadStops = 3.5F;   // 2 to 6
// The spread leaves out this share of the samples at each end.
inline constexpr float kSpreadTail = 0.05F;  // 0.01 to 0.1
// The steepest curve, in a narrow and in a broad scene. The plain rendition has 0.13 at mid-grey.
inline constexpr float kNarrowSlope = 0.13F;  // 0.1 to 0.3
inline constexpr float kBroadSlope = 0.22F;   // 0.1 to 0.3
// The slope that local contrast gives to texture in a broad scene.
inline constexpr float kBroadDetailSlope = 0.25F;  // 0.13 to 0.45
// Both slopes are lowered until texture spans at most kBusyCodes, but not below kBusiestSlope.
inline constexpr float kBusyCodes = 0.1F;      // 0.05 to 0.2
inline constexpr float kBusiestSlope = 0.08F;  // 0.05 to 0.2
// The key of a narrow scene is shown at the luminance key / (key + kHalfLightLevel).
inline constexpr float kHalfLightLevel = 0.55F;  // 0.3 to 1
inline constexpr float kMidGreyLevel = 0.18F;    // 0.3 to 1
// The mean of a broad scene is moved this fraction of the way to kMeanCode.
inline constexpr float kPullToMean = 0.75F;  // 0.5 to 1
inline constexpr float kMeanCode = 0.48F;    // 0.4 to 0.55
// The share of a plain photographic curve, which gives the histogram's curve a toe and a shoulder.
inline constexpr float kPhotographicShare = 0.45F;  // 0.2 to 0.7
// That curve reaches white no sooner than this far above the key.
inline constexpr float kLeastShoulderStops = 4;  // 3 to 8
// The weight of an empty stop inside the scene, where one that held everything would weigh 1.
inline constexpr float kEmptyStopWeight = 0.05F;  // 0.01 to 0.2
// The step of the histogram's blur, in nodes.
inline constexpr int kBlurStepNodes = 3;  // 1 to 10

// `adaptive`, on SDR.

// The darkest quarter is lifted towards kGoodShadowCode. kLiftExponent softens the lift, and kMostLift caps the slope
// at black.
inline constexpr float kGoodShadowCode = 0.32F;  // 0.2 to 0.4
inline constexpr float kLiftExponent = 0.85F;    // 0.5 to 1
inline constexpr float kMostLift = 3.2F;         // 2 to 4
// As the brightest tenth of the picture rises between these two codes, the lift is confined to the shadows.
inline constexpr float kDullHighlightsCode = 0.3F;    // 0.2 to 0.9
inline constexpr float kBrightHighlightsCode = 0.7F;  // 0.2 to 0.9
// Texture gets this many times its original contrast.
inline constexpr float kSdrDetailFactor = 1.1F;  // 1 to 1.3

// `adaptive`, on thermal counts. These mirror the constants for HDR, with the linear axis treated as eight stops.

inline constexpr float kCountSlope = 0.6F;             // 0.3 to 1
inline constexpr float kCountDetailSlope = 0.45F;      // 0.2 to 0.6
inline constexpr float kCountMeanCode = 0.42F;         // 0.35 to 0.5
inline constexpr float kCountEmptyStopWeight = 0.12F;  // 0.05 to 0.3
inline constexpr int kCountBlurStepNodes = 8;          // 2 to 16
// A warm object gets kFirstCountHeadroomCodes at once, and kCountHeadroomCodes if it stays for two frames. It uses half
// of that at an excess of kHalfCountHeadroomStops.
inline constexpr float kFirstCountHeadroomCodes = 0.08F;  // 0.04 to 0.1
inline constexpr float kCountHeadroomCodes = 0.28F;       // 0.15 to 0.35
inline constexpr float kHalfCountHeadroomStops = 2;       // 0.5 to 3

// Sharing out slopes by the histogram.

// A stop weighs its share of the samples to this power.
inline constexpr float kCrowdingExponent = 0.75F;  // 0.5 to 1
// Stops beyond the kRareShare of samples at each end get the weight kOutsideWeight.
inline constexpr float kRareShare = 4e-4F;       // 1e-4 to 2e-3
inline constexpr float kOutsideWeight = 0.004F;  // 0.001 to 0.02
// A curve that ends below white is stretched, but by no more than the inverse of this.
inline constexpr float kLeastSpentCodes = 0.8F;  // 0.7 to 1

// Local contrast.

// The most stops of output per stop of detail, and the gain for each multiple of the plain slope that the curve lacks.
inline constexpr float kMostDetailGain = 1.1F;      // 1 to 3
inline constexpr float kDetailPerMissingSlope = 3;  // 2 to 5
// In the shadows of HDR, texture gets at most this many times its plain contrast.
inline constexpr float kMostShadowDetailFactor = 2.5F;  // 1.5 to 4
// The variance, in stops squared, at which a window is half texture and half edge.
inline constexpr float kEdgeVariance = 0.45F;  // 0.2 to 1
// The variance below which the steps of a 10-bit sky are no texture.
inline constexpr float kCalmVariance = 2e-3F;  // 5e-4 to 1e-2
// A window counts as texture as the fraction of its variance within cells rises from kGradientShare to kTextureShare. A
// smooth gradient has 0.04.
inline constexpr float kGradientShare = 0.05F;  // 0.04 to 0.3
inline constexpr float kTextureShare = 0.15F;   // 0.04 to 0.3

// Over time.

// In one adaptation time the picture's mean may drift by kCalmDriftCodes, plus kDriftPerChangeCodes times the fraction
// of the scene that changed.
inline constexpr float kCalmDriftCodes = 2.2F / 255;        // 1 to 5 eight-bit codes
inline constexpr float kDriftPerChangeCodes = 90.0F / 255;  // 50 to 110 eight-bit codes
// A change is abrupt if it is kAbruptness times the previous frame's, and at least kLeastAbruptStops.
inline constexpr float kAbruptness = 2.5F;            // 2 to 4
inline constexpr float kLeastAbruptStops = 0.5F / 6;  // 0.05 to 0.2
// An abrupt change is a cut if kCutShare of the frame differs from the median change by kCutStops, or if the median
// change exceeds kLightsOnStops.
inline constexpr float kCutShare = 1.0F / 3;   // 0.25 to 0.5
inline constexpr float kCutStops = 0.5F;       // 0.3 to 1
inline constexpr float kLightsOnStops = 3.5F;  // 2.5 to 5
// It is no cut if kStillShare of the frame changed by less than kStillStops plus the usual motion.
inline constexpr float kStillShare = 0.25F;  // 0.15 to 0.4
inline constexpr float kStillStops = 0.06F;  // 0.03 to 0.15
// An abrupt change this large that is not a cut may be a flash, so adaptation ignores its first frame.
inline constexpr float kFlashStops = 0.25F;  // 0.15 to 0.5
// A thermal picture with less than this share of its due contrast jumps to its own curve.
inline constexpr float kFlattenedShare = 0.25F;  // 0.1 to 0.35
// A frame is part of a fade-in if kFadeShare of it became brighter. The curve then lags by at most kFadeLagStops.
inline constexpr float kFadeShare = 0.8F;      // 0.7 to 0.95
inline constexpr float kFadeLagStops = 0.05F;  // 0.03 to 0.1
// Counts rise with every jitter of their offset, so their spread must also grow by this much.
inline constexpr float kLeastCountFadeStops = 0.02F;  // 0.01 to 0.04

// After a new estimate of a sensor, the picture's mean drifts by this share of white for each adaptation-time, and the
// old curve's share falls by no more than the second.
inline constexpr float kFadeDriftCodes = 0.27F;  // 0.2 to 0.33
inline constexpr float kQuickestFade = 4;        // 2 to 8

}  // namespace tonemap::tuning
