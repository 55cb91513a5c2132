// Summarises the scene for the report and the scope.
#pragma once

#include "core/analysis/measurements.h"
#include "core/analysis/scene_memory.h"
#include "core/base/team.h"
#include "core/pixel/lanes.h"

namespace tonemap {

// The level below which half of the samples lie. It leaves the cumulative histogram in the scratch.
template <class Team>
TONEMAP_SHARED float median_level(Team& team, const Totals& totals, const Axis& axis, SceneScratch& scratch) {
  team.scan(kNodes, scratch.cumulative.data(), [&](int bin) { return totals.samples[bin]; }, std::plus<>{});
  const std::uint32_t rank = (scratch.cumulative[kNodes - 1] + 1) / 2;
  return axis.level(team.largest(kNodes, [&](int bin) {
    const std::uint32_t own = totals.samples[bin];
    if (own == 0 || scratch.cumulative[bin] < rank || scratch.cumulative[bin] - own >= rank) return 0.0F;
    return node_position(bin) + (static_cast<float>(totals.ticks[bin]) / static_cast<float>(own) / kTicksPerPosition);
  }));
}

template <class Team>
TONEMAP_SHARED void summarise(Team& team, const SceneParams& params, const FrameSetup& setup,
                              const Measurements& measured, const ToneTables& tables, const EncodeParams& encoding,
                              bool cut, SceneSummary& summary, SceneScratch& scratch) {
  const Axis axis = setup.axis;
  const float median = median_level(team, measured.totals, axis, scratch);
  const float low_level = axis.level(0);
  const float high_level = axis.level(node_position(kNodes));
  // A report has evenly spaced bins, so an axis with gaps has to be resampled.
  const auto first_node = [&](int bin) {
    if (!axis.has_gaps() || bin == 0 || bin == kNodes) return bin;
    return static_cast<int>(
        nearest(lanes::axis_position(axis, mix(low_level, high_level, static_cast<float>(bin) / kNodes)) * kLastNode));
  };
  const auto samples_below = [&](int node) { return node == 0 ? 0 : scratch.cumulative[node - 1]; };
  // Equalisation reports its own bins, and its own extremes from every pixel.
  const bool owns_bins = params.method != Method::kEqualize;
  team.each(owns_bins ? kNodes : 0, [&](int bin) {
    const float light = lanes::interpolate(tables.curve.data(), node_position(first_node(bin)));
    summary.histogram[bin] = samples_below(first_node(bin + 1)) - samples_below(first_node(bin));
    summary.curve[bin] = lanes::encode(encoding, lanes::Triple<float>{light, light, light}).first;
  });
  team.once([&] {
    const float per_sample = 1 / static_cast<float>(maximum(scratch.cumulative[kNodes - 1], 1U));
    const auto mean = [&](int index) {
      return static_cast<float>(measured.light_units[index]) / kLevelUnits * per_sample;
    };
    SceneFigures& figures = summary.figures;
    figures.scene_cut = cut;
    figures.units_per_level = setup.units_per_level;
    figures.mean_level = mean(3);
    figures.median_level = median;
    figures.clipped_low_share = static_cast<float>(measured.totals.clipped_low) * per_sample;
    figures.clipped_high_share = static_cast<float>(measured.totals.clipped_high) * per_sample;
    figures.reading = setup.reading;
    for (int channel = 0; channel < 3; ++channel) {
      figures.channel_means[channel] = mean(channel) / setup.metered_gains[channel];
    }
    if (!owns_bins) return;
    figures.bins = kNodes;
    figures.logarithmic = !axis.is_linear();
    figures.axis_offset_level =
        axis.kind == AxisKind::kLightCounts ? axis.counts_of_light(kBlackOffset) - axis.low_level : kBlackOffset;
    figures.axis_low_level = low_level;
    figures.axis_high_level = high_level;
    figures.min_level = measured.levels.low();
    figures.max_level = measured.levels.high();
  });
}

}  // namespace tonemap
