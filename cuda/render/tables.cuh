// What the remap looks up: the frame's tables, and the guide of local contrast.
#pragma once

#include "core/plan/frame_plan.h"
#include "cuda/block.cuh"
#include "cuda/lanes.cuh"
#include "cuda/runtime/launch.cuh"

namespace tonemap::cuda {

// The frame's tables where they lie in device memory. The analysis must have finished.
__device__ __forceinline__ lanes::Tables tables_in(const DeviceState& state, Steps steps) {
  const ToneTables& tone = state.tables;
  return {state.transfer.data(),
          state.output_transfer.data(),
          tone.curve.data(),
          tone.detail.data(),
          tone.bin_codes.data(),
          steps & step::kCounts ? tone.axis : Axis{},
          tone.bins,
          tone.whitening,
          tone.look,
          tone.veil_level,
          state.setup.levels};
}

// GridAxis::guide_place() for the pixels of a field.
struct GuidePlaces {
  GuidePlaces(const SampleGrid& sample_grid, const FieldPlan& field)
      : first_x(sample_grid.across.guide_place(0)),
        first_y(sample_grid.down.guide_place(field.first_row)),
        step_x(1 / static_cast<float>(sample_grid.across.cell_pixels())),
        step_y(step_x * static_cast<float>(field.row_step)),
        first_row(field.first_row),
        row_step(field.row_step) {}

  float first_x;
  float first_y;
  float step_x;
  float step_y;
  int first_row;
  int row_step;
};

// Interpolates the guided filter's grid along a run. A run is no wider than a cell, so it touches at most three
// columns.
template <int kCount>
__device__ __forceinline__ lanes::Guide<Floats<kCount>> guide_of(const GuidePlaces& places, const GuideGrid& grid,
                                                                 int x, int y) {
  const float place_x = fmaf(static_cast<float>(x), places.step_x, places.first_x);
  const float place_y = fmaf(static_cast<float>(y), places.step_y, places.first_y);
  // A window may start before the crop, and so before the grid. Those pixels are never shown.
  const float column = fmaxf(floorf(place_x), 0);
  const float row = fmaxf(floorf(place_y), 0);
  const float start = place_x - column;
  const float share_y = place_y - row;
  const GuideCell* above = &grid[lanes::whole_part(fmaf(row, kCellPitch, column))];
  const GuideCell* below = above + kCellPitch;
  const auto kept = Floats<3>::of([&](int at) { return mix(above[at].kept, below[at].kept, share_y); });
  const auto offset =
      Floats<3>::of([&](int at) { return mix(above[at].offset_stops, below[at].offset_stops, share_y); });
  const auto spread = [&](const Floats<3>& columns) {
    // Piecewise linear interpolation, written as a line through the first two columns plus a change of slope at the
    // second.
    const float rise = columns[1] - columns[0];
    const float bend = columns[2] - columns[1] - rise;
    return Floats<kCount>::of([&](int lane) {
      const float beyond = lanes::saturated_mul_add(static_cast<float>(lane), places.step_x, start - 1);
      return fmaf(bend, beyond, fmaf(static_cast<float>(lane), rise * places.step_x, fmaf(rise, start, columns[0])));
    });
  };
  return {spread(kept), spread(offset)};
}

}  // namespace tonemap::cuda
