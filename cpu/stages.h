// The CPU engine's stages. Each call does one task's share of a frame, in the best instruction set at hand.
#pragma once

#include <cstddef>
#include <span>

#include "core/analysis/equalize.h"
#include "core/analysis/guided_filter.h"
#include "core/plan/frame_plan.h"
#include "core/sensor/sensor_range.h"
#include "cpu/render/fine_tables.h"
#include "cpu/render/scale_taps.h"
#include "cpu/tables.h"

namespace tonemap::cpu {

struct Rows {
  int begin;
  int end;
};

void count_samples(const AnalysisPlan& plan, bool needs_dark_cells, CountSamples& samples);
void count_chroma(const AnalysisPlan& plan, ChromaHistogram& histogram);
void read_probes(const InspectParams& params, const SensorLevels& levels, const TransferTable* transfer,
                 Report& report);

void measure_cell_row(const AnalysisPlan& plan, const FrameSetup& setup, const TransferTable* transfer, int cell_y,
                      Measurements& measured, CellGrid& cells);

// One of equalisation's two passes: it widens the histogram's extremes or, given `range`, counts into its bins.
void equalize_pass(const AnalysisPlan& plan, const Field& field, const TransferTable* transfer, const BinRange* range,
                   Rows rows, EqualizeHistogram& histogram);

// Adds a run of values to the histogram: to its extremes, or to its bins if `range` is given.
void add_to_histogram(std::span<const float> stops, const BinRange* range, EqualizeHistogram& histogram);

// All that the shader looks up.
struct ShaderTables {
  const ToneTables& tone;
  const TransferTable& transfer;
  const LineTable& output_transfer;
  const DetailTable& detail;
  const GuideGrid& guide;
  const FineTables& fine;
};

// These three draw a band of the target's rows, which must start on an even row.
void remap(const FramePlan& plan, const FieldPlan& field, const ShaderTables& tables, Rows rows, int first_column);
// The field must FineTables::fit(). Returns how many columns it drew; those after the last whole vector are left.
int table_remap(const FramePlan& plan, const FieldPlan& field, const ShaderTables& tables, Rows rows);
// The band must be no higher than ScaleTaps::band_rows(), and `sums` hold ScaleTaps::sum_floats().
void scale(const FramePlan& plan, const FieldPlan& field, const ShaderTables& tables, const ScaleTaps& taps, Rows rows,
           float* sums);

// Draws a band of each component's own rows, which must start on a multiple of CodeTaps::kRows. `workspace` holds
// CodeTaps::worker_floats().
void resample(const CodeResampling& plan, const CodeTaps& taps, Rows rows, float* workspace);

// Writes a band of the target's rows.
void place(const PlaneMove& move, Rows rows);

// Writes a band of a group's rows, which must start on an even row.
void warp(const WarpPlan& plan, const WarpGroup& group, Rows rows, bool uses_quick_paths);

void copy(const FieldPlan& field, Rows rows);

// A filter needs this many floats for each worker.
inline constexpr int kFilterMargin = kMaxRadius + 32;
constexpr std::size_t filter_line_floats(int width) { return width + (2 * kFilterMargin); }
constexpr std::size_t filter_floats(int width) { return 4 * filter_line_floats(width); }

void filter(const FilterPass& pass, Rows rows, float* workspace);

}  // namespace tonemap::cpu
