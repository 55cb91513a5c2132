// Measures a plane's noise, from blocks of one colour that are spread over it.
#pragma once

#include "core/analysis/measurements.h"
#include "core/base/team.h"
#include "core/clean/pan.h"
#include "core/clean/sorting.h"
#include "core/clean/tuning.h"

namespace tonemap {

inline constexpr int kNoiseBlockSide = 8;
inline constexpr int kNoiseBlockSamples = kNoiseBlockSide * kNoiseBlockSide;

// The blocks that tile a plane, of which at most kNodes are surveyed.
class NoiseGrid {
 public:
  TONEMAP_SHARED NoiseGrid(const Component& plane, int site_step)
      : step_(site_step),
        across_(maximum(plane.width / (kNoiseBlockSide * site_step), 1)),
        squares_(across_ * maximum(plane.height / (kNoiseBlockSide * site_step), 1)) {}

  TONEMAP_SHARED int count() const { return minimum(squares_ * step_ * step_, +kNodes); }

  TONEMAP_SHARED Point corner(int index) const {
    const auto square = static_cast<int>(std::int64_t{index} * squares_ / count());
    return {(square % across_ * kNoiseBlockSide * step_) + (index % step_),
            (square / across_ * kNoiseBlockSide * step_) + (index / step_ % step_)};
  }

 private:
  int step_;
  int across_;
  int squares_;
};

// The running sums of a block.
struct BlockSums {
  float sum = 0;
  float sum_of_squares = 0;

  TONEMAP_SHARED void add(float value) {
    sum += value;
    sum_of_squares += value * value;
  }
  TONEMAP_SHARED float variance() const {
    return maximum(sum_of_squares - (sum * sum / kNoiseBlockSamples), 0.0F) / (kNoiseBlockSamples - 1);
  }
};

// The variance of the finest detail of a block, whose samples are added row by row.
class FineDetail {
 public:
  TONEMAP_SHARED void add(int x, int y, float value) {
    const float rise = value - above_[x];
    if (x > 0 && y > 0) sum_of_squares_ += (rise - left_rise_) * (rise - left_rise_);
    left_rise_ = rise;
    above_[x] = value;
  }
  TONEMAP_SHARED float variance() const {
    return sum_of_squares_ / (4 * (kNoiseBlockSide - 1) * (kNoiseBlockSide - 1));
  }

 private:
  std::array<float, kNoiseBlockSide> above_{};
  float left_rise_ = 0;
  float sum_of_squares_ = 0;
};

// `sample(x, y)` gives a code and the history at a place in the block. Sums are taken around the first sample, as a
// large offset would swamp them.
template <class Sample>
TONEMAP_SHARED NoiseBlock measure_block(Sample sample) {
  const auto [first_code, first_old] = sample(0, 0);
  const float first_change = first_code - first_old.code;
  BlockSums codes;
  BlockSums changes;
  float variance_shares = 0;
  FineDetail fine_codes;
  FineDetail fine_changes;
  float chequer = 0;  // the change in two opposite quarters, less that in the other two
  TONEMAP_NO_UNROLL
  for (int y = 0; y < kNoiseBlockSide; ++y) {
    for (int x = 0; x < kNoiseBlockSide; ++x) {
      const auto [code, old] = sample(x, y);
      const float change = code - old.code - first_change;
      codes.add(code - first_code);
      changes.add(change);
      variance_shares += old.variance_share;
      chequer += (x < kNoiseBlockSide / 2) == (y < kNoiseBlockSide / 2) ? change : -change;
      fine_codes.add(x, y, code);
      fine_changes.add(x, y, change);
    }
  }
  // The chequer gives the variance of a 4x4 mean, which is scaled to a 5x5 one.
  const float smear = chequer * chequer / (kNoiseBlockSamples * 25 * maximum(changes.variance(), 1e-6F));
  const float share_of_frame = 1 / (1 + (variance_shares / kNoiseBlockSamples));
  return {nearest(codes.sum + (first_code * kNoiseBlockSamples)),
          codes.variance(),
          fine_codes.variance(),
          changes.variance() * share_of_frame,
          fine_changes.variance() * share_of_frame,
          first_change + (changes.sum / kNoiseBlockSamples),
          smear};
}

TONEMAP_SHARED void survey_block(const CleanPlan& plan, const CleanPlane& plane, Point pan, int index) {
  if (index == 0) plane.survey->pan = pan;
  const Component& noisy = plan.noisy(plane);
  const Point corner = NoiseGrid(noisy, plan.site_step).corner(index);
  const HistoryFormat format(noisy);
  with_code_reader(noisy, [&](auto read) {
    plane.survey->blocks[index] = measure_block([&](int across, int down) {
      const int x = mosaic_index(corner.x + (across * plan.site_step), noisy.width);
      const int y = mosaic_index(corner.y + (down * plan.site_step), noisy.height);
      return std::pair(read(x, y),
                       format.unpack(plan.has_history ? history_at(plane.old_history, noisy.size(), pan, x, y) : 0));
    });
  });
}

struct NoiseScratch {
  SortKeys keys;
  std::array<float, tuning::kNoiseGroups> group_codes;
  std::array<float, tuning::kNoiseGroups> group_variances;
  std::array<float, tuning::kNoiseGroups> group_doubts;  // the share of a group's noise that its variance leaves open
};

// Estimates the variance of a block's noise from its change over time. Where texture has moved, that change overstates
// the noise, so the block's spatial variance is used instead.
TONEMAP_SHARED float noise_of(const NoiseBlock& block, bool is_cut, bool is_white) {
  if (is_cut) return tuning::kSpatialTrust * block.fine_variance;
  const bool has_moved =
      (is_white ? block.fine_variance : block.variance) < tuning::kMovingVarianceShare * block.change_variance;
  return has_moved ? tuning::kSpatialTrust * block.fine_variance : block.change_variance;
}

// The noise of the blocks that change, in a picture where others do not, as it has been compressed or has bars. Blocks
// whose change is far above `most_variance`, or is coarse, have moved.
template <class Team>
TONEMAP_SHARED float patchy_variance(Team& team, const NoiseSurvey& survey, int count, float least_variance,
                                     float most_variance) {
  const auto [total, noisy, moved] = team.sum(count, [&](int index) {
    const NoiseBlock& block = survey.blocks[index];
    const float changes = ramp(block.change_variance, 0, least_variance);
    const float whole = block.change_variance + (tuning::kMeanChangeEmphasis * block.mean_change * block.mean_change);
    const float is_noise =
        changes * (1 - ramp(whole, most_variance, 2 * most_variance)) *
        ramp(block.fine_change / maximum(whole, 1e-9F), tuning::kLeastFineShare, tuning::kSureFineShare);
    const float matters = ramp(whole / most_variance, tuning::kFaintMotionShare, tuning::kClearMotionShare);
    return Sums<3>{is_noise * block.change_variance, is_noise, (changes - is_noise) * matters};
  });
  const float majority = (noisy - (tuning::kMovedBlockVotes * moved)) / static_cast<float>(count);
  return tuning::kPatchySpread * total / maximum(noisy, 1.0F) *
         ramp(majority, tuning::kLeastNoisyShare, tuning::kSureNoisyShare);
}

// Sorts the blocks into groups by their mean code, and interpolates between the groups' variances. `coded_unit` is
// the square of an 8-bit code, or 0 if no codec can have compressed the input.
template <class Team>
TONEMAP_SHARED void fit_variances(Team& team, int count, bool is_cut, bool is_white, float coded_unit,
                                  NoiseSurvey& survey, NoiseScratch& scratch) {
  constexpr unsigned kIndexBits = 10;
  constexpr unsigned kGroupShift = 29;
  static_assert(kNodes == 1U << kIndexBits && tuning::kNoiseGroups <= 1U << (32 - kGroupShift));
  const int groups = minimum(count, +tuning::kNoiseGroups);
  const auto rank_in = [&](int group, int sixteenths) {
    const int first = ceil_div(group * count, groups);
    return first + ((ceil_div((group + 1) * count, groups) - first) * sixteenths / 16);
  };
  SortKeys& keys = scratch.keys;
  team.sort(count, keys, [&](int index) { return (survey.blocks[index].code_sum << kIndexBits) | index; });
  team.each(groups, [&](int group) {
    scratch.group_codes[group] = static_cast<float>(keys[rank_in(group, 8)] >> kIndexBits) / kNoiseBlockSamples;
  });
  team.sort(count, keys, [&](int rank) {
    const float variance = noise_of(survey.blocks[keys[rank] % kNodes], is_cut, is_white);
    return (static_cast<unsigned>(rank * groups / count) << kGroupShift) |
           (std::bit_cast<std::uint32_t>(variance) >> 2U);
  });
  const auto at = [&](int group, int sixteenths) {
    return std::bit_cast<float>((keys[rank_in(group, sixteenths)] << 2U) & ~kSignBit);
  };
  // Pure noise gives all blocks a similar variance. If the quietest lie far below the quartile, the quartile is
  // mostly texture, and is trusted less.
  const float most_trusted = team.largest(groups, [&](int group) {
    const float evenness = minimum(tuning::kNoiseSpread * at(group, 1) / maximum(at(group, 4), 1e-9F), 1.0F);
    scratch.group_doubts[group] = 1 - (evenness * evenness);
    return scratch.group_variances[group] = evenness * evenness * at(group, 4) / tuning::kQuartileShare;
  });
  const float least = tuning::kLeastPatchyVariance * maximum(coded_unit, 1.0F);
  const float most =
      std::max({tuning::kPatchyPerTrusted * most_trusted, tuning::kMostCodedVariance * coded_unit, least});
  const float patchy = is_cut ? 0 : patchy_variance(team, survey, count, least, most);
  const auto variance_of_group = [&](int group) {
    return scratch.group_variances[group] + (scratch.group_doubts[group] * patchy);
  };
  const float low = scratch.group_codes[0];
  const float codes_per_node = maximum(scratch.group_codes[groups - 1] - low, 1.0F) / (NoiseModel::kVarianceNodes - 1);
  team.each(NoiseModel::kVarianceNodes, [&](int node) {
    const float code = low + (static_cast<float>(node) * codes_per_node);
    float variance = variance_of_group(0);
    for (int group = 1; group < groups; ++group) {
      const float from = scratch.group_codes[group - 1];
      variance =
          mix(variance, variance_of_group(group), ramp(code, from, maximum(scratch.group_codes[group], from + 1)));
    }
    survey.model.variances[node] = maximum(variance, +tuning::kLeastNoiseVariance);
    if (node != 0) return;
    survey.model.low_code = low;
    survey.model.nodes_per_code = 1 / codes_per_node;
  });
}

template <class Team>
TONEMAP_SHARED void fit_noise_model(Team& team, const CleanPlan& plan, const CleanPlane& plane, NoiseScratch& scratch) {
  NoiseSurvey& survey = *plane.survey;
  const int count = NoiseGrid(plane.input, plan.site_step).count();
  const auto median = [&](float NoiseBlock::* figure) {
    return median_of_values(team, count, scratch.keys, [&](int index) { return survey.blocks[index].*figure; });
  };
  const float offset_codes = plan.has_history && plan.follows_offset ? median(&NoiseBlock::mean_change) : 0;
  // Noise alone hardly ever moves a block's mean by more than the block's own deviation.
  const Sums<1> changed = team.sum(count, [&](int index) {
    const float change = survey.blocks[index].mean_change - offset_codes;
    return Sums<1>{change * change > survey.blocks[index].variance + 1 ? 1.0F : 0.0F};
  });
  const bool is_cut = !plan.has_history || changed[0] > tuning::kCutBlockShare * static_cast<float>(count);
  const bool is_white = plan.site_step > 1;  // nothing has yet filtered a mosaic
  const float smear = is_white || is_cut ? 0 : median(&NoiseBlock::smear) / tuning::kMedianOfSquare;
  team.start(1, [&](int) {
    survey.model.smear = clamped(smear, +tuning::kWhiteSmear, +tuning::kMostSmear);
    survey.model.offset_codes = offset_codes;
    survey.model.is_cut = is_cut;
  });
  const float codes_per_byte = static_cast<float>(plane.input.max_code + 1) / 256;
  fit_variances(team, count, is_cut, is_white, plan.may_be_coded ? codes_per_byte * codes_per_byte : 0, survey,
                scratch);
}

}  // namespace tonemap
