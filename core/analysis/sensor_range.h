// What a frame of counts is, and where its black and its white lie.
#pragma once

#include "core/analysis/thermal_axis.h"

namespace tonemap {

// Thermal counts sit on an offset that dwarfs their spread. Light has shadows, or at least a low black level. Nothing
// that a light sensor is shown can make it thermal, and a thermal one is only given up on plain evidence.
TONEMAP_SHARED Sensor kind_of_sensor(Sensor known, const CountRanks& ranks) {
  if (known == Sensor::kLight || ranks.tenth == 0 || ranks.high == ranks.low) return known;
  const bool is_low = ranks.tenth < tuning::kLeastThermalCounts * ranks.step;
  const float evenness = ranks.tenth / ranks.upper_quartile;
  if (known == Sensor::kThermal) return is_low && evenness < tuning::kPlainLightEvenness ? Sensor::kLight : known;
  return is_low || evenness < tuning::kThermalEvenness ? Sensor::kLight : Sensor::kThermal;
}

// The top of the fewest bits, of 10, 12, 14 and 16, that hold the frame.
TONEMAP_SHARED float white_of_depth(const CountRanks& ranks) {
  float counts = 1024;
  const bool is_shifted = count_of(ranks.step) > 3 && count_of(ranks.low) % count_of(ranks.step) == 0;
  while (counts < kFullScaleCounts && (is_shifted || ranks.highest * kFullScaleCounts > counts - 0.5F)) counts *= 4;
  return (counts - 1) / kFullScaleCounts;
}

// A sensor's black is a constant, and no scene is darker. So the estimate follows the darkest samples down, and
// hardly up. `darkest` is decompanded, as is `median`.
TONEMAP_SHARED void follow_black(const SceneParams& scene, float darkest, float median, SensorMemory& memory) {
  const float times = scene.elapsed / (darkest > memory.darkest_level ? tuning::kBlackRiseTimes : 1);
  memory.darkest_level = memory.has_black ? mix(memory.darkest_level, darkest, -expm1f(-times)) : darkest;
  memory.black_level = minimum(memory.darkest_level, tuning::kMostBlackOfMedian * median);
  memory.has_black = true;
}

TONEMAP_SHARED void set_light_levels(const SceneParams& scene, const SensorParams& sensor,
                                     const Decompanding& decompanding, const CountRanks& ranks, SensorMemory& memory,
                                     FrameSetup& setup) {
  const bool holds = scene.freeze && memory.has_black;
  float white = sensor.white_level;
  if (sensor.guesses_depth) {
    white = holds ? memory.white_level : maximum(memory.white_level, white_of_depth(ranks));
    while (white <= sensor.black_level) white = (4 * white) + (3 / kFullScaleCounts);
  }
  setup.restarts = setup.restarts || (sensor.guesses_depth && white != memory.white_level);
  memory.white_level = white;
  // A blank frame, as a driver may send, says nothing of black.
  if (!holds && ranks.high > 0) {
    follow_black(scene, lanes::decompand(decompanding, ranks.lowest), lanes::decompand(decompanding, ranks.median),
                 memory);
  }
  const float black =
      sensor.black_level >= 0 ? sensor.black_level : minimum(memory.black_level, tuning::kMostBlackShare * white);
  const float scale = 1 / (white - black);
  if (sensor.is_mosaic) {
    setup.levels.black = black;
    setup.levels.scale = scale;
    setup.units_per_level = (white - black) * kFullScaleCounts;
  } else {
    setup.axis = {AxisKind::kLightCounts, black, scale};
    setup.dark_light = black;
    setup.clipped_light = mix(black, white, kClippedShare);
  }
}

// Makes `result` of the plan's setup and the histogram, which it leaves empty for the next frame.
template <class Team>
TONEMAP_SHARED void find_sensor_range(Team& team, const SceneParams& scene, const SensorParams& sensor,
                                      const Decompanding& decompanding, FrameSetup setup, const SceneMemory& shown,
                                      CountHistogram& histogram, SensorMemory& kept, FrameSetup& result,
                                      SceneScratch& scratch) {
  SensorMemory memory = scene.restart ? SensorMemory{} : kept;
  if (sensor.has_counts) {
    const CountRanks ranks = find_ranks(team, histogram, scratch);
    const bool holds = scene.freeze && shown.has_profile && !scene.restart;
    Sensor kind = sensor.sensor;
    if (kind == Sensor::kAuto) kind = holds ? memory.sensor : kind_of_sensor(memory.sensor, ranks);
    setup.restarts = (kind == Sensor::kLight) != (memory.sensor == Sensor::kLight);
    memory.sensor = kind;
    if (kind == Sensor::kLight) {
      set_light_levels(scene, sensor, decompanding, ranks, memory, setup);
    } else {
      find_thermal_axis(team, scene, sensor, ranks, histogram, setup, scratch);
      if (holds && !setup.restarts) setup.axis = shown.shown.axis;
    }
    clear_counts(team, histogram);
  }
  team.once([&] {
    kept = memory;
    result = setup;
  });
}

}  // namespace tonemap
