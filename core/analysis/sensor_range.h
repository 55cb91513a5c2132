// The linear axis of a frame of sensor counts, from its histogram at single-count resolution.
#pragma once

#include <array>
#include <cstdint>

#include "core/analysis/frame_statistics.h"
#include "core/report.h"

namespace tonemap {

using CountHistogram = std::array<std::uint32_t, kCountBins>;

// The axis on which a frame is measured.
struct FrameAxis {
  Axis axis;
  float slope_limit;  // max-gain codes per count, as output code values per stop
};

TONEMAP_SHARED std::uint32_t count_of(float value) { return nearest(std::clamp(value, 0.0F, 1.0F) * kFullScaleCounts); }

inline constexpr int kCountsPerChunk = kCountBins / kNodes;

// The count of the sample that is number `rank` from the bottom, starting at 1.
template <class Team>
TONEMAP_SHARED float count_at_rank(Team& team, const CountHistogram& histogram, std::uint32_t rank,
                                   SceneScratch& scratch) {
  return team.largest(kNodes, [&](int chunk) {
    std::uint32_t seen = chunk == 0 ? 0 : scratch.cumulative[chunk - 1];
    if (seen >= rank || scratch.cumulative[chunk] < rank) return 0.0F;
    int count = chunk * kCountsPerChunk;
    for (int step = 0; step < kCountsPerChunk; ++step) {
      seen += histogram[(chunk * kCountsPerChunk) + step];
      count += seen < rank ? 1 : 0;
    }
    return static_cast<float>(count);
  });
}

// A sensor with fewer than 16 bits may put them at the top of the word. This finds its real step between `low` and
// `high`, from the bits that never change.
template <class Team>
TONEMAP_SHARED float count_step(Team& team, const CountHistogram& histogram, int low, int high) {
  return 1 / team.largest(high - low + 1, [&](int above) {
    const int distance = above | kCountsPerChunk;
    return histogram[low + above] == 0 ? 0 : 1 / static_cast<float>(distance & -distance);
  });
}

// Leaves the histogram empty for the next frame.
template <class Team>
TONEMAP_SHARED void find_count_range(Team& team, const SceneParams& params, const SceneMemory& memory,
                                     CountHistogram& histogram, FrameAxis& result, SceneScratch& scratch) {
  team.scan(
      kNodes, scratch.cumulative.data(),
      [&](int chunk) {
        std::uint32_t samples = 0;
        for (int step = 0; step < kCountsPerChunk; ++step) samples += histogram[(chunk * kCountsPerChunk) + step];
        return samples;
      },
      std::plus<>{});
  const std::uint32_t samples = scratch.cumulative[kNodes - 1];
  const std::uint32_t strays = stray_samples(samples, 1000);
  const std::uint32_t rare = stray_samples(samples, 100);
  const float lowest = count_at_rank(team, histogram, strays + 1, scratch);
  const float low = count_at_rank(team, histogram, rare + 1, scratch);
  const float high = count_at_rank(team, histogram, samples - rare, scratch);
  const float highest = count_at_rank(team, histogram, samples - strays, scratch);
  const float step = count_step(team, histogram, static_cast<int>(low), static_cast<int>(high));

  // Fences keep a cluster of broken pixels, or a flame, from taking the range of everything else.
  const float shortest = 255 * (high > low ? step : 1) / params.max_gain;
  const float bulk = std::max(high - low, shortest);
  const float start = std::max(lowest, low - bulk);
  const float end = std::min(highest, high + (2 * bulk));
  // The fixed curves stretch the ends to black and white.
  float length = std::max(end - start, shortest);
  if (params.method == Method::kAdaptive) length *= tuning::kCountAxisMargin;
  if (params.method == Method::kNatural) length *= tuning::kNaturalCountAxisMargin;

  Axis axis =
      Axis::between((start + end - length) / 2 / kFullScaleCounts, (start + end + length) / 2 / kFullScaleCounts);
  if (params.freeze && memory.has_profile && !params.restart) axis = memory.shown.axis;
  team.once([&] { result = {axis, length / shortest / kCountAxisStops}; });
  team.each(kCountBins, [&](int count) { histogram[count] = 0; });
}

}  // namespace tonemap
