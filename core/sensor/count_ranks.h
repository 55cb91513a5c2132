// Percentiles of a frame of counts.
#pragma once

#include "core/analysis/frame_statistics.h"
#include "core/analysis/tuning.h"
#include "core/sensor/sensor.h"

namespace tonemap {

// Percentiles of a frame's counts, as fractions of kFullScaleCounts.
struct CountRanks {
  float lowest;  // the 0.1th percentile
  float low;     // the 1st percentile
  float median;
  float high;
  float highest;
  float peak;  // exceeded by one sample in tuning::kOneStrayIn
  // The next three percentiles ignore samples of 0, which may be dead pixels.
  float live_low;
  float tenth;
  float upper_quartile;
  float step;  // the spacing of the counts that occur; above one count if samples are shifted to the top of the word
};

// Finds the percentiles. The cumulative histogram of the chunks is left in `scratch.cumulative`.
template <class Team>
TONEMAP_SHARED CountRanks find_ranks(Team& team, const CountHistogram& histogram, SceneScratch& scratch) {
  const std::uint32_t zeros = histogram.at(0);
  team.scan(kNodes, scratch.cumulative.data(), [&](int chunk) { return histogram.chunks[chunk]; }, std::plus<>{});
  const std::uint32_t samples = scratch.cumulative[kNodes - 1];
  const std::uint32_t strays = stray_samples(samples, 1000);
  const std::uint32_t rare = stray_samples(samples, 100);
  const std::uint32_t live = samples - zeros;
  const auto among_live = [&](std::uint32_t below) { return minimum(zeros + below + 1, samples); };
  constexpr int kRanks = 9;
  const std::array<std::uint32_t, kRanks> ranks{strays + 1,
                                                rare + 1,
                                                (samples + 1) / 2,
                                                samples - rare,
                                                samples - strays,
                                                samples - stray_samples(samples, tuning::kOneStrayIn),
                                                among_live(live / 100),
                                                among_live(live / 10),
                                                samples - (live / 4)};
  // Each percentile is located in two steps: first its chunk of the histogram, then its exact count within that chunk.
  NodeValues& found = scratch.first;
  float* ranks_in_chunk = &found[kRanks];
  float* chunk_starts = ranks_in_chunk + kRanks;
  team.each(kNodes, [&](int chunk) {
    const std::uint32_t before = chunk == 0 ? 0 : scratch.cumulative[chunk - 1];
    for (int index = 0; index < kRanks; ++index) {
      if (before >= ranks[index] || scratch.cumulative[chunk] < ranks[index]) continue;
      ranks_in_chunk[index] = static_cast<float>(ranks[index] - before);
      chunk_starts[index] = static_cast<float>(chunk * kCountsPerChunk);
    }
  });
  const auto count_at = [&](int place) {
    return static_cast<int>(chunk_starts[place / kCountsPerChunk]) + (place % kCountsPerChunk);
  };
  NodeValues& seen = scratch.second;  // exact, as there are fewer than 2^24 samples in all
  team.scan(
      kRanks * kCountsPerChunk, seen.data(),
      [&](int place) { return static_cast<float>(histogram.at(count_at(place))); }, std::plus<>{});
  team.each(kRanks * kCountsPerChunk, [&](int place) {
    const auto seen_before = [&](int at) { return at == 0 ? 0 : seen[at - 1]; };
    const int index = place / kCountsPerChunk;
    const float rank = seen_before(index * kCountsPerChunk) + ranks_in_chunk[index];
    if (seen_before(place) < rank && seen[place] >= rank) found[index] = static_cast<float>(count_at(place));
  });

  // The spacing of counts is the lowest bit that differs between occupied counts near three of the percentiles.
  constexpr int kWindow = 160;
  const auto low = static_cast<int>(found[1]);
  const auto high = static_cast<int>(found[3]);
  const std::array starts{low, static_cast<int>(found[2]), high - kWindow + 1};
  const float inverse_step = team.largest(3 * kWindow, [&](int index) {
    const int count = clamped(starts[index / kWindow] + (index % kWindow), low, high);
    const int distance = (count - low) | kCountsPerChunk;
    return histogram.at(count) == 0 ? 0 : 1 / static_cast<float>(distance & -distance);
  });
  const auto level = [&](int index) { return found[index] / kFullScaleCounts; };
  return {level(0), level(1), level(2), level(3), level(4),
          level(5), level(6), level(7), level(8), (high > low ? 1 / inverse_step : 1) / kFullScaleCounts};
}

template <class Team>
TONEMAP_SHARED void clear_counts(Team& team, CountHistogram& histogram) {
  team.each(kNodes, [&](int chunk) {
    if (histogram.chunks[chunk] == 0) return;
    histogram.chunks[chunk] = 0;
    histogram.counts[chunk] = {};
  });
}

}  // namespace tonemap
