// The CPU engine's stages. Each call does one task's share of a frame, in the best instruction set at hand.
#pragma once

#include <cstddef>
#include <span>

#include "core/equalize.h"
#include "core/frame_plan.h"
#include "core/guide.h"

namespace tonemap::cpu {

struct Rows {
  int begin;
  int end;
};

void count_samples(const FramePlan& plan, CountHistogram& histogram);

void measure_cell_row(const FramePlan& plan, const Axis& axis, const Line* transfer, int cell_y, Tally& tally,
                      CellGrid& cells);

// One of equalisation's two passes: it widens the tally's extremes or, given `range`, counts into its bins.
void tally_pixels(const FramePlan& plan, const FieldPlan& field, const Line* transfer, const BinRange* range, Rows rows,
                  EqualizeTally& tally);

// What that pass does with each run of values.
void tally_values(std::span<const float> stops, const BinRange* range, EqualizeTally& tally);

// `rows` begins on an even row.
void remap(const FramePlan& plan, const FieldPlan& field, const ToneTables& tables, const Line* transfer,
           const GuideGrid& guide, Rows rows);

// A filter needs this many floats for each worker.
inline constexpr int kFilterMargin = kMaxRadius + 32;
constexpr std::size_t filter_line_floats(int width) { return width + (2 * kFilterMargin); }
constexpr std::size_t filter_floats(int width) { return 4 * filter_line_floats(width); }

void filter(const FilterPass& pass, Rows rows, float* workspace);

}  // namespace tonemap::cpu
