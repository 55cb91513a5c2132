// The constants of denoising and of the corrections of a sensor. docs/methods.md shows where each acts.
#pragma once

namespace tonemap::tuning {

inline constexpr float kPanMisfitShare = 0.75F;  // a pan is followed if it leaves less than this share of the change

// Measuring noise.
inline constexpr int kNoiseGroups = 8;  // by level, each with as many blocks
// Motion only adds to a block's variance, so the lower quartile is used. For pure noise it is this share of the mean.
inline constexpr float kQuartileShare = 0.875F;
inline constexpr float kNoiseSpread = 1.7F;  // from the quietest sixteenth of a group to its quartile, at the most
inline constexpr float kMovingVarianceShare = 0.6F;  // a block with less variance than this share of its change moved
inline constexpr float kSpatialTrust = 0.5F;  // one frame cannot tell texture from noise, so only this share counts
inline constexpr float kLeastNoiseVariance = 0.02F;  // in codes squared; a change of one code then counts as motion
inline constexpr float kCutBlockShare = 0.5F;
// The variance of a 5x5 mean of noise, as a share of a sample's: for white noise, and for the most smeared.
inline constexpr float kWhiteSmear = 0.04F;
inline constexpr float kMostSmear = 0.25F;
inline constexpr float kMedianOfSquare = 0.455F;  // of a normal variable with unit variance

// Patchy noise. A codec freezes the noise of some blocks, and bars have none, so the quartile says nothing. The mean of
// the other blocks is then used, times this factor, as they differ widely.
inline constexpr float kPatchySpread = 2.5F;
// Such a block's change has a variance between these two, in 8-bit codes squared. The upper one rises to a multiple of
// what any level shows reliably.
inline constexpr float kLeastPatchyVariance = 0.05F;
inline constexpr float kMostCodedVariance = 24;
inline constexpr float kPatchyPerTrusted = 1.5F;
// Noise hardly moves a block's mean, and a good share of it is in the finest detail.
inline constexpr float kMeanChangeEmphasis = 4;
inline constexpr float kLeastFineShare = 0.1F;
inline constexpr float kSureFineShare = 0.3F;
// Any other change is motion, which counts from these shares of the upper variance, and outweighs noisy blocks.
inline constexpr float kFaintMotionShare = 0.1F;
inline constexpr float kClearMotionShare = 0.5F;
inline constexpr float kMovedBlockVotes = 2;
// The noisy blocks must then be left with this share of all.
inline constexpr float kLeastNoisyShare = 0.15F;
inline constexpr float kSureNoisyShare = 0.35F;

// The temporal filter. A window's mean change and its energy are signs of motion, beyond what noise explains.
inline constexpr float kMeanChangeMargin = 4;
inline constexpr float kMeanChangeWeight = 3;
inline constexpr float kEnergyMargin = 3.5F;
inline constexpr float kFramesPerStrength = 15;  // with the new one, the frames that are averaged in a still scene

// The spatial filter leaves out neighbours that differ by more than the root of this many variances.
inline constexpr float kRangeVariances = 20;

// Defective pixels.
inline constexpr int kEvidenceToCorrect = 5;  // frames in which a sample must stand out
inline constexpr int kMostEvidence = 30;
inline constexpr float kLeastDefectCodes = 2;
inline constexpr float kDeadNeighbourShare = 0.5F;  // a sample below this share of its darkest neighbour needs no more
// Two defects are told from detail if they lie this many ranges of their other neighbours away from them.
inline constexpr float kPairRanges = 4;
inline constexpr float kLeastPairCodes = 16;
inline constexpr float kLikeDeviation = 0.9F;
inline constexpr float kSharedDeviation = 0.5F;  // a real point of light gives at least this share to an adjacent site

// Stripes.
inline constexpr int kStripeSamples = 32;  // along each line, in each frame
inline constexpr int kModeSamples = 12;
inline constexpr float kModeReach = 5;  // in widths of the mode, the samples that count towards a line's step
inline constexpr int kMostStripeFrames = 32;
inline constexpr float kEdgeSigmas = 6;         // a larger step between two lines belongs to the scene
inline constexpr float kMostStripeSigmas = 4;   // the largest offset that is removed
inline constexpr float kSlackPerSpread = 2;     // what noise adds to that step
inline constexpr float kMostWindowLines = 10;   // the sigma of the window whose trend is kept
inline constexpr float kErrorPerSpread = 0.2F;  // the stripes that one sampling of noise seems to have
// Texture makes a step wander more than noise of the same spread does, which this factor turns into a spread.
inline constexpr float kSpreadPerWander = 7;
inline constexpr float kWindowLinesPerClarity = 4;
// Dark samples are spared if correcting them would do harm worth so many samples with a typical stripe.
inline constexpr int kLeastHarmedSamples = 12;
inline constexpr int kLeastHelpedSamples = 6;    // and brighter ones, until it has done this much good
inline constexpr float kBenefitOfDoubt = 0.25F;  // keeps noise from passing for such harm
// Dither adds more error than it removes from stripes with a smaller sigma, in codes.
inline constexpr float kLeastDitheredSigma = 0.3F;
inline constexpr float kFullyDitheredSigma = 0.45F;

}  // namespace tonemap::tuning
