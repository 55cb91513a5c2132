// Histogram equalisation: the steps between its two passes over the frame.
#pragma once

#include <array>
#include <cstdint>

#include "core/analysis/measurements.h"
#include "core/analysis/report.h"
#include "core/analysis/scene_memory.h"
#include "core/base/team.h"

namespace tonemap {

// The histogram is over stops above black. That is a linear function of the usual log10(0.0001 + Y), so the bins are
// the same. A zeroed struct is an empty histogram.
struct EqualizeHistogram {
  Extremes stops;
  std::array<std::uint32_t, kMaxBins> samples;
};

// The two passes over every pixel: the first finds the minimum and maximum, and the second fills the bins.
enum class EqualizePass : std::uint8_t { kExtremes, kBins };

TONEMAP_SHARED BinRange bin_range(const Extremes& stops, int bins) {
  const float length = stops.high() - stops.low();
  return {stops.low(), length > 0 ? static_cast<float>(bins) / length : 0, static_cast<float>(bins - 1)};
}

// Turns the histogram into output codes by an exclusive scan, and leaves it empty for the next frame.
template <class Team>
TONEMAP_SHARED void scan_bins(Team& team, int bins, EqualizeHistogram& histogram, ToneTables& tables,
                              SceneSummary& summary, SceneScratch& scratch) {
  constexpr int kBinsPerChunk = kMaxBins / kNodes;
  const int chunks = ceil_div(bins, kBinsPerChunk);
  const Extremes stops = histogram.stops;
  const std::uint32_t in_last_bin = histogram.samples[bins - 1];
  team.scan(
      chunks, scratch.cumulative.data(),
      [&](int chunk) {
        std::uint32_t samples = 0;
        for (int step = 0; step < kBinsPerChunk; ++step) samples += histogram.samples[(chunk * kBinsPerChunk) + step];
        return samples;
      },
      std::plus<>{});
  const auto last_entry = static_cast<float>(maximum(scratch.cumulative[chunks - 1] - in_last_bin, 1U));

  team.each(chunks, [&](int chunk) {
    std::uint32_t before = chunk == 0 ? 0 : scratch.cumulative[chunk - 1];
    for (int bin = chunk * kBinsPerChunk; bin < (chunk + 1) * kBinsPerChunk; ++bin) {
      const std::uint32_t samples = histogram.samples[bin];
      tables.bin_codes[bin] = summary.curve[bin] = static_cast<float>(before) / last_entry;
      summary.histogram[bin] = samples;
      histogram.samples[bin] = 0;
      before += samples;
    }
    if (chunk != 0) return;
    tables.bins = bin_range(stops, bins);
    histogram.stops = {};
    SceneFigures& figures = summary.figures;
    figures.bins = bins;
    figures.logarithmic = true;
    figures.axis_offset_level = kBlackOffset;
    figures.axis_low_level = figures.min_level = Axis{}.level(stops.low() / kLightAxisStops);
    figures.axis_high_level = figures.max_level = Axis{}.level(stops.high() / kLightAxisStops);
  });
}

}  // namespace tonemap
