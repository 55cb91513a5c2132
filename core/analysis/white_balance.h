// The gains that make the light's colour neutral.
#pragma once

#include "core/analysis/sample_grid.h"
#include "core/analysis/sensor.h"
#include "core/pixel/lanes.h"
#include "core/support/team.h"

namespace tonemap {

// Of log2(G / R) across and log2(G / B) down: the gains, in stops, that would make a colour grey.
inline constexpr int kChromaSide = 32;
inline constexpr float kLowestGainStops = -1.5F;
inline constexpr float kChromaBinStops = 5.0F / kChromaSide;
using ChromaHistogram = Table<std::uint32_t, std::size_t{kChromaSide} * kChromaSide>;

// A pixel's light before white balance, and without the clipping that follows it.
template <class F>
TONEMAP_SHARED lanes::Triple<F> unbalanced_light(const DecodeParams& decode, const SensorLevels& levels,
                                                 const lanes::Triple<F>& values) {
  if (!decode.is_mosaic) return values;
  return {lanes::above_black(decode, levels, values.first), lanes::above_black(decode, levels, values.second),
          lanes::above_black(decode, levels, values.third)};
}

TONEMAP_SHARED lanes::Triple<float> unbalanced_light(const Picture& input, const DecodeParams& decode,
                                                     const SensorLevels& levels, int x, int y) {
  const Pixel values = read_pixel(input, x, y);
  return unbalanced_light(decode, levels, lanes::Triple<float>{values[0], values[1], values[2]});
}

// The unbalanced light of a cell's samples.
struct CellColor {
  lanes::Triple<float> total{};
  float samples = 0;
  float highest = 0;

  TONEMAP_SHARED void add(float red, float green, float blue) {
    total = {total.first + red, total.second + green, total.third + blue};
    highest = std::max({highest, red, green, blue});
    samples += 1;
  }
};

// Enters the mean colour of a cell, weighed by its darkest channel, since a bright and pale surface is the likeliest to
// be grey. `add(total, amount)` adds to a bin.
template <class Add>
TONEMAP_SHARED void add_cell_chroma(const CellColor& cell, ChromaHistogram& histogram, Add add) {
  constexpr float kUnitsPerLight = 65536;
  const auto& [total, samples, highest] = cell;
  const float lowest = std::min({total.first, total.second, total.third}) / maximum(samples, 1.0F);
  const float weight =
      (lowest - tuning::kDarkestGrey) * (1 - ramp(highest, tuning::kBrightestGrey, kClippedShare)) * kUnitsPerLight;
  if (weight <= 0) return;
  const float across = (log2f(total.second / total.first) - kLowestGainStops) / kChromaBinStops;
  const float down = (log2f(total.second / total.third) - kLowestGainStops) / kChromaBinStops;
  if (!(minimum(across, down) >= 0 && maximum(across, down) < kChromaSide - 1)) return;
  // Shared between four bins, so that nothing jumps at an edge.
  for (int corner = 0; corner < 4; ++corner) {
    const float column = floorf(across) + static_cast<float>(corner & 1);
    const float row = floorf(down) + static_cast<float>(corner >> 1);
    add(histogram[static_cast<int>((row * kChromaSide) + column)],
        nearest(weight * (1 - fabsf(across - column)) * (1 - fabsf(down - row))));
  }
}

// Stops of red and of blue, and whether the frame had anything to say.
struct GainEstimate {
  float red_stops;
  float blue_stops;
  bool found;
};

// The centre of the scene's colours, where each counts by the root of its weight, so that one large colour is little
// more than one colour. Those that lamps and daylight have on usual sensors count more. A mean shift then leaves
// the outliers behind. The histogram is left empty.
template <class Team>
TONEMAP_SHARED GainEstimate estimate_gains(Team& team, ChromaHistogram& histogram) {
  const auto bell = [](float squared) { return 1 / ((1 + squared) * (1 + squared)); };
  const auto square = [](float value) { return value * value; };
  GainEstimate centre{};
  TONEMAP_NO_UNROLL
  for (int round = 0; round <= tuning::kMeanShiftRounds; ++round) {
    const Sums<3> totals = team.sum(kChromaSide * kChromaSide, [&](int bin) {
      const int row = bin / kChromaSide;
      const float red = kLowestGainStops + (static_cast<float>(bin % kChromaSide) * kChromaBinStops);
      const float blue = kLowestGainStops + (static_cast<float>(row) * kChromaBinStops);
      float weight = sqrtf(static_cast<float>(histogram[bin]));
      // The last round only looks nearby, and without prejudice.
      const bool is_last = round == tuning::kMeanShiftRounds;
      if (!is_last) {
        weight *= bell(
            (square(red + blue - tuning::kUsualGainSumStops) + square((red - blue - tuning::kDaylightGainStops) / 2)) /
            square(tuning::kUsualGainSpreadStops));
      }
      const float reach = is_last ? tuning::kLastShiftStops : tuning::kMeanShiftStops;
      if (round > 0) {
        weight *= bell((square(red - centre.red_stops) + square(blue - centre.blue_stops)) / square(reach));
      }
      return Sums<3>{weight * red, weight * blue, weight};
    });
    if (totals[2] == 0) break;
    centre = {totals[0] / totals[2], totals[1] / totals[2], true};
  }
  team.each(kChromaSide * kChromaSide, [&](int bin) { histogram[bin] = 0; });
  return centre;
}

template <class Team>
TONEMAP_SHARED GainEstimate gains_of_probe(Team& team, const Picture& input, const DecodeParams& decode,
                                           const SensorLevels& levels, const SensorParams& sensor) {
  constexpr float kMostStops = 4;
  const Rect square = square_around(sensor.probe, sensor.probe_size_pixels, input.width(), input.height());
  const Sums<3> totals = team.sum(square.width * square.height, [&](int index) {
    const auto light =
        unbalanced_light(input, decode, levels, square.x + (index % square.width), square.y + (index / square.width));
    return Sums<3>{light.first, light.second, light.third};
  });
  if (!(std::min({totals[0], totals[1], totals[2]}) > 0)) return {};
  const auto stops = [&](float channel) { return clamped(log2f(totals[1] / channel), -kMostStops, kMostStops); };
  return {stops(totals[0]), stops(totals[2]), true};
}

// Follows the frame's own gains, and puts the result in the setup.
template <class Team>
TONEMAP_SHARED void find_gains(Team& team, const SceneParams& scene, const SensorParams& sensor, const Picture& input,
                               const DecodeParams& decode, ChromaHistogram& histogram, SensorMemory& memory,
                               FrameSetup& setup) {
  const GainEstimate own = sensor.balance == WhiteBalance::kProbe
                               ? gains_of_probe(team, input, decode, setup.levels, sensor)
                               : estimate_gains(team, histogram);
  team.once([&] {
    const bool jumps = !memory.has_gains || sensor.rebalances;
    auto& [red_stops, blue_stops] = memory.gain_stops;
    if (own.found && (jumps || !scene.freeze)) {
      const float share = jumps ? 1 : -expm1f(-scene.elapsed);
      red_stops = mix(red_stops, own.red_stops, share);
      blue_stops = mix(blue_stops, own.blue_stops, share);
      memory.has_gains = true;
    }
    // No gain is below 1, or clipped white would not be white.
    const float least = std::min({red_stops, blue_stops, 0.0F});
    setup.levels.gains = {exp2f(red_stops - least), exp2f(-least), exp2f(blue_stops - least)};
  });
}

}  // namespace tonemap
