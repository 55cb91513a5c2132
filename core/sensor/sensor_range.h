// Finds the kind of sensor that a frame of counts comes from, and its black and white levels.
#pragma once

#include "core/sensor/black_level.h"
#include "core/sensor/sensor_kind.h"
#include "core/sensor/thermal_axis.h"
#include "core/sensor/tuning.h"
#include "core/sensor/white_level.h"

namespace tonemap {

// The results of sampling a frame of counts.
struct CountSamples {
  CountHistogram histogram;  // for a mosaic, it counts the highest of each sample's four photosites
  DarkCells dark_cells;
};

// Whether this frame may be classified as from a light sensor, and so needs its dark cells. `memory` is from the
// previous frame.
TONEMAP_SHARED bool may_be_light(const SensorParams& sensor, bool restart, const SensorMemory& memory) {
  if (sensor.sensor != Sensor::kAuto) return sensor.sensor == Sensor::kLight;
  return restart || memory.kind.value == Sensor::kLight || memory.kind.may_change(sensor.elapsed_seconds);
}

// Where the sensor's range ends: white-level, or the top of its format or of the depth that was guessed.
TONEMAP_SHARED float range_top(const SensorParams& sensor, const SensorMemory& memory) {
  return sensor.guesses_depth ? top_of_depth(memory.depth_bits.value) : sensor.white_level;
}

template <class Team>
TONEMAP_SHARED void follow_light_levels(Team& team, const SensorParams& sensor, const Decompanding& decompanding,
                                        const Darkest& darkest, const CountRanks& ranks,
                                        const CountHistogram& histogram, SensorMemory& memory) {
  if (sensor.guesses_depth) {
    // If the darkest part of a mosaic is neutral, it is the pedestal, however dark the scene. A frame with no spread at
    // all has clipped instead.
    const bool shows_pedestal = sensor.is_mosaic && darkest.neutrality() == 1 && ranks.low < ranks.high;
    const float known_black = sensor.black_level >= 0 ? sensor.black_level : minimum(memory.black_level, ranks.low);
    const float black = shows_pedestal && sensor.black_level < 0 ? darkest.lowest : known_black;
    follow_depth(depth_of(ranks, black), sensor.elapsed_seconds, memory.depth_bits);
  }
  const float top = range_top(sensor, memory);
  if (darkest.found) {
    const float median = lanes::decompand(decompanding, ranks.median);
    const Darkest floor =
        sensor.is_mosaic ? darkest : below_texture(darkest, lanes::decompand(decompanding, ranks.live_low), median);
    const float shadow_share =
        sensor.is_mosaic ? darkest.neutrality()
                         : 1 - ramp(floor.lowest / maximum(median, 1e-9F), tuning::kShadowShare, tuning::kWallShare);
    follow_black(black_of(floor, shadow_share, top / sensor.white_ratio), median, top / sensor.white_ratio,
                 sensor.elapsed_seconds, memory);
  }
  if (sensor.guesses_clipping) follow_clipping(team, ranks, histogram, top, sensor.elapsed_seconds, memory);
}

// Light is scaled to the top of the range even if the sensor clips sooner, so that the picture does not jump when a
// clipped highlight comes into view.
TONEMAP_SHARED void set_light_levels(const SceneParams& scene, const SensorParams& sensor, const SensorMemory& memory,
                                     FrameSetup& setup) {
  const float top = range_top(sensor, memory);
  const float most_black = tuning::kMostBlackShare * top / sensor.white_ratio;
  const float black = sensor.black_level >= 0 ? sensor.black_level : minimum(memory.black_level, most_black);
  const bool clips_early = sensor.guesses_clipping && memory.clip_level > black && memory.clip_level < top;
  const float white = clips_early ? memory.clip_level : top;
  const float scale = 1 / (top - black);
  // The black estimate is a mean, which rounding can put just below the count that it averages.
  constexpr float kBlackSlackLevel = 0.01F / kFullScaleCounts;
  setup.reading = {Sensor::kLight, black * kFullScaleCounts, white * kFullScaleCounts};
  setup.levels.clip = clips_early ? (white - black) * scale : 1;
  setup.counts_axis = {AxisKind::kLightCounts, black, scale, {}, scene.sensor_top_level};
  if (sensor.is_mosaic) {
    setup.levels.black = black;
    setup.levels.scale = scale;
    setup.dark_light = kBlackSlackLevel * scale;
    setup.clipped_light = kClippedShare * setup.levels.clip;
    setup.units_per_level = (top - black) * kFullScaleCounts / scene.sensor_top_level;
  } else {
    setup.axis = setup.counts_axis;
    setup.dark_light = black + kBlackSlackLevel;
    setup.clipped_light = mix(black, white, kClippedShare);
  }
}

// Computes `result` from the plan's `setup` and the samples, and clears the samples' histogram for the next frame.
template <class Team>
TONEMAP_SHARED void find_sensor_range(Team& team, const SceneParams& scene, const SensorParams& sensor,
                                      const SampleGrid& sample_grid, const Decompanding& decompanding, FrameSetup setup,
                                      const SceneMemory& shown, CountSamples& samples, SensorMemory& kept,
                                      FrameSetup& result, SceneScratch& scratch) {
  SensorMemory memory = scene.restart ? SensorMemory{} : kept;
  if (sensor.has_counts) {
    const CountRanks ranks = find_ranks(team, samples.histogram, scratch);
    const bool holds = scene.freeze && shown.has_profile && !scene.restart;
    const SensorMemory before = memory;
    const bool was_light = memory.kind.value == Sensor::kLight;
    if (sensor.sensor != Sensor::kAuto) {
      memory.kind.start(sensor.sensor);
    } else if (!holds) {
      follow_sensor_kind(team, ranks, samples.histogram, sensor, memory.kind);
    }
    const bool is_light = memory.kind.value == Sensor::kLight;
    setup.restarts = is_light != was_light;
    if (setup.restarts) memory = {memory.kind};
    if (is_light) {
      const Darkest darkest = find_darkest(team, sample_grid, decompanding, samples.dark_cells);
      const bool lacks_depth = sensor.guesses_depth && range_top(sensor, memory) <= maximum(sensor.black_level, 0.0F);
      if (!holds || setup.restarts || lacks_depth) {
        follow_light_levels(team, sensor, decompanding, darkest, ranks, samples.histogram, memory);
      }
      setup.restarts = setup.restarts || memory.depth_bits.value != before.depth_bits.value;
      setup.dark_noise_level = darkest.noise;
      set_light_levels(scene, sensor, memory, setup);
    } else {
      find_thermal_axis(team, scene, sensor, ranks, samples.histogram, setup, scratch);
      if (holds && !setup.restarts) setup.axis = shown.shown.axis;
      setup.counts_axis = setup.axis;
    }
    memory.median_count = ranks.median;
    setup.fades_in = setup.restarts && is_steady(before.median_count, ranks.median, 0);
    clear_counts(team, samples.histogram);
  }
  team.once([&] {
    setup.follows_cut = shown.was_cut;
    if (sensor.balance != WhiteBalance::kManual) setup.metered_gains = setup.levels.gains = memory.gains();
    kept = memory;
    result = setup;
  });
}

}  // namespace tonemap
