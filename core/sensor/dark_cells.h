// The darkest cells of a frame of counts, from which its black level is estimated.
//
// The darkest of many noisy values lies below the true level. So one photosite of each sample picks the cells, and the
// other sites, whose noise is independent of it, give their levels.
#pragma once

#include <array>
#include <cstddef>

#include "core/analysis/sample_grid.h"
#include "core/format/samples.h"
#include "core/sensor/tuning.h"

namespace tonemap {

// The values of a sample's photosites, or their medians over several samples.
struct alignas(16) Sites {
  float picker;  // ranks the cells: a mosaic's first green, or the even pixel of a monochrome pair
  float red;     // on a monochrome sensor, red, green and blue all hold the odd pixel
  float green;
  float blue;

  TONEMAP_SHARED float lowest() const { return minimum(minimum(picker, red), minimum(green, blue)); }

  // Whether a row or a column of the sites is at most `value`.
  TONEMAP_SHARED bool has_line_within(float value) const {
    return maximum(minimum(picker, green), minimum(red, blue)) <= value;
  }
};

// A placeholder for a cell that must not be used to estimate black.
TONEMAP_SHARED Sites no_dark_cell() { return {kInfiniteLight, 0, 0, 0}; }

// Reads the photosites around a pixel. `read` is a sample reader from with_sample_reader().
template <class Read>
TONEMAP_SHARED Sites read_sites(const Picture& picture, int x, int y, Read read) {
  const Component& samples = picture.components[0];
  if (picture.family != Family::kBayer) {
    const float odd = read(samples, minimum(x | 1, samples.width - 1), y);
    return {read(samples, x & ~1, y), odd, odd, odd};
  }
  const auto at = [&](int from_red_x, int from_red_y) {
    return read_in_quad(picture, x, y, from_red_x, from_red_y, read);
  };
  return {at(1, 0), at(0, 0), at(0, 1), at(1, 1)};
}

// The value that goes into the histogram of counts for the sites read at column `x`. For a mosaic it is the highest
// site, which is the first to clip.
TONEMAP_SHARED float counted_value(const Picture& picture, const Sites& sites, int x) {
  if (picture.family != Family::kBayer) return (x & 1) == 0 ? sites.picker : sites.green;
  return maximum(maximum(sites.picker, sites.red), maximum(sites.green, sites.blue));
}

// The median of each site, which one dead or hot sample of the four cannot move.
TONEMAP_SHARED Sites median_sites(const std::array<Sites, kCellSamples>& four) {
  static_assert(kCellSamples == 4);
  const auto median = [&](float Sites::* site) {
    const float a = four[0].*site;
    const float b = four[1].*site;
    const float c = four[2].*site;
    const float d = four[3].*site;
    return (maximum(minimum(a, b), minimum(c, d)) + minimum(maximum(a, b), maximum(c, d))) / 2;
  };
  return {median(&Sites::picker), median(&Sites::red), median(&Sites::green), median(&Sites::blue)};
}

// One column of a cell's samples.
struct SiteColumn {
  static constexpr unsigned kAllRows = (1U << kCellSamples) - 1;

  // `exists` is false if any of the samples lies outside the metered region.
  TONEMAP_SHARED static SiteColumn of(const std::array<Sites, kCellSamples>& rows, bool exists) {
    const Sites medians = median_sites(rows);
    const float dead_value = tuning::kDeadShare * medians.lowest();
    unsigned dead_rows = exists ? 0 : kAllRows;
    for (int row = 0; row < kCellSamples; ++row) dead_rows |= rows[row].has_line_within(dead_value) ? 1U << row : 0;
    return {medians, dead_rows};
  }

  Sites medians;
  unsigned dead_rows;  // a bit for each sample that is 0, or far below the others
};

// Dead samples that form a whole line or a 2x2 block are a defect, a border or missing data, and may be too many for
// the medians. Scattered ones are kept, as they are the noise of a sensor whose black level is near 0.
TONEMAP_SHARED Sites dark_cell_of(const std::array<SiteColumn, kCellSamples>& columns) {
  unsigned dead_rows = SiteColumn::kAllRows;
  unsigned left_rows = 0;
  bool is_spoilt = false;
  for (const SiteColumn& column : columns) {
    const unsigned pairs = left_rows & column.dead_rows;
    is_spoilt = is_spoilt || column.dead_rows == SiteColumn::kAllRows || (pairs & (pairs >> 1U)) != 0;
    dead_rows &= column.dead_rows;
    left_rows = column.dead_rows;
  }
  if (is_spoilt || dead_rows != 0) return no_dark_cell();
  return median_sites({columns[0].medians, columns[1].medians, columns[2].medians, columns[3].medians});
}

// Each row of cells is divided into groups, and only the darkest cell of a group is kept. One GPU warp covers a group.
inline constexpr int kCellsPerGroup = 8;
inline constexpr int kGroupsPerRow = kCellPitch / kCellsPerGroup;
using DarkCells = std::array<Sites, std::size_t{kCellPitch} * kGroupsPerRow>;

}  // namespace tonemap
