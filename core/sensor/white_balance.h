// Automatic white balance: estimates the channel gains that make the illuminant neutral.
#pragma once

#include "core/analysis/sample_grid.h"
#include "core/base/team.h"
#include "core/pixel/lanes.h"
#include "core/sensor/sensor.h"
#include "core/sensor/tuning.h"

namespace tonemap {

// A 2D histogram of log2(G / R) across and log2(G / B) down. These are the gains, in stops, that would make a colour
// grey.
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

// The range of light in which a cell is used for white balance, and the weight that it gets.
struct GreyRange {
  TONEMAP_SHARED GreyRange(const SensorParams& sensor, const FrameSetup& setup)
      : plain_white(1 / sensor.white_ratio),
        darkest(maximum(tuning::kDarkestGrey * plain_white,
                        tuning::kDarkestGreyPerNoise * setup.dark_noise_level * setup.levels.scale)),
        clip(setup.levels.clip) {}

  // A weight from 0 to 1. It grows with brightness up to the white of a sensor without companding, and fades near
  // clipping.
  TONEMAP_SHARED float weight(float lowest, float highest) const {
    return minimum((lowest - darkest) / plain_white, 1.0F) *
           (1 - ramp(highest, tuning::kBrightestGrey * clip, kClippedShare * clip));
  }

  float plain_white;
  float darkest;
  float clip;
};

// Adds a cell's mean colour to the histogram. It is weighted by its lowest channel, because a bright, pale surface is
// the most likely to be grey. `add(total, amount)` adds to a bin.
template <class Add>
TONEMAP_SHARED void add_cell_chroma(const CellColor& cell, const GreyRange& range, ChromaHistogram& histogram,
                                    Add add) {
  constexpr float kUnitsPerLight = 65536;
  const auto& [total, samples, highest] = cell;
  const float lowest = std::min({total.first, total.second, total.third}) / maximum(samples, 1.0F);
  const float weight = range.weight(lowest, highest) * kUnitsPerLight;
  if (weight <= 0) return;
  const float across = (log2f(total.second / total.first) - kLowestGainStops) / kChromaBinStops;
  const float down = (log2f(total.second / total.third) - kLowestGainStops) / kChromaBinStops;
  if (!(minimum(across, down) >= 0 && maximum(across, down) < kChromaSide - 1)) return;
  // The weight is split bilinearly between four bins, so that the estimate does not jump at a bin's edge.
  for (int corner = 0; corner < 4; ++corner) {
    const float column = floorf(across) + static_cast<float>(corner & 1);
    const float row = floorf(down) + static_cast<float>(corner >> 1);
    add(histogram[static_cast<int>((row * kChromaSide) + column)],
        nearest(weight * (1 - fabsf(across - column)) * (1 - fabsf(down - row))));
  }
}

struct GainEstimate {
  float red_stops;
  float blue_stops;
  float evidence;     // 0 if the frame has no usable colours
  float variety = 1;  // 0 if it has only one
};

// The gains that would make the colour of a bin grey.
TONEMAP_SHARED GainEstimate gains_of_bin(int bin) {
  const int row = bin / kChromaSide;
  return {kLowestGainStops + (static_cast<float>(bin % kChromaSide) * kChromaBinStops),
          kLowestGainStops + (static_cast<float>(row) * kChromaBinStops), 0};
}

// A bell-shaped weight of the offset (x, y), which is a quarter at `reach`.
TONEMAP_SHARED float bell(float x, float y, float reach) {
  const float base = 1 + (((x * x) + (y * y)) / (reach * reach));
  return 1 / (base * base);
}

// A prior from 0 to 1: how close these gains are to those that typical sensors need under lamps and daylight.
TONEMAP_SHARED float grey_prior(const GainEstimate& gains) {
  return bell(gains.red_stops + gains.blue_stops - tuning::kUsualGainSumStops,
              (gains.red_stops - gains.blue_stops - tuning::kDaylightGainStops) / 2, tuning::kUsualGainSpreadStops);
}

// Finds the centre of the scene's colours by mean shift, which ignores outliers. Each bin counts by the square root of
// its weight, so one large coloured surface cannot dominate, and by how plausible it is as a grey.
template <class Team>
TONEMAP_SHARED GainEstimate centre_of_colors(Team& team, const ChromaHistogram& histogram) {
  GainEstimate centre{};
  TONEMAP_NO_UNROLL
  for (int round = 0; round <= tuning::kMeanShiftRounds; ++round) {
    const Sums<3> totals = team.sum(kChromaSide * kChromaSide, [&](int bin) {
      const GainEstimate own = gains_of_bin(bin);
      float weight = sqrtf(static_cast<float>(histogram[bin]));
      // The last round uses a narrow kernel and no prior.
      const bool is_last = round == tuning::kMeanShiftRounds;
      if (!is_last) weight *= grey_prior(own);
      const float reach = is_last ? tuning::kLastShiftStops : tuning::kMeanShiftStops;
      if (round > 0) weight *= bell(own.red_stops - centre.red_stops, own.blue_stops - centre.blue_stops, reach);
      return Sums<3>{weight * own.red_stops, weight * own.blue_stops, weight};
    });
    centre = {totals[0] / totals[2], totals[1] / totals[2], 0};
  }
  return centre;
}

template <class Team>
TONEMAP_SHARED float variety_of(Team& team, const ChromaHistogram& histogram, float total_weight) {
  const auto [red, blue, square] = team.sum(kChromaSide * kChromaSide, [&](int bin) {
    const GainEstimate own = gains_of_bin(bin);
    const float share = static_cast<float>(histogram[bin]) / maximum(total_weight, 1.0F);
    return Sums<3>{share * own.red_stops, share * own.blue_stops,
                   share * ((own.red_stops * own.red_stops) + (own.blue_stops * own.blue_stops))};
  });
  const float spread_stops = sqrtf(maximum(square - (red * red) - (blue * blue), 0.0F));
  return ramp(spread_stops, tuning::kOneColorStops, tuning::kVariedColorsStops);
}

// Estimates the gains, and clears the histogram. Some cameras balance their own mosaic, which is recognised by its many
// neutral colours, as a raw mosaic has few.
template <class Team>
TONEMAP_SHARED GainEstimate estimate_gains(Team& team, ChromaHistogram& histogram, const SensorMemory& memory) {
  const auto [evidence, usual, neutral] = team.sum(kChromaSide * kChromaSide, [&](int bin) {
    const GainEstimate own = gains_of_bin(bin);
    const auto weight = static_cast<float>(histogram[bin]);
    const float neutrality =
        bell(own.red_stops + own.blue_stops, (own.red_stops - own.blue_stops) / 2, tuning::kBalancedSpreadStops);
    return Sums<3>{weight, sqrtf(weight) * grey_prior(own), sqrtf(weight) * neutrality};
  });
  const bool was_balanced =
      memory.has_gains && fabsf(memory.gain_stops[0]) + fabsf(memory.gain_stops[1]) < tuning::kBalancedSpreadStops;
  const bool is_raw = neutral < (was_balanced ? tuning::kStillBalancedShare : tuning::kBalancedShare) * usual;
  GainEstimate estimate = is_raw ? centre_of_colors(team, histogram) : GainEstimate{};
  estimate.evidence = evidence;
  estimate.variety = variety_of(team, histogram, evidence);
  team.each(kChromaSide * kChromaSide, [&](int bin) { histogram[bin] = 0; });
  return estimate;
}

template <class Team>
TONEMAP_SHARED GainEstimate gains_of_probe(Team& team, const Picture& input, const DecodeParams& decode,
                                           const SensorLevels& levels, const SensorParams& sensor) {
  constexpr float kMostStops = 4;
  const Point centre{sensor.probe.x - sensor.window_origin.x, sensor.probe.y - sensor.window_origin.y};
  const Rect square = square_around(centre, sensor.probe_size_pixels, input.width(), input.height());
  const Sums<3> totals = team.sum(square.width * square.height, [&](int index) {
    const auto light =
        unbalanced_light(input, decode, levels, square.x + (index % square.width), square.y + (index / square.width));
    return Sums<3>{light.first, light.second, light.third};
  });
  if (!(std::min({totals[0], totals[1], totals[2]}) > 0)) return {};
  const auto stops = [&](float channel) { return clamped(log2f(totals[1] / channel), -kMostStops, kMostStops); };
  return {stops(totals[0]), stops(totals[2]), 1};
}

// How far the gains move towards this frame's estimate, from 0 to 1. A dark frame moves them little, and the first
// well-lit frame moves them a lot.
TONEMAP_SHARED float gain_share(float time_share, float own_evidence, float kept_evidence) {
  const float ratio = own_evidence / maximum(kept_evidence, 1e-9F);
  return maximum(time_share * minimum(tuning::kEvidenceRatio * ratio, 1.0F), 1 - (tuning::kEvidenceRatio / ratio));
}

// Moves the gains towards this frame's estimate, and stores them in `setup`. One member of the team calls it. This
// frame's cut has not been detected yet, so the gains jump one frame after a cut.
TONEMAP_SHARED void follow_gains(const SceneParams& scene, bool rebalances, const GainEstimate& own,
                                 SensorMemory& memory, FrameSetup& setup) {
  const bool is_new = !memory.has_gains || rebalances;
  auto& [red_stops, blue_stops] = memory.gain_stops;
  if (is_new || !scene.freeze) {
    const float time_share = -expm1f(-scene.elapsed);
    float share = 0;
    if (own.evidence > 0) {
      const bool is_alone = is_new || time_share == 1;
      share = 1;
      if (!is_alone && !setup.follows_cut && (!setup.restarts || setup.fades_in)) {
        const float stops = maximum(fabsf(own.red_stops - red_stops), fabsf(own.blue_stops - blue_stops));
        share = minimum(gain_share(time_share, own.evidence, memory.gain_evidence),
                        tuning::kMostGainStops * scene.elapsed / maximum(stops, 1e-6F));
      }
      // Gains that many colours have shown are kept through a frame of one colour, which need not be grey.
      if (!is_alone && memory.has_seen_colors) share *= own.variety;
      memory.has_seen_colors = memory.has_seen_colors || own.variety > tuning::kLeastVariety;
      memory.has_gains = true;
    }
    red_stops = mix(red_stops, own.red_stops, share);
    blue_stops = mix(blue_stops, own.blue_stops, share);
    // Evidence fades sooner than the gains move, or a bright disturbance would slow their return.
    const float evidence_share = maximum(share, -expm1f(-tuning::kEvidenceRatio * scene.elapsed));
    memory.gain_evidence = mix(memory.gain_evidence, own.evidence, evidence_share);
  }
  setup.levels.gains = memory.gains();
}

// Finds the gains before the frame is measured.
template <class Team>
TONEMAP_SHARED void find_gains(Team& team, const SceneParams& scene, const SensorParams& sensor, const Picture& input,
                               const DecodeParams& decode, ChromaHistogram& histogram, SensorMemory& memory,
                               FrameSetup& setup) {
  const GainEstimate own = sensor.balance == WhiteBalance::kProbe
                               ? gains_of_probe(team, input, decode, setup.levels, sensor)
                               : estimate_gains(team, histogram, memory);
  team.once([&] {
    follow_gains(scene, sensor.rebalances, own, memory, setup);
    setup.metered_gains = setup.levels.gains;
  });
}

// Finds the gains after the frame has been measured. It may run at the same time as adapt().
template <class Team>
TONEMAP_SHARED void update_gains(Team& team, const SceneParams& scene, ChromaHistogram& histogram, SensorMemory& memory,
                                 FrameSetup& setup) {
  const GainEstimate own = estimate_gains(team, histogram, memory);
  team.start(1, [&](int) { follow_gains(scene, false, own, memory, setup); });
}

}  // namespace tonemap
