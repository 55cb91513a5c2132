// What the remap looks up: the frame's tables, and the guide of local contrast.
#pragma once

#include "core/plan/frame_plan.h"
#include "cuda/kernels/block.cuh"
#include "cuda/kernels/lanes.cuh"
#include "cuda/runtime/launch.cuh"

namespace tonemap::cuda {

// Brings the tables that the steps need into shared memory.
template <int kThreads>
__device__ __forceinline__ lanes::Tables fetch_tables(Steps steps, const DeviceState& state, bool awaits_them) {
  __shared__ LineTable transfer;
  __shared__ ToneTables own;
  if (steps & step::kTransfer) block_copy<kThreads>(transfer, state.transfer);
  if (awaits_them) wait_for_previous_kernel();
  if (steps & step::kEqualize) block_copy<kThreads>(own.bin_codes, state.tables.bin_codes);
  if (steps & step::kCurve) block_copy<kThreads>(own.curve, state.tables.curve);
  if (steps & step::kLocal) block_copy<kThreads>(own.detail, state.tables.detail);
  const lanes::Tables tables{transfer.data(),
                             own.curve.data(),
                             own.detail.data(),
                             own.bin_codes.data(),
                             steps & step::kCounts ? state.tables.axis : Axis{},
                             state.tables.bins,
                             state.tables.whitening,
                             state.tables.look,
                             state.tables.veil_level,
                             state.setup.levels};
  __syncthreads();
  return tables;
}

// GridAxis::guide_place() for the pixels of a field.
struct GuidePlaces {
  GuidePlaces(const SampleGrid& sample_grid, const FieldPlan& field, int first_column)
      : first_x(sample_grid.across.guide_place(first_column)),
        first_y(sample_grid.down.guide_place(field.first_row)),
        step_x(1 / static_cast<float>(sample_grid.across.cell_pixels())),
        step_y(step_x * static_cast<float>(field.row_step)) {}

  float first_x;
  float first_y;
  float step_x;
  float step_y;
};

// Interpolates the guided filter's grid along a run. A run is no wider than a cell, so it touches at most three
// columns.
template <int kCount>
__device__ __forceinline__ lanes::Guide<Floats<kCount>> guide_of(const GuidePlaces& places, const GuideGrid& grid,
                                                                 int x, int y) {
  const float place_x = fmaf(static_cast<float>(x), places.step_x, places.first_x);
  const float place_y = fmaf(static_cast<float>(y), places.step_y, places.first_y);
  const float start = place_x - floorf(place_x);
  const float share_y = place_y - floorf(place_y);
  const GuideCell* above = &grid[(lanes::whole_part(place_y) * kCellPitch) + lanes::whole_part(place_x)];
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
