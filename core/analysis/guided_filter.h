// The edge-preserving blur behind local contrast: a guided filter (He, Sun and Tang, 2010) of log luminance, fitted
// on the sample grid's cells and applied at full size.
#pragma once

#include <array>

#include "core/analysis/measurements.h"
#include "core/analysis/sample_grid.h"
#include "core/analysis/tuning.h"

namespace tonemap {

struct alignas(8) GuideCell {
  float kept;
  float offset_stops;
};

// Guide cell (x + 1, y + 1) belongs to sample grid cell (x, y).
using GuideGrid = std::array<GuideCell, std::size_t{kCellPitch} * kCellPitch>;

// Box filter radii, in cells. The linear fits are averaged over a smaller radius than they are fitted on, so that no
// fit from the far side of an edge leaks across it.
inline constexpr int kFitReach = 2;
inline constexpr int kAverageReach = 1;
inline constexpr int kGuideMargin = kFitReach + kAverageReach;
inline constexpr int kGuideTile = 26;  // the side of the tile that one team filters, in cells
inline constexpr int kReadSide = kGuideTile + (2 * kGuideMargin);

struct alignas(16) Moments {
  float weight;
  float first;
  float second;
  float texture;  // the variance within cells, times their weight
};

struct GuideScratch {
  std::array<Moments, std::size_t{kReadSide} * kReadSide> values;
  std::array<Moments, std::size_t{kReadSide} * kReadSide> row_sums;
};

TONEMAP_SHARED int guide_tiles(const GridAxis& axis) { return ceil_div(axis.cells + 2, kGuideTile); }

template <int kReach>
TONEMAP_SHARED Moments box_sum(const Moments* centre, std::ptrdiff_t spacing) {
  Moments total{};
  for (int step = -kReach; step <= kReach; ++step) {
    const Moments& next = centre[step * spacing];
    total = {total.weight + next.weight, total.first + next.first, total.second + next.second,
             total.texture + next.texture};
  }
  return total;
}

// Calls `use(index, sum)` with the box sum around each value that is at least `margin` from the scratch's edge.
template <int kReach, class Team, class Use>
TONEMAP_SHARED void box_filter(Team& team, GuideScratch& scratch, int margin, Use use) {
  const auto inside = [=](int place) { return place >= margin && place < kReadSide - margin; };
  team.each(kReadSide * kReadSide, [&](int index) {
    if (inside(index % kReadSide)) scratch.row_sums[index] = box_sum<kReach>(&scratch.values[index], 1);
  });
  team.each(kReadSide * kReadSide, [&](int index) {
    if (inside(index % kReadSide) && inside(index / kReadSide)) {
      use(index, box_sum<kReach>(&scratch.row_sums[index], kReadSide));
    }
  });
}

template <class Team>
TONEMAP_SHARED void filter_guide_tile(Team& team, const SampleGrid& sample_grid, const CellGrid& cells, int tile,
                                      GuideGrid& guide, GuideScratch& scratch) {
  const int tiles_across = guide_tiles(sample_grid.across);
  const auto cell_of = [&](int index) {
    constexpr int kMargin = kGuideMargin + 1;
    return Point{(tile % tiles_across * kGuideTile) + (index % kReadSide) - kMargin,
                 (tile / tiles_across * kGuideTile) + (index / kReadSide) - kMargin};
  };

  team.each(kReadSide * kReadSide, [&](int index) {
    const auto [x, y] = cell_of(index);
    const bool exists = x >= 0 && x < sample_grid.across.cells && y >= 0 && y < sample_grid.down.cells;
    const Cell cell = exists ? cells[(y * kCellPitch) + x] : Cell{};
    scratch.values[index] = {cell.weight, cell.sum, cell.sum_of_squares,
                             cell.weight > 0 ? cell.weight * variance_of(cell) : 0};
  });

  box_filter<kFitReach>(team, scratch, kFitReach, [&](int index, const Moments& window) {
    const float weight = scratch.values[index].weight;
    if (weight == 0) return;
    const float variance = variance_of({window.weight, window.first, window.second});
    // The paper's filter uses this ratio directly. Its fourth power switches smoothing off sooner at an edge, which
    // avoids halos.
    const float edginess = variance / tuning::kEdgeVariance;
    // Smooth gradients get no local contrast, which would only show as banding.
    const float textured = ramp(window.texture / window.weight / (variance + tuning::kCalmVariance),
                                tuning::kGradientShare, tuning::kTextureShare);
    const float kept = textured / (1 + (edginess * edginess * edginess * edginess));
    scratch.values[index] = {weight, weight * kept, weight * kept * window.first / window.weight, 0};
  });

  box_filter<kAverageReach>(team, scratch, kGuideMargin, [&](int index, const Moments& fits) {
    const auto [x, y] = cell_of(index);
    if (x > sample_grid.across.cells || y > sample_grid.down.cells) return;
    guide[((y + 1) * kCellPitch) + x + 1] =
        fits.weight > 0 ? GuideCell{fits.first / fits.weight, fits.second / fits.weight} : GuideCell{};
  });
}

}  // namespace tonemap
