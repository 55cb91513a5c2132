// The steps of textbook equalisation that lie between its passes over the frame.
#pragma once

#include <array>
#include <cstdint>

#include "core/report.h"
#include "core/scene.h"
#include "core/tally.h"
#include "core/team.h"

namespace tonemap {

// The textbook's log10(0.0001 + Y) is stops above black, scaled and shifted, so both give the same bins.
// All zeros is empty.
struct EqualizeTally {
  Extremes stops;
  std::array<std::uint32_t, kMaxBins> samples;
};

TONEMAP_SHARED BinRange bin_range(const Extremes& stops, int bins) {
  const float length = stops.high() - stops.low();
  return {stops.low(), length > 0 ? static_cast<float>(bins) / length : 0, static_cast<float>(bins - 1)};
}

// Turns the histogram into output levels by an exclusive scan, and leaves the tally empty for the next frame.
template <class Team>
TONEMAP_SHARED void scan_levels(Team& team, int bins, EqualizeTally& tally, ToneTables& tables, SceneSummary& summary,
                                SceneScratch& scratch) {
  constexpr int kBinsPerChunk = kMaxBins / kNodes;
  const int chunks = ceil_div(bins, kBinsPerChunk);
  const Extremes stops = tally.stops;
  const std::uint32_t in_last_bin = tally.samples[bins - 1];
  team.scan(
      chunks, scratch.cumulative.data(),
      [&](int chunk) {
        std::uint32_t samples = 0;
        for (int step = 0; step < kBinsPerChunk; ++step) samples += tally.samples[(chunk * kBinsPerChunk) + step];
        return samples;
      },
      Plus{});
  const auto last_entry = static_cast<float>(greater(scratch.cumulative[chunks - 1] - in_last_bin, 1U));

  team.each(chunks, [&](int chunk) {
    std::uint32_t before = chunk == 0 ? 0 : scratch.cumulative[chunk - 1];
    for (int bin = chunk * kBinsPerChunk; bin < (chunk + 1) * kBinsPerChunk; ++bin) {
      const std::uint32_t samples = tally.samples[bin];
      tables.levels[bin] = summary.curve[bin] = static_cast<float>(before) / last_entry;
      summary.histogram[bin] = samples;
      tally.samples[bin] = 0;
      before += samples;
    }
    if (chunk != 0) return;
    tables.bins = bin_range(stops, bins);
    tally.stops = {};
    SceneFigures& figures = summary.figures;
    figures.bins = bins;
    figures.logarithmic = true;
    figures.axis_low_level = figures.min_level = Axis{}.level(stops.low() / kLightAxisStops);
    figures.axis_high_level = figures.max_level = Axis{}.level(stops.high() / kLightAxisStops);
  });
}

}  // namespace tonemap
