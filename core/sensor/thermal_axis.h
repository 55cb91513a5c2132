// The linear axis of a frame of thermal counts.
#pragma once

#include "core/analysis/tuning.h"
#include "core/sensor/count_ranks.h"
#include "core/sensor/tuning.h"

namespace tonemap {

// Finds the longest empty stretches of counts, such as those between a scene and a flame or a row of dead pixels.
template <class Team>
TONEMAP_SHARED Axis without_gaps(Team& team, const CountHistogram& histogram, SceneScratch& scratch) {
  const std::uint32_t least = maximum(stray_samples(scratch.cumulative[kNodes - 1], tuning::kOneStrayIn), 1U);
  const auto is_occupied = [&](int chunk) { return histogram.chunks[chunk] >= least; };
  NodeValues& latest_end = scratch.second;  // for each chunk, the end of the nearest occupied chunk at or below it
  team.scan(
      kNodes, latest_end.data(), [&](int chunk) { return is_occupied(chunk) ? static_cast<float>(chunk + 1) : 0; },
      Greater{});
  const Sums<1> occupied = team.sum(kNodes, [&](int chunk) { return Sums<1>{is_occupied(chunk) ? 1.0F : 0}; });
  const float kept_chunks = tuning::kKeptGapShare * occupied[0];

  constexpr float kChunkLevel = kCountsPerChunk / kFullScaleCounts;
  Axis axis = Axis::between(0, 1);
  float previous_key = float{kNodes} * kNodes;
  for (Gap& gap : axis.gaps) {
    // Gaps are ranked by a key that holds their length, with their end as the tie-breaker.
    const float key = team.largest(kNodes, [&](int chunk) {
      if (chunk == 0 || !is_occupied(chunk) || latest_end[chunk - 1] == 0) return 0.0F;
      const float own = ((static_cast<float>(chunk) - latest_end[chunk - 1]) * kNodes) + static_cast<float>(chunk);
      return own < previous_key ? own : 0;
    });
    const float chunks = floorf(key / kNodes);
    if (chunks <= kept_chunks) break;
    gap = {(key - (chunks * kNodes) - chunks) * kChunkLevel, 1 / (chunks * kChunkLevel),
           (chunks - kept_chunks) * kChunkLevel};
    previous_key = key;
  }
  return axis;
}

// Sets the axis and the slope limit.
template <class Team>
TONEMAP_SHARED void find_thermal_axis(Team& team, const SceneParams& scene, const SensorParams& sensor,
                                      const CountRanks& ranks, const CountHistogram& histogram, FrameSetup& setup,
                                      SceneScratch& scratch) {
  Axis axis = sensor.has_fixed_end() ? Axis::between(0, 1) : without_gaps(team, histogram, scratch);
  const auto place = [&](float level) { return lanes::close_gaps(axis, level); };
  const float low = place(ranks.low);
  const float high = place(ranks.high);

  // The range is limited to a multiple of the scene's bulk, so that a few broken pixels or a spark cannot take most of
  // it.
  const float shortest = 255 * ranks.step / scene.max_gain;
  const float bulk = maximum(high - low, shortest);
  float start = maximum(place(ranks.lowest), low - bulk);
  float end = minimum(place(ranks.highest), high + (2 * bulk));
  if (sensor.has_fixed_min()) {
    start = sensor.range_min_level;
    end = maximum(end, start + shortest);
  } else if (sensor.has_fixed_max()) {
    end = sensor.range_max_level;
    start = minimum(start, end - shortest);
  }
  // The fixed curves map the ends of the axis to black and white. The others need a margin for their shoulders.
  float length = maximum(end - start, shortest);
  if (scene.method == Method::kAdaptive) length *= tuning::kCountAxisMargin;
  if (scene.method == Method::kNatural) length *= tuning::kNaturalCountAxisMargin;
  axis.low_level = (start + end - length) / 2;
  axis.position_per_level = 1 / length;
  setup.axis = axis;
  setup.slope_limit = length / shortest / kCountAxisStops;
}

}  // namespace tonemap
