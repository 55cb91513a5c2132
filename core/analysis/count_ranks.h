// Percentiles of a frame of counts.
#pragma once

#include "core/analysis/frame_statistics.h"
#include "core/analysis/sensor.h"

namespace tonemap {

// As shares of kFullScaleCounts.
struct CountRanks {
  float lowest;  // but for one sample in 1000
  float low;     // but for one in 100
  float tenth;
  float median;
  float upper_quartile;
  float high;
  float highest;
  float step;  // between the counts that occur: a sensor with fewer than 16 bits may put them at the top of the word
};

// Leaves the cumulative histogram of chunks in the scratch.
template <class Team>
TONEMAP_SHARED CountRanks find_ranks(Team& team, const CountHistogram& histogram, SceneScratch& scratch) {
  team.scan(kNodes, scratch.cumulative.data(), [&](int chunk) { return histogram.chunks[chunk]; }, std::plus<>{});
  const std::uint32_t samples = scratch.cumulative[kNodes - 1];
  const std::uint32_t strays = stray_samples(samples, 1000);
  const std::uint32_t rare = stray_samples(samples, 100);
  const std::array ranks{
      strays + 1,     rare + 1,        (samples / 10) + 1, (samples + 1) / 2, samples - (samples / 4),
      samples - rare, samples - strays};
  NodeValues& found = scratch.first;
  team.each(kNodes, [&](int chunk) {
    const std::uint32_t before = chunk == 0 ? 0 : scratch.cumulative[chunk - 1];
    TONEMAP_NO_UNROLL
    for (std::size_t index = 0; index < ranks.size(); ++index) {
      if (before >= ranks[index] || scratch.cumulative[chunk] < ranks[index]) continue;
      std::uint32_t seen = before;
      int count = chunk * kCountsPerChunk;
      for (int step = 0; step < kCountsPerChunk; ++step) {
        seen += histogram.counts[(chunk * kCountsPerChunk) + step];
        count += seen < ranks[index] ? 1 : 0;
      }
      found[index] = static_cast<float>(count);
    }
  });

  // The step is the lowest bit that ever differs, among the counts next to three of those.
  constexpr int kWindow = 160;
  const auto low = static_cast<int>(found[1]);
  const auto high = static_cast<int>(found[5]);
  const std::array starts{low, static_cast<int>(found[3]), high - kWindow + 1};
  const float inverse_step = team.largest(3 * kWindow, [&](int index) {
    const int count = std::clamp(starts[index / kWindow] + (index % kWindow), low, high);
    const int distance = (count - low) | kCountsPerChunk;
    return histogram.counts[count] == 0 ? 0 : 1 / static_cast<float>(distance & -distance);
  });
  const auto level = [&](int index) { return found[index] / kFullScaleCounts; };
  return {level(0), level(1), level(2), level(3),
          level(4), level(5), level(6), (high > low ? 1 / inverse_step : 1) / kFullScaleCounts};
}

template <class Team>
TONEMAP_SHARED void clear_counts(Team& team, CountHistogram& histogram) {
  team.each(kNodes, [&](int chunk) {
    if (histogram.chunks[chunk] == 0) return;
    histogram.chunks[chunk] = 0;
    for (int step = 0; step < kCountsPerChunk; ++step) histogram.counts[(chunk * kCountsPerChunk) + step] = 0;
  });
}

}  // namespace tonemap
