// Replaces a tile's defective samples, and takes the offsets of columns and rows off it.
#pragma once

#include "core/clean/denoise.h"
#include "core/clean/sorting.h"
#include "core/clean/tuning.h"

namespace tonemap {

// A sample is compared with its neighbours of the same colour. In a mosaic, the adjacent sites are compared with theirs
// too, which needs this margin.
inline constexpr int kRepairMargin = 3;

struct RepairScratch {
  TileArray<kCleanTile.width + (2 * kRepairMargin), kCleanTile.height + (2 * kRepairMargin)> codes;
  // The lowest and the highest of each sample's eight neighbours of the same colour.
  TileArray<kCleanTile.width, kCleanTile.height> lowest;
  TileArray<kCleanTile.width, kCleanTile.height> highest;
};

// Like mosaic_index(), but a sample next to the edge does not become its own neighbour, which would hide a defect.
TONEMAP_SHARED int index_of_other(int index, int length) {
  if (index == -1) index = -3;
  if (index == length) index = length + 2;
  return mosaic_index(index, length);
}

// Returns the offset of one of the eight neighbours, which are numbered clockwise.
TONEMAP_SHARED Point neighbour_place(int index) {
  constexpr unsigned kPlaces = 0x0001'2221U;  // a digit for each: its x, plus 1
  const auto digit = [](int place) { return static_cast<int>((kPlaces >> (4U * (place & 7))) & 3U) - 1; };
  return {digit(index), digit(index + 6)};
}

// The median of the neighbours of the same colour around a place in the scratch.
TONEMAP_SHARED float neighbours_median(const RepairScratch& scratch, int x, int y, int site_step) {
  std::array<float, 8> codes{};
  for (int index = 0; index < 8; ++index) {
    const auto [across, down] = neighbour_place(index);
    codes[index] = scratch.codes[y + (down * site_step)][x + (across * site_step)];
  }
  sort_small(codes);
  return (codes[3] + codes[4]) / 2;
}

// Whether a sample two places away is as bright or as dark, as the stroke beside a dot of fine text is.
TONEMAP_SHARED bool has_like_detail_near(const RepairScratch& scratch, int x, int y, float median) {
  TONEMAP_NO_UNROLL
  for (int index = 0; index < 8; ++index) {
    const Point own = neighbour_place(index);
    for (const Point other : {own, neighbour_place(index + 1)}) {
      const float deviation = scratch.codes[y + own.y + other.y][x + own.x + other.x] - median;
      if (deviation / (scratch.codes[y][x] - median) >= tuning::kLikeDeviation) return true;
    }
  }
  return false;
}

// Whether a sample that lies outside the range of its neighbours, beyond `nearest_code`, looks like a defect.
TONEMAP_SHARED bool stands_out(const RepairScratch& scratch, int x, int y, int site_step, float median,
                               float nearest_code, float top_code) {
  const float code = scratch.codes[y][x];
  const bool is_at_end = code <= tuning::kDeadNeighbourShare * nearest_code || code == top_code;
  if (!is_at_end && fabsf(code - nearest_code) <= fabsf(nearest_code - median) + tuning::kLeastDefectCodes) {
    return false;
  }
  if (site_step == 1) return !has_like_detail_near(scratch, x, y, median);
  // A lens spreads real detail over the other colours of a mosaic too.
  TONEMAP_NO_UNROLL
  for (int index = 0; index < 8; ++index) {
    const Point at{x + neighbour_place(index).x, y + neighbour_place(index).y};
    const float deviation = scratch.codes[at.y][at.x] - neighbours_median(scratch, at.x, at.y, site_step);
    if (deviation / (code - median) >= tuning::kSharedDeviation) return false;
  }
  return true;
}

// Returns the median of a sample's neighbours if it has looked defective for several frames, and otherwise its own
// code. Real detail moves, so it does not stay on one sample for that long.
TONEMAP_SHARED float without_defect(const CleanPlan& plan, const CleanPlane& plane, const RepairScratch& scratch, int x,
                                    int y, std::uint8_t& evidence) {
  const Point at{x + kRepairMargin, y + kRepairMargin};
  const float code = scratch.codes[at.y][at.x];
  const float nearest_code = clamped(code, scratch.lowest[y][x], scratch.highest[y][x]);
  const int before = plan.forgets_defects ? 0 : evidence;
  int now = maximum(before - plan.evidence_step, 0);
  float result = code;
  if (fabsf(code - nearest_code) > tuning::kLeastDefectCodes) {
    const float median = neighbours_median(scratch, at.x, at.y, plan.site_step);
    if (stands_out(scratch, at.x, at.y, plan.site_step, median, nearest_code,
                   static_cast<float>(plane.input.max_code))) {
      now = minimum(before + plan.evidence_step, +tuning::kMostEvidence);
    }
    if (now >= tuning::kEvidenceToCorrect) result = median;
  }
  if (now != int{evidence}) evidence = static_cast<std::uint8_t>(now);
  return result;
}

template <class Team>
TONEMAP_SHARED void repair_tile(Team& team, const CleanPlan& plan, int tile, RepairScratch& scratch) {
  const CleanPlane plane = plan.plane_of(tile);
  const Rect area = tile_area(plane, tile);
  const int step = plan.site_step;
  with_code_reader(plane.input, [&](auto read) {
    for_tile_with_margin<kRepairMargin, index_of_other>(
        team, area, plane.input,
        [&](int x, int y, int plane_x, int plane_y) { scratch.codes[y][x] = read(plane_x, plane_y); });
  });
  team.template start_in<kCleanTile.width, kCleanTile.height>(area.size(), [&](int x, int y) {
    const auto at = [&](int across, int down) {
      return scratch.codes[y + kRepairMargin + down][x + kRepairMargin + across];
    };
    float lowest = kInfiniteLight;
    float highest = 0;
    for (const float code : {at(-step, -step), at(0, -step), at(step, -step), at(-step, 0), at(step, 0),
                             at(-step, step), at(0, step), at(step, step)}) {
      lowest = minimum(lowest, code);
      highest = maximum(highest, code);
    }
    scratch.lowest[y][x] = lowest;
    scratch.highest[y][x] = highest;
  });
  team.template start_in<kCleanTile.width, kCleanTile.height>(area.size(), [&](int x, int y) {
    const Point at{area.x + x, area.y + y};
    float code = plan.corrects_defects ? without_defect(plan, plane, scratch, x, y, plane.evidence.at(at.x, at.y))
                                       : scratch.codes[y + kRepairMargin][x + kRepairMargin];
    // An area without any variation has clipped, and has lost its stripes that way.
    const bool has_clipped =
        scratch.lowest[y][x] == scratch.highest[y][x] || code == static_cast<float>(plane.input.max_code);
    if (plan.stripe_share > 0 && !has_clipped) {
      code -= plane.lines[0][at.x].offset_codes + plane.lines[1][at.y].offset_codes;
    }
    write_cleaned(plane.cleaned, at.x, at.y, code);
  });
}

}  // namespace tonemap
