// Finds how far a plane has moved as a whole since its history, in whole samples of one colour. Without this, the
// change of a texture in a pan would pass for noise.
#pragma once

#include "core/analysis/measurements.h"
#include "core/base/team.h"
#include "core/clean/clean_plan.h"
#include "core/clean/history.h"
#include "core/clean/tuning.h"

namespace tonemap {

inline constexpr int kPanProbeSide = 16;
inline constexpr int kPanProbes = kPanProbeSide * kPanProbeSide;

TONEMAP_SHARED Point pan_of(int index, int site_step) {
  return {((index % kPanSide) - kMostPan) * site_step, ((index / kPanSide) - kMostPan) * site_step};
}

// Reads the history of the sample at (x, y), from where the pan says that it was. At the frame's edge this reads
// another sample, which the filter then treats as motion.
TONEMAP_SHARED std::uint32_t history_at(const SampleArray<const std::uint32_t>& history, Size size, Point pan, int x,
                                        int y) {
  return history.at(clamped(x + pan.x, 0, size.width - 1), clamped(y + pan.y, 0, size.height - 1));
}

// Measures how badly one pan fits. Each probe is the difference of two nearby samples, which a change of brightness or
// of a thermal sensor's offset leaves alone.
template <class Team>
TONEMAP_SHARED void try_pan(Team& team, const CleanPlan& plan, const CleanPlane& plane, int index) {
  constexpr int kProbeReach = 4;
  const Component& noisy = plan.noisy(plane);
  const HistoryFormat format(noisy);
  const Point pan = pan_of(index, plan.site_step);
  const auto change = [&](int x, int y) {
    const float old = format.unpack(history_at(plane.old_history, noisy.size(), pan, x, y)).code;
    return read_code(noisy, x, y) - static_cast<float>(nearest(old));
  };
  const Sums<1> misfit = team.sum(kPanProbes, [&](int probe) {
    // No two probes share a row or a column.
    const int column = probe % kPanProbeSide;
    const int row = probe / kPanProbeSide;
    const Point at{((column * kPanProbeSide) + row) * noisy.width / kPanProbes, probe * noisy.height / kPanProbes};
    const Point other{minimum(at.x + kProbeReach, noisy.width - 1), minimum(at.y + kProbeReach, noisy.height - 1)};
    return Sums<1>{fabsf(change(at.x, at.y) - change(other.x, other.y))};
  });
  team.start(1, [&](int) { plane.survey->pan_misfits[index] = misfit[0]; });
}

// The lowest key among every `step`th pan from `first`. A key orders pans by their misfit, and holds the index.
TONEMAP_SHARED std::uint64_t least_pan_key(const NoiseSurvey& survey, int first, int step) {
  std::uint64_t least = UINT64_MAX;
  for (int index = first; index < kPans; index += step) {
    least = minimum(least, (std::uint64_t{ordered_key(survey.pan_misfits[index])} << 32U) | index);
  }
  return least;
}

// Returns the pan that `least_key` names if it fits clearly better than standing still, and otherwise no pan.
TONEMAP_SHARED Point chosen_pan(const CleanPlan& plan, const NoiseSurvey& survey, std::uint64_t least_key) {
  const bool is_clear = value_of_key(least_key >> 32U) < tuning::kPanMisfitShare * survey.pan_misfits[kPans / 2];
  return plan.has_history && is_clear ? pan_of(static_cast<int>(least_key & UINT32_MAX), plan.site_step) : Point{};
}

}  // namespace tonemap
