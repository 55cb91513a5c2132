// Functions from 0 to 1, kept as tables of straight lines.
#pragma once

#include <array>
#include <cstddef>

#include "core/base/portable.h"

namespace tonemap {

// Curves are known at nodes. Bin i of a histogram starts at node i. A position runs from 0 to 1 along the axis.
inline constexpr int kNodes = 1024;
inline constexpr float kLastNode = kNodes - 1;

// One linear piece of a table over 0 to 1. The value at x is intercept + slope * x, so a lookup needs no fractional
// index.
struct alignas(8) Line {
  float intercept;
  float slope;
};

// An array that is aligned, so that the GPU can copy it with 16-byte loads.
template <class T, std::size_t kSize>
struct alignas(16) Table : std::array<T, kSize> {};

using LineTable = Table<Line, kNodes>;

template <class Real>
TONEMAP_SHARED Line line_from(int node, Real value, Real next_value) {
  const Real rise = next_value - value;
  return {static_cast<float>(value - (rise * static_cast<Real>(node))), static_cast<float>(rise * Real{kLastNode})};
}

}  // namespace tonemap
