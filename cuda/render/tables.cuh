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
  GuidePlaces(const GuideMap& map, const FieldPlan& field)
      : first_x(map.first_x),
        first_y(map.first_y + (map.step_y * static_cast<float>(field.first_row))),
        step_x(map.step_x),
        step_y(map.step_y * static_cast<float>(field.row_step)),
        last_x(map.first_x + (map.step_x * static_cast<float>(field.source.width() - 1))),
        last_y(first_y + (step_y * static_cast<float>(field.source.height() - 1))),
        first_row(field.first_row),
        row_step(field.row_step) {}

  float first_x;
  float first_y;
  float step_x;
  float step_y;
  float last_x;
  float last_y;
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

// Like guide_of(), for pixels with any spacing. Those beyond the picture's edge would lie far outside the grid.
template <int kCount>
__device__ __forceinline__ lanes::Guide<Floats<kCount>> scaled_guide_of(const GuidePlaces& places,
                                                                        const GuideGrid& grid, int x, int y) {
  const float place_y = fminf(fmaf(static_cast<float>(y), places.step_y, places.first_y), places.last_y);
  const float row = floorf(place_y);
  lanes::Guide<Floats<kCount>> guide;
#pragma unroll
  for (int lane = 0; lane < kCount; ++lane) {
    const float place_x = fminf(fmaf(static_cast<float>(x + lane), places.step_x, places.first_x), places.last_x);
    const float column = floorf(place_x);
    const GuideCell* above = &grid[lanes::whole_part(fmaf(row, kCellPitch, column))];
    const std::array cells{above[0], above[kCellPitch], above[1], above[kCellPitch + 1]};
    const auto member = [&](float GuideCell::* of) {
      return mix(mix(cells[0].*of, cells[1].*of, place_y - row), mix(cells[2].*of, cells[3].*of, place_y - row),
                 place_x - column);
    };
    guide.kept[lane] = member(&GuideCell::kept);
    guide.offset_stops[lane] = member(&GuideCell::offset_stops);
  }
  return guide;
}

}  // namespace tonemap::cuda
