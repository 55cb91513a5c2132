// The axis on which histograms and curves are kept, and the tables that the pixel loop reads.
#pragma once

#include <array>

#include "core/settings.h"
#include "core/support/portable.h"

namespace tonemap {

// Curves are known at nodes. Bin i of a histogram starts at node i. A position runs from 0 to 1 along the axis.
inline constexpr int kNodes = 1024;
inline constexpr float kLastNode = kNodes - 1;

// Light is placed by log2(1 + level / kBlackOffset), so black is position 0. The length puts white on a node,
// where interpolation cannot blunt it; the top is then 1690 times white.
inline constexpr float kBlackOffset = 1e-4F;
inline constexpr int kWhiteNode = 566;
inline constexpr float kWhiteStops = 13.2878566F;
inline constexpr float kLightAxisStops = kWhiteStops * kLastNode / kWhiteNode;

// With white at 203 nits, black ends at 0.01 nit and steers nothing. From there to 0.1 nit lie dark scenes, but also
// bars that are not quite black.
inline constexpr int kFirstDarkNode = 25;
inline constexpr int kFirstLitNode = 109;

// A linear axis of counts has no stops; its slopes and thresholds treat it as this many.
inline constexpr float kCountAxisStops = 8;

struct Axis {
  bool linear;  // all zeros is the axis of light
  float low_level;
  float position_per_level;

  TONEMAP_SHARED float stops() const { return linear ? kCountAxisStops : kLightAxisStops; }

  TONEMAP_SHARED float level(float position) const {
    return linear ? low_level + (position / position_per_level)
                  : kBlackOffset * (exp2f(position * kLightAxisStops) - 1);
  }

  TONEMAP_SHARED static Axis between(float low_level, float high_level) {
    return {true, low_level, 1 / (high_level - low_level)};
  }
};

// One piece of a table over 0 to 1: the value at x is intercept + slope * x. This form needs no fraction of x.
struct alignas(8) Line {
  float intercept;
  float slope;
};

// Aligned, so that the device can copy it in wide words.
template <class T, std::size_t kSize>
struct alignas(16) Table : std::array<T, kSize> {};

using LineTable = Table<Line, kNodes>;

template <class Real>
TONEMAP_SHARED Line line_from(int node, Real value, Real next_value) {
  const Real rise = next_value - value;
  return {static_cast<float>(value - (rise * static_cast<Real>(node))), static_cast<float>(rise * Real{kLastNode})};
}

// Where the bins of `equalize` lie, in stops above black.
struct BinRange {
  float low_stops;
  float bins_per_stop;  // 0 for a constant frame
  float last_bin;
};

// Rebuilt for each frame, on the device when there is one.
struct ToneTables {
  LineTable curve;                   // position to output luminance
  Table<float, kNodes> detail;       // stops of output per stop of local detail
  Table<float, kMaxBins> bin_codes;  // the output code of each bin of `equalize`
  Axis axis;
  BinRange bins;
  Line whitening;  // of bright colours, by position: it starts at 0 and is complete at 1
};

}  // namespace tonemap
