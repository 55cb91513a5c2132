// The constants with which a sensor's kind, levels and white balance are estimated. The range after a constant is where
// it still gives a reasonable picture.
#pragma once

namespace tonemap::tuning {

// The axis of thermal counts.

// The axis is this many times as long as the scene's range, to leave room for shoulders and headroom.
inline constexpr float kCountAxisMargin = 1.4F;         // 1 to 2
inline constexpr float kNaturalCountAxisMargin = 1.2F;  // 1 to 2
// An empty stretch of counts keeps this share of the length of all that is occupied.
inline constexpr float kKeptGapShare = 0.1F;  // 0.05 to 0.3

// Guesses about a sensor.

// A new guess starts with kFirstSupportSeconds of support. Contradicting frames overturn any guess within
// kOutlastedSeconds. After kEstablishedSeconds, only strong evidence does.
inline constexpr float kFirstSupportSeconds = 0.25F;  // 0.1 to 0.5
inline constexpr float kOutlastedSeconds = 1.25F;     // 1.1 to 1.6
inline constexpr float kEstablishedSeconds = 3;       // 2 to 10

// Thermal and light sensors are told apart by the tenth percentile of their counts, and by its ratio to the upper
// quartile.

// No thermal core has a smaller offset, and few light sensors a larger black level.
inline constexpr float kLeastThermalCounts = 1100;      // 800 to 2000
inline constexpr int kMostThermalPixels = 1280 * 1056;  // the largest usual core, with rows of telemetry
// The ratio above which a frame looks thermal, and above which that is strong evidence.
inline constexpr float kThermalEvenness = 0.6F;         // 0.5 to 0.8
inline constexpr float kStrongThermalEvenness = 0.85F;  // 0.8 to 0.92
// A frame is strong evidence of light if samples occupy this share of the counts between those two ranks.
inline constexpr float kLightOccupiedShare = 0.8F;  // 0.6 to 0.95

// The black level of a light sensor.

// A sample is dead if it is at most this share of those around it.
inline constexpr float kDeadShare = 0.25F;  // 0 to 0.5
// Cells are averaged if they exceed the darkest by at most this multiple of the noise plus this many counts.
inline constexpr float kDarkReachPerNoise = 1.5F;  // 1 to 3
inline constexpr float kLeastDarkReachCounts = 1;  // 0.5 to 2
// The light in the lowest channel is estimated as kLightPerGreenExcess times green's excess over it. At least
// kLeastUnlitShare of that channel counts as pedestal.
inline constexpr float kLightPerGreenExcess = 0.5F;  // 0.3 to 1
inline constexpr float kLeastUnlitShare = 0.65F;     // 0.5 to 0.8
// On a grey sensor, black may lie this share of the median's height below the darkest cells.
inline constexpr float kTextureRoomShare = 0.12F;  // 0 to 0.2
// The darkest cells are neutral while green's excess is below kNeutralExcess of their level, and lit above kLitExcess.
inline constexpr float kNeutralExcess = 0.15F;  // 0.1 to 0.2
inline constexpr float kLitExcess = 0.35F;      // 0.25 to 0.5
// These are fractions of white. Most pedestals are at most a 16th, and some are an 8th. Cells as bright as
// kNoBlackInViewShare cannot be a pedestal.
inline constexpr float kUsualBlackShare = 0.066F;    // 0.063 to 0.08
inline constexpr float kMostBlackShare = 0.14F;      // 0.13 to 0.145
inline constexpr float kNoBlackInViewShare = 0.22F;  // 0.17 to 0.3
// Between these shares of the median, the darkest cells of a grey sensor turn from a shadow into part of an even wall.
inline constexpr float kShadowShare = 0.45F;  // 0.35 to 0.55
inline constexpr float kWallShare = 0.6F;     // 0.5 to 0.75
// The black level falls and rises with these time constants, and never exceeds one frame's estimate by more than the
// factor kMostBlackLag.
inline constexpr float kBlackFallSeconds = 0.1F;   // 0.03 to 0.2
inline constexpr float kBlackRiseSeconds = 0.35F;  // 0.2 to 0.45
inline constexpr float kMostBlackLag = 1.05F;      // 1.02 to 1.2

// The white level of a light sensor.

// The brightest 0.1% of samples count towards the bit depth only within this multiple of the 99th percentile.
inline constexpr float kMostHighlightRatio = 8;  // 5 to 16
// Early clipping is looked for between these shares of the range.
inline constexpr float kEarliestClipShare = 0.72F;  // 0.6 to 0.8
inline constexpr float kLatestClipShare = 0.997F;   // 0.99 to 0.999
// Clipped samples lie within these shares below and above a high rank.
inline constexpr float kPileBelowShare = 0.015F;  // 0.005 to 0.03
inline constexpr float kPileAboveShare = 0.005F;  // 0.002 to 0.01
// Clipping is detected if there are at least kLeastPileSamples such samples, and they are kPileDensity times as dense
// as those in the kPileBackgroundWidths intervals below.
inline constexpr float kLeastPileSamples = 8;    // 4 to 16
inline constexpr float kPileDensity = 4;         // 3 to 8
inline constexpr int kPileBackgroundWidths = 2;  // 1 to 4
// Companding extends a sensor's range by no more than this, which the axis of light holds.
inline constexpr float kMostWhiteRatio = 1024;  // 256 to 1600
// Added to light before the demosaic takes its root, so that noise below black averages out.
inline constexpr float kMosaicRootOffset = 0.01F;  // 0.002 to 0.05

// A change of an estimate.

// The scene is steady while its median changes by less than this share from frame to frame.
inline constexpr float kSteadyMedianShare = 0.25F;  // 0.1 to 0.5
// Black then moves in a second by at most this share of the median's height above it. That height counts as no less
// than the second, which is a share of white.
inline constexpr float kMostBlackSharePerSecond = 0.5F;  // 0.3 to 0.8
inline constexpr float kLeastMedianHeight = 0.01F;       // 0.005 to 0.02

// Automatic white balance.

// Cells darker than kDarkestGrey or brighter than kBrightestGrey are not used.
inline constexpr float kDarkestGrey = 0.002F;   // 0.001 to 0.02
inline constexpr float kBrightestGrey = 0.93F;  // 0.8 to 0.97
// Cells within this multiple of the dark noise are not used either.
inline constexpr float kDarkestGreyPerNoise = 2;  // 1 to 3
// A mosaic counts as already balanced if its colours within kBalancedSpreadStops of neutral weigh kBalancedShare of
// those that look like a raw sensor's greys. It stays so down to kStillBalancedShare.
inline constexpr float kBalancedSpreadStops = 0.25F;  // 0.15 to 0.35
inline constexpr float kBalancedShare = 0.7F;         // 0.5 to 1
inline constexpr float kStillBalancedShare = 0.45F;   // 0.3 to 0.6
// A frame's estimate replaces the gains if it has this many times their evidence. If it has less than the inverse of
// this, it moves them more slowly than usual.
inline constexpr float kEvidenceRatio = 4;  // 2 to 8
// A frame whose colours spread less than the first of these is of one colour, and says nothing about the light.
inline constexpr float kOneColorStops = 0.25F;     // 0.2 to 0.3
inline constexpr float kVariedColorsStops = 0.4F;  // 0.3 to 0.5
inline constexpr float kLeastVariety = 0.3F;  // between those two, where a frame counts as having several; 0.1 to 0.6
// Except at a cut, no gain changes quicker than this for each adaptation-time.
inline constexpr float kMostGainStops = 1.5F;  // 1 to 2
// The red and blue gains of typical sensors add up to about kUsualGainSumStops, within kUsualGainSpreadStops.
inline constexpr float kUsualGainSumStops = 1.6F;      // 1.2 to 2
inline constexpr float kUsualGainSpreadStops = 0.65F;  // 0.5 to 1.5
// In daylight the red gain exceeds the blue one by this much. Under lamps it is up to two stops less, so this prior is
// twice as wide.
inline constexpr float kDaylightGainStops = 0.5F;  // 0 to 0.7
// The rounds of the mean shift, its kernel radius, and the radius of the last round.
inline constexpr int kMeanShiftRounds = 4;       // 2 to 5
inline constexpr float kMeanShiftStops = 0.35F;  // 0.3 to 0.8
inline constexpr float kLastShiftStops = 0.12F;  // 0.1 to 0.4

}  // namespace tonemap::tuning
