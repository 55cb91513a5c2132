// Order statistics that work alike on both engines.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/analysis/measurements.h"

namespace tonemap {

using SortKeys = std::array<std::uint32_t, kNodes>;

// A bitonic network for a few values. All its indices are constants, so on the GPU the values stay in registers.
template <std::size_t kCount>
TONEMAP_SHARED void sort_small(std::array<float, kCount>& values) {
  static_assert(std::has_single_bit(kCount));
  constexpr int kBits = std::bit_width(kCount) - 1;
  TONEMAP_UNROLL
  for (int stage = 1; stage <= kBits; ++stage) {
    TONEMAP_UNROLL
    for (int bit = kBits - 1; bit >= 0; --bit) {
      TONEMAP_UNROLL
      for (unsigned index = 0; index < kCount; ++index) {
        const unsigned other = index ^ (bit == stage - 1 ? (1U << stage) - 1 : 1U << bit);
        if (bit >= stage || other < index) continue;
        const float low = minimum(values[index], values[other]);
        values[other] = maximum(values[index], values[other]);
        values[index] = low;
      }
    }
  }
}

// The median of `value(index)` for at most kNodes indices; of two middle values, the higher.
template <class Team, class Value>
TONEMAP_SHARED float median_of_values(Team& team, int count, SortKeys& keys, Value value) {
  team.sort(count, keys, [&](int index) { return ordered_key(value(index)); });
  return value_of_key(keys[count / 2]);
}

}  // namespace tonemap
