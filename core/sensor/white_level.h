// Estimates how many bits of a 16-bit word a light sensor uses, and the count at which it clips.
#pragma once

#include "core/sensor/count_ranks.h"
#include "core/sensor/tuning.h"

namespace tonemap {

TONEMAP_SHARED float top_of_depth(int bits) { return static_cast<float>((1 << bits) - 1) / kFullScaleCounts; }

// The fewest bits, of 10, 12, 14 and 16, that hold the frame and leave room above its black level.
TONEMAP_SHARED int depth_of(const CountRanks& ranks, float black_level) {
  const bool is_shifted = count_of(ranks.step) > 3 && count_of(ranks.low) % count_of(ranks.step) == 0;
  if (is_shifted) return 16;
  // Samples far above all the others are embedded data or corruption, not light.
  const float top = ranks.highest > tuning::kMostHighlightRatio * ranks.high ? ranks.high : ranks.highest;
  int bits = 10;
  while (bits < 16 && maximum(top, black_level / tuning::kMostBlackShare) > top_of_depth(bits)) bits += 2;
  return bits;
}

// A higher depth is accepted at once, because the frame would otherwise clip. A depth only two bits lower is weak
// evidence, as the scene may just have dimmed.
TONEMAP_SHARED void follow_depth(int own_bits, float seconds, LastingGuess<int>& bits) {
  if (own_bits > bits.value) {
    bits.start(own_bits);
  } else {
    bits.follow(own_bits, own_bits < bits.value - 2, seconds);
  }
}

// The mean of the samples that pile up at `level`, as they do where a sensor saturates, or 0 if there is no pile.
template <class Team>
TONEMAP_SHARED float pile_at(Team& team, const CountHistogram& histogram, float level) {
  const auto end = static_cast<int>(count_of(level * (1 + tuning::kPileAboveShare))) + 1;
  const auto start = static_cast<int>(count_of(level * (1 - tuning::kPileBelowShare)));
  const int first = maximum(start - (tuning::kPileBackgroundWidths * (end - start)), 0);
  const auto [piled, moment, background] = team.sum(end - first, [&](int index) {
    const int from_start = first + index - start;
    const auto samples = static_cast<float>(histogram.at(first + index));
    return from_start < 0 ? Sums<3>{0, 0, samples} : Sums<3>{samples, samples * static_cast<float>(from_start), 0};
  });
  const bool is_pile =
      piled >= tuning::kLeastPileSamples && piled * tuning::kPileBackgroundWidths > tuning::kPileDensity * background;
  return is_pile ? (static_cast<float>(start) + (moment / piled)) / kFullScaleCounts : 0;
}

// Tracks a clipping level below `top`, and remembers it for a while after clipped samples were last seen.
template <class Team>
TONEMAP_SHARED void follow_clipping(Team& team, const CountRanks& ranks, const CountHistogram& histogram, float top,
                                    float seconds, SensorMemory& memory) {
  float own = 0;
  // The lowest percentile is tried first, because hot pixels may lie above the clipped samples.
  TONEMAP_NO_UNROLL
  for (const float level : {ranks.high, ranks.highest, ranks.peak}) {
    if (own > 0 || level < tuning::kEarliestClipShare * top || level > tuning::kLatestClipShare * top) continue;
    own = pile_at(team, histogram, level);
  }
  memory.clip_age_seconds = own > 0 ? 0 : memory.clip_age_seconds + seconds;
  const bool is_exceeded = ranks.highest > memory.clip_level * (1 + tuning::kPileBelowShare);
  if (own > 0 || is_exceeded || memory.clip_age_seconds > tuning::kOutlastedSeconds) memory.clip_level = own;
}

}  // namespace tonemap
