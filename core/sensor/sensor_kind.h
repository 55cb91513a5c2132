// Tells a thermal sensor from a light sensor by its counts.
#pragma once

#include "core/sensor/count_ranks.h"
#include "core/sensor/tuning.h"

namespace tonemap {

// The fraction of the range between the 10th and 75th percentiles that holds samples. A light sensor fills that range,
// whereas a flame lies far from the rest of a thermal scene.
template <class Team>
TONEMAP_SHARED float occupied_share(Team& team, const CountRanks& ranks, const CountHistogram& histogram) {
  const auto first = static_cast<int>(count_of(ranks.tenth) / kCountsPerChunk);
  const int chunks = static_cast<int>(count_of(ranks.upper_quartile) / kCountsPerChunk) - first + 1;
  const Sums<1> occupied =
      team.sum(chunks, [&](int index) { return Sums<1>{histogram.chunks[first + index] > 0 ? 1.0F : 0.0F}; });
  return occupied[0] / static_cast<float>(chunks);
}

// Updates the guess of the sensor's kind. Thermal counts have an offset much larger than their spread, whereas a light
// sensor shows shadows or at least a low black level.
template <class Team>
TONEMAP_SHARED void follow_sensor_kind(Team& team, const CountRanks& ranks, const CountHistogram& histogram,
                                       const SensorParams& sensor, LastingGuess<Sensor>& kind) {
  // A blank or wholly clipped frame could come from either kind.
  if (ranks.tenth == ranks.high && (ranks.low == 0 || ranks.low == ranks.high)) return;
  const bool must_be_light = !sensor.may_be_thermal || ranks.tenth < tuning::kLeastThermalCounts * ranks.step;
  const float evenness = ranks.tenth / ranks.upper_quartile;
  const Sensor own = must_be_light || evenness < tuning::kThermalEvenness ? Sensor::kLight : Sensor::kThermal;
  if (kind.value == Sensor::kAuto) {
    kind.start(own);
    return;
  }
  bool is_strong = must_be_light || evenness > tuning::kStrongThermalEvenness;
  if (!is_strong && own == Sensor::kLight && kind.value != own) {
    is_strong = occupied_share(team, ranks, histogram) > tuning::kLightOccupiedShare;
  }
  kind.follow(own, is_strong, sensor.elapsed_seconds);
}

}  // namespace tonemap
