// The totals that measuring a frame accumulates. They are integers, so the order of addition cannot change a result.
#pragma once

#include <array>
#include <cstdint>

#include "core/analysis/sample_grid.h"
#include "core/base/portable.h"
#include "core/tone/axis.h"

namespace tonemap {

inline constexpr int kTickBits = 8;
inline constexpr std::uint32_t kTicksPerNode = 1U << kTickBits;
inline constexpr float kTicksPerPosition = kLastNode * kTicksPerNode;
inline constexpr float kActivityUnitsPerStop = 4096;
inline constexpr float kLevelUnits = 0x1p24F;
inline constexpr float kMaxSummedLevel = 65504;
inline constexpr int kCountBins = 65536;
// A fraction of white, because sensors clip a little below their last code.
inline constexpr float kClippedShare = 0.985F;

// The totals that are merged between threads by plain addition.
struct alignas(16) Totals {
  std::array<std::uint32_t, kNodes> samples;
  std::array<std::uint32_t, kNodes> ticks;  // summed offsets of the samples within each bin, which smooth the bin edges
  std::array<std::uint32_t, kThumbnailCells> thumbnail_ticks;
  std::array<std::uint32_t, kThumbnailCells> thumbnail_cells;
  std::uint32_t activity_units;
  std::uint32_t active_cells;
  std::uint32_t clipped_low;
  std::uint32_t clipped_high;
};

inline constexpr std::uint32_t kSignBit = 0x80000000U;

// Maps a float to an unsigned integer with the same ordering, for use in integer atomics.
TONEMAP_SHARED std::uint32_t ordered_key(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  return (bits & kSignBit) != 0 ? ~bits : bits | kSignBit;
}

TONEMAP_SHARED float value_of_key(std::uint32_t key) {
  return std::bit_cast<float>((key & kSignBit) != 0 ? key & ~kSignBit : ~key);
}

// A minimum and a maximum, stored as ordered_key() values. A zeroed struct is an empty range.
struct Extremes {
  std::uint32_t inverted_low_key;
  std::uint32_t high_key;

  TONEMAP_SHARED static Extremes of(float low, float high) { return {~ordered_key(low), ordered_key(high)}; }
  TONEMAP_SHARED float low() const { return high_key == 0 ? 0 : value_of_key(~inverted_low_key); }
  TONEMAP_SHARED float high() const { return high_key == 0 ? 0 : value_of_key(high_key); }
  TONEMAP_SHARED void widen(const Extremes& other) {
    inverted_low_key = maximum(inverted_low_key, other.inverted_low_key);
    high_key = maximum(high_key, other.high_key);
  }
};

struct alignas(16) Measurements {
  Totals totals;
  Extremes levels;
  std::array<std::uint64_t, 4> light_units;  // the sums of red, green, blue and luminance
};

TONEMAP_SHARED std::uint64_t units_of(float level) {
  return static_cast<std::uint64_t>(clamped(level, 0.0F, kMaxSummedLevel) * kLevelUnits);
}

TONEMAP_SHARED std::uint32_t ticks_of(float position) { return nearest(position * kTicksPerPosition); }

// The range of axis positions that local contrast uses. It excludes black bars, and counts beyond the ends of a linear
// axis.
struct LitRange {
  TONEMAP_SHARED explicit LitRange(const Axis& axis)
      : above(axis.is_linear() ? 0 : kFirstDarkNode / kLastNode), below(axis.is_linear() ? 1 : 2) {}

  TONEMAP_SHARED bool holds(float position) const { return position > above && position < below; }

  float above;
  float below;
};

// Sums over the samples of a cell that lie within LitRange, in stops.
struct CellSums {
  float samples = 0;
  float sum = 0;
  float sum_of_squares = 0;
  float low = 1e9F;
  float high = 0;

  TONEMAP_SHARED static CellSums of(float stops) { return {1, stops, stops * stops, stops, stops}; }

  TONEMAP_SHARED void add(const CellSums& other) {
    samples += other.samples;
    sum += other.sum;
    sum_of_squares += other.sum_of_squares;
    low = minimum(low, other.low);
    high = maximum(high, other.high);
  }
};

struct alignas(16) Cell {
  float weight;
  float sum;
  float sum_of_squares;
};

using CellGrid = std::array<Cell, std::size_t{kCellPitch} * kCellPitch>;

// Drops the two extreme samples, so that a glint or a dead pixel does not pass for an edge. Cells outside the
// metering region weigh so little that they only count where no metered cell is near.
TONEMAP_SHARED Cell close_cell(const CellSums& sums, bool metered) {
  constexpr float kFewestToTrim = 8;
  const float scale = metered ? 1 : 1e-4F;
  if (sums.samples < kFewestToTrim) return {sums.samples * scale, sums.sum * scale, sums.sum_of_squares * scale};
  return {(sums.samples - 2) * scale, (sums.sum - sums.low - sums.high) * scale,
          (sums.sum_of_squares - (sums.low * sums.low) - (sums.high * sums.high)) * scale};
}

TONEMAP_SHARED float variance_of(const Cell& cell) {
  const float mean = cell.sum / cell.weight;
  return maximum((cell.sum_of_squares / cell.weight) - (mean * mean), 0.0F);
}

// Adds a cell inside the metering region to the totals. `add(total, amount)` adds to one total, atomically on the GPU.
template <class Add>
TONEMAP_SHARED void add_cell(Totals& totals, int thumbnail_index, const Cell& cell, float mean_position, Add add) {
  add(totals.thumbnail_ticks[thumbnail_index], ticks_of(mean_position));
  add(totals.thumbnail_cells[thumbnail_index], 1U);
  if (cell.weight < 2) return;
  add(totals.activity_units, nearest(sqrtf(variance_of(cell)) * kActivityUnitsPerStop));
  add(totals.active_cells, 1U);
}

}  // namespace tonemap
