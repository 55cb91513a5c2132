// Where a frame is sampled. The sample grid scales with the frame, so that every size gives the same picture.
#pragma once

#include <array>

#include "core/base/geometry.h"

namespace tonemap {

inline constexpr int kGridSamples = 480;  // the most samples along the frame's longer side
inline constexpr int kCellSamples = 4;    // the samples along each side of a cell
inline constexpr int kCellPitch = 128;    // the row pitch of cell arrays: the most cells on a side, plus a margin
inline constexpr int kThumbnailColumns = 16;
inline constexpr int kThumbnailRows = 9;
inline constexpr int kThumbnailCells = kThumbnailColumns * kThumbnailRows;

// One direction of the sample grid. Its cells cover the frame, and one of them starts where the metering region does.
struct GridAxis {
  int step_pixels = 1;
  int origin_pixels = 0;  // where cell 0 starts; at or before first_pixel
  int cells = 0;
  int first_metered_cell = 0;
  int metered_cells = 0;
  int metered_end_pixels = 0;
  int first_pixel = 0;  // this and frame_pixels bound the crop, outside which nothing is sampled
  int frame_pixels = 0;

  GridAxis() = default;
  GridAxis(int step, int region_start, int region_length, int crop_start, int crop_end)
      : step_pixels(step),
        first_metered_cell(ceil_div(region_start - crop_start, cell_pixels())),
        metered_cells(ceil_div(region_length, cell_pixels())),
        metered_end_pixels(region_start + region_length),
        first_pixel(crop_start),
        frame_pixels(crop_end) {
    origin_pixels = region_start - (first_metered_cell * cell_pixels());
    cells = ceil_div(crop_end - origin_pixels, cell_pixels());
  }

  TONEMAP_SHARED int cell_pixels() const { return step_pixels * kCellSamples; }

  TONEMAP_SHARED bool is_metered(int cell) const {
    return cell >= first_metered_cell && cell < first_metered_cell + metered_cells;
  }

  // The pixel coordinate of a sample, or -1 if it lies outside the frame. A metered cell never reads outside the
  // metering region.
  TONEMAP_SHARED int pixel(int sample, int jitter, bool metered) const {
    const int start = origin_pixels + (sample * step_pixels);
    const int end = metered ? metered_end_pixels : frame_pixels;
    const int place = std::min(start + jitter, end - 1);
    return start < end && place >= first_pixel ? place : -1;
  }

  TONEMAP_SHARED int thumbnail_index(int cell, int thumbnail_cells) const {
    return (cell - first_metered_cell) * thumbnail_cells / metered_cells;
  }

  // A pixel's coordinate in the guided filter's grid, where cell centres are integers and there is a margin of one
  // cell.
  TONEMAP_SHARED float guide_place(int pixel) const {
    return ((static_cast<float>(pixel - origin_pixels) + 0.5F) / static_cast<float>(cell_pixels())) + 0.5F;
  }
};

struct SampleGrid {
  GridAxis across;
  GridAxis down;

  // `region` lies inside `crop` and is not empty.
  static SampleGrid covering(const Rect& crop, const Rect& region, int least_step_pixels = 1) {
    const int step = std::max(ceil_div(std::max(crop.width, crop.height), kGridSamples), least_step_pixels);
    return {{step, region.x, region.width, crop.x, crop.right()},
            {step, region.y, region.height, crop.y, crop.bottom()}};
  }

  TONEMAP_SHARED bool is_metered(int cell_x, int cell_y) const {
    return across.is_metered(cell_x) && down.is_metered(cell_y);
  }

  // The offset of each row of samples in a row of cells. It differs from row to row, so that neither stripes nor one
  // field of an interlaced frame can fall between the samples. All samples of a row share one line of pixels, which
  // keeps GPU reads compact.
  TONEMAP_SHARED std::array<Point, kCellSamples> jitters(int cell_y) const {
    const int step = down.step_pixels;
    int x = modulo((cell_y - down.first_metered_cell) * kCellSamples, step);
    std::array<Point, kCellSamples> shifts;
    for (int row = 0; row < kCellSamples; ++row, x = x + 1 < step ? x + 1 : 0) {
      shifts[row] = {x, ((step - 1) / 2) + ((step & 1) == 0 ? row & 1 : 0)};
    }
    return shifts;
  }

  // Either coordinate is negative if the sample has no pixel.
  TONEMAP_SHARED Point pixel(int sample_x, int sample_y, Point shift) const {
    const bool metered = is_metered(sample_x / kCellSamples, sample_y / kCellSamples);
    return {across.pixel(sample_x, shift.x, metered), down.pixel(sample_y, shift.y, metered)};
  }

  TONEMAP_SHARED int thumbnail_index(int cell_x, int cell_y) const {
    return (down.thumbnail_index(cell_y, kThumbnailRows) * kThumbnailColumns) +
           across.thumbnail_index(cell_x, kThumbnailColumns);
  }
};

}  // namespace tonemap
