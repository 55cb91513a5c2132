// Estimates the black level (the pedestal) of a light sensor from its darkest cells.
#pragma once

#include "core/base/team.h"
#include "core/pixel/lanes.h"
#include "core/sensor/dark_cells.h"
#include "core/sensor/sensor.h"
#include "core/sensor/tuning.h"

namespace tonemap {

// The darkest part of a frame, in levels after decompanding.
struct Darkest {
  bool found;
  float lowest;  // the lowest of the red, green and blue levels
  float green;
  float noise;  // how far noise takes the darkest cell of a group below its true level

  // Returns 1 if the darkest part is neutral, as the pedestal is, and 0 if green exceeds red and blue, as it does on
  // any lit surface.
  TONEMAP_SHARED float neutrality() const {
    return 1 - ramp(green - lowest, tuning::kNeutralExcess * lowest, (tuning::kLitExcess * lowest) + 1e-9F);
  }
};

template <class Team>
TONEMAP_SHARED Darkest find_darkest(Team& team, const SampleGrid& sample_grid, const Decompanding& decompanding,
                                    const DarkCells& cells) {
  const int groups_across = ceil_div(sample_grid.across.cells, kCellsPerGroup);
  const int count = sample_grid.down.cells * kGroupsPerRow;
  const auto cell_at = [&](int index) { return index % kGroupsPerRow < groups_across ? cells[index] : no_dark_cell(); };
  // Values are at most 1, so this is positive for every usable cell and 0 or less for no_dark_cell().
  const auto darkness = [](const Sites& cell) { return 2 - cell.picker; };
  const float most_darkness = team.largest(count, [&](int index) { return darkness(cell_at(index)); });
  if (most_darkness == 0) return {};
  // The first round estimates noise from all groups, and later rounds only from cells close to the darkest one. A
  // noisier frame averages more cells. Weights fade with distance, so the estimate changes smoothly.
  constexpr int kNoiseRounds = 2;
  const auto reach_of = [](float noise) {
    return (tuning::kDarkReachPerNoise * noise) + (tuning::kLeastDarkReachCounts / kFullScaleCounts);
  };
  const auto weight_of = [&](const Sites& cell, float reach) {
    return darkness(cell) > 0 ? ramp(darkness(cell) - most_darkness, -reach, 0) : 0;
  };
  float noise = kInfiniteLight;
  TONEMAP_NO_UNROLL
  for (int round = 0; round < kNoiseRounds; ++round) {
    const auto [gap, weights] = team.sum(count, [&](int index) {
      const Sites cell = cell_at(index);
      const float weight = weight_of(cell, reach_of(noise));
      return Sums<2>{weight * (cell.green - cell.picker), weight};
    });
    noise = clamped(gap / weights, 0.0F, noise);
  }
  const Sums<4> totals = team.sum(count, [&](int index) {
    const Sites cell = cell_at(index);
    const float weight = weight_of(cell, reach_of(noise));
    return Sums<4>{weight * cell.red, weight * cell.green, weight * cell.blue, weight};
  });
  const auto level = [&](float total, float added = 0) {
    return lanes::decompand(decompanding, (total / totals[3]) + added);
  };
  return {true, level(std::min({totals[0], totals[1], totals[2]})), level(totals[1]),
          level(totals[1], noise) - level(totals[1])};
}

// A monochrome sensor has no colour to show how much light its darkest cells hold. If the first percentile lies below
// those cells in a much brighter scene, it is fine texture, so black is lowered to keep it.
TONEMAP_SHARED Darkest below_texture(Darkest darkest, float first_percentile, float median) {
  const float room = tuning::kTextureRoomShare * maximum(median - darkest.lowest - (2 * darkest.noise), 0.0F);
  darkest.lowest = darkest.green = clamped(first_percentile, darkest.lowest - room, darkest.lowest);
  return darkest;
}

struct BlackEstimate {
  float level;
  bool is_seen;  // false if the frame has nothing dark in it, and the level is only a typical pedestal
};

// The black level that one frame suggests. `plain_white` is where the sensor would clip without companding.
// `shadow_share`, from 0 to 1, is how surely the darkest part is unlit.
TONEMAP_SHARED BlackEstimate black_of(const Darkest& darkest, float shadow_share, float plain_white) {
  // If green exceeds the lowest channel, the cells are lit, so some of the lowest channel is light and not pedestal.
  const float unlit = maximum(darkest.lowest - (tuning::kLightPerGreenExcess * (darkest.green - darkest.lowest)),
                              tuning::kLeastUnlitShare * darkest.lowest);
  // A scene with nothing dark in it gets no more than the usual pedestal.
  const float share =
      shadow_share * (1 - ramp(unlit / plain_white, tuning::kMostBlackShare, tuning::kNoBlackInViewShare));
  const float most = mix(tuning::kUsualBlackShare, tuning::kMostBlackShare, share) * plain_white;
  return {minimum(unlit, most), unlit <= most};
}

// Whether the median has changed so little that a change of an estimate would show as a jump.
TONEMAP_SHARED bool is_steady(float median_before, float median, float black) {
  return fabsf(median - median_before) < tuning::kSteadyMedianShare * (maximum(median, median_before) - black);
}

// Updates the black level over time. It falls quickly, because nothing is darker than black, and rises slowly, because
// a dark object may simply have left the frame. `median` is the frame's median level after decompanding.
TONEMAP_SHARED void follow_black(const BlackEstimate& estimate, float median, float plain_white, float seconds,
                                 SensorMemory& memory) {
  const float own = estimate.level;
  const float lower_black = minimum(own, memory.black_level);
  const bool must_creep = memory.has_black && is_steady(memory.median_level, median, lower_black);
  // The darkest cells may hold some light, which flickers with the exposure. An estimate that lagged would turn that
  // into large swings of the shadows, so it moves at once by as much as the median's change explains.
  const float most_flicker = own * (median - memory.median_level) / maximum(median, 1 / kFullScaleCounts);
  memory.black_level += clamped(own - memory.own_black_level, minimum(most_flicker, 0.0F), maximum(most_flicker, 0.0F));
  memory.own_black_level = own;
  memory.median_level = median;
  const float time_constant_seconds = own < memory.black_level ? tuning::kBlackFallSeconds : tuning::kBlackRiseSeconds;
  const float followed = mix(memory.black_level, own, -expm1f(-seconds / time_constant_seconds));
  const bool jumps = !memory.has_black || (estimate.is_seen && !memory.saw_black);
  const float wanted = jumps ? own : minimum(followed, own * tuning::kMostBlackLag);
  const float height = maximum(median - memory.black_level, tuning::kLeastMedianHeight * plain_white);
  const float most_step = must_creep ? tuning::kMostBlackSharePerSecond * height * seconds : kInfiniteLight;
  memory.black_level = clamped(wanted, minimum(memory.black_level, median) - most_step, memory.black_level + most_step);
  memory.saw_black = estimate.is_seen;
  memory.has_black = true;
}

}  // namespace tonemap
