// The constants that shape the picture. Each comment ends with the range in which the constant is still reasonable. A
// code is an output value from 0 to 1 for a BT.1886 display, and a slope is in codes per stop.
#pragma once

namespace tonemap::tuning {

// Measuring.

// Samples below 0.1 nit are ignored as letterbox bars while they cover less than kMostBarShare of the frame. (A
// portrait picture in a landscape frame leaves 68%.) From kNoBarsShare on they count in full. 0.7 to 1.
inline constexpr float kMostBarShare = 0.7F;
inline constexpr float kNoBarsShare = 0.9F;
// The peak is the level that one sample in this many exceeds. 1000 to 50000.
inline constexpr unsigned kOneStrayIn = 5000;
// The shoulder ends at the mean of the samples between these two quantiles, counting only samples above
// kShoulderLeastNits. 0.9 to 1; 5 to 30.
inline constexpr float kShoulderLowRank = 0.97F;
inline constexpr float kShoulderHighRank = 0.995F;
inline constexpr float kShoulderLeastNits = 13.05F;
// A brighter stop lengthens the shoulder in full if it holds this share of the samples. 2e-4 to 5e-3.
inline constexpr float kGlowSharePerStop = 7e-4F;

// `natural`.

// A scene with a brighter key than this is dimmed by the square root of the excess. 10 to 30.
inline constexpr float kKeyNits = 21;
// Contrast rises by kContrastPerStop for each stop of dimming, up to kMostContrastStops. The HDR look adds
// kLookContrast. 0 to 0.15; 1 to 3; 0 to 0.08.
inline constexpr float kContrastPerStop = 0.06F;
inline constexpr float kMostContrastStops = 1.5F;
inline constexpr float kLookContrast = 0.055F;
// Contrast leaves this code where it is. 0.4 to 0.5.
inline constexpr float kPivotCode = 0.44F;
// The toe of the HDR look halves this luminance, and subtracts about as much from brighter shadows. 0.1 to 0.3.
inline constexpr float kToeNits = 0.2F;
// Codes below the knee are left as they are. 0.45 to 0.7.
inline constexpr float kKneeCode = 0.51F;

// The HDR look fades in as the peak rises from kLookStartStops to kLookFullStops above white, so SDR in an HDR
// container is left alone. 0 to 0.3; 0.5 to 1.5.
inline constexpr float kLookStartStops = 0.1F;
inline constexpr float kLookFullStops = 0.6F;

// The headroom for what is brighter than the shoulder's end.

// The most codes that the headroom takes, and the excess of light at which it takes half of them. 0.024 to 0.03; 0.1 to
// 1.
inline constexpr float kHeadroomCodes = 0.026F;
inline constexpr float kHalfHeadroomStops = 0.2F;
// The curve is compressed to make room over this many times the headroom. 1.2 to 3.
inline constexpr float kHeadroomBlend = 1.6F;

// `adaptive`, on HDR.

// A scene whose spread is below kNarrowStops is narrow, and one above kBroadStops is broad. 0 to 2; 2 to 6.
inline constexpr float kNarrowStops = 0.5F;
inline constexpr float kBroadStops = 3.5F;
// The spread leaves out this share of the samples at each end. 0.01 to 0.1.
inline constexpr float kSpreadTail = 0.05F;
// The steepest curve, in a narrow and in a broad scene. The plain rendition has 0.13 at mid-grey. 0.1 to 0.3.
inline constexpr float kNarrowSlope = 0.13F;
inline constexpr float kBroadSlope = 0.22F;
// The slope that local contrast gives to texture in a broad scene. 0.13 to 0.45.
inline constexpr float kBroadDetailSlope = 0.25F;
// Both slopes are lowered until texture spans at most kBusyCodes, but not below kBusiestSlope. 0.05 to 0.2.
inline constexpr float kBusyCodes = 0.1F;
inline constexpr float kBusiestSlope = 0.08F;
// The key of a narrow scene is shown at the luminance key / (key + kHalfLightLevel). 0.3 to 1.
inline constexpr float kHalfLightLevel = 0.55F;
inline constexpr float kMidGreyLevel = 0.18F;
// The mean of a broad scene is moved this fraction of the way to kMeanCode. 0.5 to 1; 0.4 to 0.55.
inline constexpr float kPullToMean = 0.75F;
inline constexpr float kMeanCode = 0.48F;
// The share of a plain photographic curve, which gives the histogram's curve a toe and a shoulder. 0.2 to 0.7.
inline constexpr float kPhotographicShare = 0.45F;
// That curve reaches white no sooner than this far above the key. 3 to 8.
inline constexpr float kLeastShoulderStops = 4;
// The weight of an empty stop inside the scene, where one that held everything would weigh 1. 0.01 to 0.2.
inline constexpr float kEmptyStopWeight = 0.05F;
// The step of the histogram's blur, in nodes. 1 to 10.
inline constexpr int kBlurStepNodes = 3;

// `adaptive`, on SDR.

// The darkest quarter is lifted towards kGoodShadowCode. kLiftExponent softens the lift, and kMostLift caps the slope
// at black. 0.2 to 0.4; 0.5 to 1; 2 to 4.
inline constexpr float kGoodShadowCode = 0.32F;
inline constexpr float kLiftExponent = 0.85F;
inline constexpr float kMostLift = 3.2F;
// As the brightest tenth of the picture rises between these two codes, the lift is confined to the shadows. 0.2 to 0.9.
inline constexpr float kDullHighlightsCode = 0.3F;
inline constexpr float kBrightHighlightsCode = 0.7F;
// Texture gets this many times its original contrast. 1 to 1.3.
inline constexpr float kSdrDetailFactor = 1.1F;

// `adaptive`, on thermal counts. These mirror the constants for HDR, with the linear axis treated as eight stops.

inline constexpr float kCountSlope = 0.6F;             // 0.3 to 1
inline constexpr float kCountDetailSlope = 0.45F;      // 0.2 to 0.6
inline constexpr float kCountMeanCode = 0.42F;         // 0.35 to 0.5
inline constexpr float kCountEmptyStopWeight = 0.12F;  // 0.05 to 0.3
inline constexpr int kCountBlurStepNodes = 8;          // 2 to 16
// The axis is this many times as long as the scene's range, to leave room for shoulders and headroom. 1 to 2.
inline constexpr float kCountAxisMargin = 1.4F;
inline constexpr float kNaturalCountAxisMargin = 1.2F;

// An empty stretch of counts keeps this share of the length of all that is occupied. 0.05 to 0.3.
inline constexpr float kKeptGapShare = 0.1F;
// A warm object gets kFirstCountHeadroomCodes at once, and kCountHeadroomCodes if it stays for two frames. It uses half
// of that at an excess of kHalfCountHeadroomStops. 0.04 to 0.1; 0.15 to 0.35; 0.5 to 3.
inline constexpr float kFirstCountHeadroomCodes = 0.08F;
inline constexpr float kCountHeadroomCodes = 0.28F;
inline constexpr float kHalfCountHeadroomStops = 2;

// Guesses about a sensor.

// A new guess starts with kFirstSupportSeconds of support. Contradicting frames overturn any guess within
// kOutlastedSeconds. After kEstablishedSeconds, only strong evidence does. 0.1 to 0.5; 1.1 to 1.6; 2 to 10.
inline constexpr float kFirstSupportSeconds = 0.25F;
inline constexpr float kOutlastedSeconds = 1.25F;
inline constexpr float kEstablishedSeconds = 3;

// Telling sensors apart, by the tenth percentile of their counts, and by its ratio to the upper quartile.

// No thermal core has a smaller offset, and few light sensors a larger black level. 800 to 2000.
inline constexpr float kLeastThermalCounts = 1100;
// The ratio above which a frame looks thermal, and above which that is strong evidence. 0.5 to 0.8; 0.8 to 0.92.
inline constexpr float kThermalEvenness = 0.6F;
inline constexpr float kStrongThermalEvenness = 0.85F;
// A frame is strong evidence of light if samples occupy this share of the counts between those two ranks. 0.6 to 0.95.
inline constexpr float kLightOccupiedShare = 0.8F;

// The black level of a light sensor.

// A sample is dead if it is at most this share of those around it. 0 to 0.5.
inline constexpr float kDeadShare = 0.25F;
// Cells are averaged if they exceed the darkest by at most this multiple of the noise plus this many counts. 1 to 3;
// 0.5 to 2.
inline constexpr float kDarkReachPerNoise = 1.5F;
inline constexpr float kLeastDarkReachCounts = 1;
// The light in the lowest channel is estimated as kLightPerGreenExcess times green's excess over it. At least
// kLeastUnlitShare of that channel counts as pedestal. 0.3 to 1; 0.5 to 0.8.
inline constexpr float kLightPerGreenExcess = 0.5F;
inline constexpr float kLeastUnlitShare = 0.65F;
// On a grey sensor, black may lie this share of the median's height below the darkest cells. 0 to 0.2.
inline constexpr float kTextureRoomShare = 0.12F;
// The darkest cells are neutral while green's excess is below kNeutralExcess of their level, and lit above kLitExcess.
// 0.1 to 0.2; 0.25 to 0.5.
inline constexpr float kNeutralExcess = 0.15F;
inline constexpr float kLitExcess = 0.35F;
// These are fractions of white. Most pedestals are at most a 16th, and some are an 8th. Cells as bright as
// kNoBlackInViewShare cannot be a pedestal. 0.063 to 0.08; 0.13 to 0.145; 0.17 to 0.3.
inline constexpr float kUsualBlackShare = 0.066F;
inline constexpr float kMostBlackShare = 0.14F;
inline constexpr float kNoBlackInViewShare = 0.22F;
// The time constants of the estimate, and the most that it may exceed a frame's own. 0.03 to 0.2; 0.2 to 0.45; 1.02 to
// 1.2.
inline constexpr float kBlackFallSeconds = 0.1F;
inline constexpr float kBlackRiseSeconds = 0.35F;
inline constexpr float kMostBlackLag = 1.05F;

// The white level of a light sensor.

// The brightest 0.1% of samples count towards the bit depth only within this multiple of the 99th percentile. 5 to 16.
inline constexpr float kMostHighlightRatio = 8;
// Early clipping is looked for between these shares of the range. 0.6 to 0.8; 0.99 to 0.999.
inline constexpr float kEarliestClipShare = 0.72F;
inline constexpr float kLatestClipShare = 0.997F;
// Clipped samples lie within these shares below and above a high rank. 0.005 to 0.03; 0.002 to 0.01.
inline constexpr float kPileBelowShare = 0.015F;
inline constexpr float kPileAboveShare = 0.005F;
// Clipping is detected if there are at least kLeastPileSamples such samples, and they are kPileDensity times as dense
// as those in the kPileBackgroundWidths intervals below. 4 to 16; 3 to 8; 1 to 4.
inline constexpr float kLeastPileSamples = 8;
inline constexpr float kPileDensity = 4;
inline constexpr int kPileBackgroundWidths = 2;
// Companding extends a sensor's range by no more than this, which the axis of light holds. 256 to 1600.
inline constexpr float kMostWhiteRatio = 1024;

// Added to light before the demosaic takes its root, so that noise below black averages out. 0.002 to 0.05.
inline constexpr float kMosaicRootOffset = 0.01F;

// Automatic white balance.

// Cells darker than kDarkestGrey or brighter than kBrightestGrey are not used. 0.001 to 0.02; 0.8 to 0.97.
inline constexpr float kDarkestGrey = 0.002F;
inline constexpr float kBrightestGrey = 0.93F;
// Cells within this multiple of the dark noise are not used either. 1 to 3.
inline constexpr float kDarkestGreyPerNoise = 2;
// A mosaic counts as already balanced if its colours within kBalancedSpreadStops of neutral weigh kBalancedShare of
// those that look like a raw sensor's greys. It stays so down to kStillBalancedShare. 0.15 to 0.35; 0.5 to 1; 0.3 to
// 0.6.
inline constexpr float kBalancedSpreadStops = 0.25F;
inline constexpr float kBalancedShare = 0.7F;
inline constexpr float kStillBalancedShare = 0.45F;
// A frame with this many times the evidence behind the present gains replaces them. A frame with that much less moves
// them slowly. 2 to 8.
inline constexpr float kEvidenceRatio = 4;
// The red and blue gains of typical sensors add up to about kUsualGainSumStops, within kUsualGainSpreadStops. 1.2 to 2;
// 0.5 to 1.5.
inline constexpr float kUsualGainSumStops = 1.6F;
inline constexpr float kUsualGainSpreadStops = 0.65F;
// In daylight the red gain exceeds the blue one by this much. Under lamps it is up to two stops less, so this prior is
// twice as wide. 0 to 0.7.
inline constexpr float kDaylightGainStops = 0.5F;
// The rounds of the mean shift, its kernel radius, and the radius of the last round. 2 to 5; 0.3 to 0.8; 0.1 to 0.4.
inline constexpr int kMeanShiftRounds = 4;
inline constexpr float kMeanShiftStops = 0.35F;
inline constexpr float kLastShiftStops = 0.12F;

// `dehaze`.

// This share of the samples at each end becomes black and white. 0.001 to 0.01.
inline constexpr float kHazeTail = 0.005F;
// A picture that spans less than kFlatCodes is left alone. From kHazyCodes on it is stretched in full. 0.03 to 0.08;
// 0.12 to 0.25.
inline constexpr float kFlatCodes = 0.06F;
inline constexpr float kHazyCodes = 0.18F;
// The steepest stretch. 2 to 6.
inline constexpr float kMostDehazeGain = 4;
// The veil that is taken off a colour is at most this share of it, or noise would turn to colour. 0.4 to 0.8.
inline constexpr float kMostVeilShare = 0.65F;

// Sharing out slopes by the histogram.

// A stop weighs its share of the samples to this power. 0.5 to 1.
inline constexpr float kCrowdingExponent = 0.75F;
// Stops beyond the kRareShare of samples at each end get the weight kOutsideWeight. 1e-4 to 2e-3; 0.001 to 0.02.
inline constexpr float kRareShare = 4e-4F;
inline constexpr float kOutsideWeight = 0.004F;
// A curve that ends below white is stretched, but by no more than the inverse of this. 0.7 to 1.
inline constexpr float kLeastSpentCodes = 0.8F;

// Local contrast.

// The most stops of output per stop of detail, and the gain for each multiple of the plain slope that the curve lacks.
// 1 to 3; 2 to 5.
inline constexpr float kMostDetailGain = 1.1F;
inline constexpr float kDetailPerMissingSlope = 3;
// In the shadows of HDR, texture gets at most this many times its plain contrast. 1.5 to 4.
inline constexpr float kMostShadowDetailFactor = 2.5F;
// Larger differences are edges, and are not raised further. 0.5 to 1.
inline constexpr float kDetailReachStops = 0.75F;
// The variance, in stops squared, at which a window is half texture and half edge. 0.2 to 1.
inline constexpr float kEdgeVariance = 0.45F;
// The variance below which the steps of a 10-bit sky are no texture. 5e-4 to 1e-2.
inline constexpr float kCalmVariance = 2e-3F;
// A window counts as texture as the fraction of its variance within cells rises from kGradientShare to kTextureShare. A
// smooth gradient has 0.04. 0.04 to 0.3.
inline constexpr float kGradientShare = 0.05F;
inline constexpr float kTextureShare = 0.15F;

// Colour.

// The HDR look takes this share of a colour's lowest channel off all three, which enriches pale colours and leaves
// saturated ones alone. 0.1 to 0.2.
inline constexpr float kVibrance = 0.165F;
// Without the look, colours start to roll off later: this scales the softness of the knee. 0.1 to 1.
inline constexpr float kPlainKneeSoftness = 0.25F;
// How strongly the look turns a bright orange towards yellow, as the eye sees fire. 1 to 1.8.
inline constexpr float kWarmth = 1.65F;
// Bright colours start to whiten where the curve reaches the luminance kWhiteningStart. They are white at the peak,
// limited to this range of stops above the start. 0.3 to 0.6; 4 to 5; 4 to 7.
inline constexpr float kWhiteningStart = 0.4F;
inline constexpr float kLeastWhiteningStops = 4.7F;
inline constexpr float kMostWhiteningStops = 5;
// Whitening below that start, which keeps a dim blue from standing still as its light rises. 0.05 to 0.15.
inline constexpr float kLeastWhitening = 0.11F;
// Red and blue whiten at this share of green's pace at first, so that fire does not turn pink. 0.2 to 1.
inline constexpr float kRedWhiteningPace = 0.55F;
inline constexpr float kBlueWhiteningPace = 0.22F;
// Blue catches up this quickly as whitening grows, or a very bright red would turn orange. 1 to 1.6.
inline constexpr float kBlueCatchUp = 1.15F;
// SDR: the share of the room above grey in which saturated colours roll off. 0.1 to 0.5.
inline constexpr float kSdrShoulder = 0.25F;
// A colour's level is at least this share of its highest channel. Blue's luminance is 0.06. 0.02 to 0.055.
inline constexpr float kLeastLuminance = 0.05F;

// HDR output.

// Light is kept as it is up to at least this share of the output's peak. 0.25 to 0.6.
inline constexpr float kLeastKneeShare = 0.42F;

// Over time.

// In one adaptation time the picture's mean may drift by kCalmDriftCodes, plus kDriftPerChangeCodes times the fraction
// of the scene that changed. 1 to 5, and 50 to 110, in 8-bit codes.
inline constexpr float kCalmDriftCodes = 2.2F / 255;
inline constexpr float kDriftPerChangeCodes = 90.0F / 255;
// A change is abrupt if it is kAbruptness times the previous frame's, and at least kLeastAbruptStops. 2 to 4; 0.05 to
// 0.2.
inline constexpr float kAbruptness = 2.5F;
inline constexpr float kLeastAbruptStops = 0.5F / 6;
// An abrupt change is a cut if kCutShare of the frame differs from the median change by kCutStops, or if the median
// change exceeds kLightsOnStops. 0.25 to 0.5; 0.3 to 1; 2.5 to 5.
inline constexpr float kCutShare = 1.0F / 3;
inline constexpr float kCutStops = 0.5F;
inline constexpr float kLightsOnStops = 3.5F;
// It is no cut if kStillShare of the frame changed by less than kStillStops plus the usual motion. 0.15 to 0.4; 0.03 to
// 0.15.
inline constexpr float kStillShare = 0.25F;
inline constexpr float kStillStops = 0.06F;
// An abrupt change this large that is not a cut may be a flash, so adaptation ignores its first frame. 0.15 to 0.5.
inline constexpr float kFlashStops = 0.25F;
// A thermal picture with less than this share of its due contrast jumps to its own curve. 0.1 to 0.35.
inline constexpr float kFlattenedShare = 0.25F;
// A frame is part of a fade-in if kFadeShare of it became brighter. The curve then lags by at most kFadeLagStops. 0.7
// to 0.95; 0.03 to 0.1.
inline constexpr float kFadeShare = 0.8F;
inline constexpr float kFadeLagStops = 0.05F;
// Counts rise with every jitter of their offset, so their spread must also grow by this much. 0.01 to 0.04.
inline constexpr float kLeastCountFadeStops = 0.02F;

}  // namespace tonemap::tuning
