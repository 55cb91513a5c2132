// Samples a frame on its sample grid.
#include "cpu/stages.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/analysis/measure.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include "cpu/io/gather-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tonemap::cpu::HWY_NAMESPACE {
namespace {

static_assert(kCellPitch * kCellSamples <= kRunPixels, "a row of samples is one run");

// One row of cells. A sample that does not exist, or cannot be measured, has a negative level.
class CellRow {
 public:
  CellRow(const AnalysisPlan& plan, const FrameSetup& setup, int cell_y)
      : plan_(plan), setup_(setup), axis_(setup.axis), cell_y_(cell_y) {}

  void sample(const TransferTable* transfer, Measurements& measured) {
    const GridAxis& across = plan_.sample_grid.across;
    const bool row_is_metered = plan_.sample_grid.down.is_metered(cell_y_);
    const int metered_begin = row_is_metered ? across.first_metered_cell : 0;
    const int metered_end = row_is_metered ? metered_begin + across.metered_cells : 0;
    for (int row = 0; row < kCellSamples; ++row) {
      sample_span(transfer, row, 0, metered_begin, false);
      sample_span(transfer, row, metered_begin, metered_end, true);
      if (plan_.summarises) add_lights(row, metered_begin, metered_end, measured);
      sample_span(transfer, row, metered_end, across.cells, false);
    }
  }

  void add_to(Measurements& measured, CellGrid& cells) {
    const SampleGrid& sample_grid = plan_.sample_grid;
    if (plan_.needs_cells()) sum_lit_columns();
    for (int cell_x = 0; cell_x < sample_grid.across.cells; ++cell_x) {
      const bool metered = sample_grid.is_metered(cell_x, cell_y_);
      Cell cell{};
      if (plan_.needs_cells()) {
        cell = close_cell(lit_stops(cell_x), metered);
        cells[(cell_y_ * kCellPitch) + cell_x] = cell;
      }
      if (!metered) continue;
      int samples = 0;
      float position_sum = 0;
      for_samples(cell_x, [&](float position) {
        const std::uint32_t ticks = ticks_of(position);
        measured.totals.samples[ticks >> kTickBits] += 1;
        measured.totals.ticks[ticks >> kTickBits] += ticks % kTicksPerNode;
        position_sum += position;
        ++samples;
      });
      if (samples == 0) continue;
      add_cell(measured.totals, sample_grid.thumbnail_index(cell_x, cell_y_), cell,
               position_sum / static_cast<float>(samples),
               [](std::uint32_t& total, std::uint32_t amount) { total += amount; });
    }
  }

 private:
  // Calls `visit(position)` for each sample of a cell that can be measured.
  template <class Visit>
  HWY_INLINE void for_samples(int cell_x, const Visit& visit) const {
    for (int row = 0; row < kCellSamples; ++row) {
      const float* levels = levels_[row].at(cell_x * kCellSamples);
      const float* positions = positions_[row].at(cell_x * kCellSamples);
      for (int column = 0; column < kCellSamples; ++column) {
        if (levels[column] >= 0) visit(positions[column]);
      }
    }
  }

  // The CellSums of each column of samples.
  void sum_lit_columns() {
    const LitRange lit(axis_);
    const CellSums none;
    for (int index = 0; index < plan_.sample_grid.across.cells * kCellSamples; index += kLanes) {
      std::array sums{Floats(0.0F), Floats(0.0F), Floats(0.0F), Floats(none.low), Floats(none.high)};
      for (int row = 0; row < kCellSamples; ++row) {
        const Floats position =
            if_less(load(levels_[row].at(index)), Floats(0.0F), Floats(0.0F), load(positions_[row].at(index)));
        const auto if_lit = [&](Floats then, float otherwise) HWY_ATTR {
          const Floats within_top = if_less(position, Floats(lit.below), then, Floats(otherwise));
          return if_less(Floats(lit.above), position, within_top, Floats(otherwise));
        };
        const Floats stops = if_lit(position * Floats(axis_.stops()), 0);
        sums = {sums[0] + if_lit(Floats(1.0F), 0), sums[1] + stops, mul_add(stops, stops, sums[2]),
                minimum(sums[3], if_lit(stops, none.low)), maximum(sums[4], stops)};
      }
      for (std::size_t part = 0; part < sums.size(); ++part) store(sums[part], lit_columns_[part].at(index));
    }
  }

  CellSums lit_stops(int cell_x) const {
    CellSums lit;
    for (int column = cell_x * kCellSamples; column < (cell_x + 1) * kCellSamples; ++column) {
      const auto part = [&](int index) { return *lit_columns_[index].at(column); };
      lit.add({part(0), part(1), part(2), part(3), part(4)});
    }
    return lit;
  }

  // Adds the channel sums and clipping counts of the span that was sampled last.
  void add_lights(int row, int begin_cell, int end_cell, Measurements& measured) const {
    const float* levels = levels_.at(row).at(begin_cell * kCellSamples);
    for (int index = 0; index < (end_cell - begin_cell) * kCellSamples; ++index) {
      if (levels[index] < 0) continue;
      float highest = 0;
      for (int channel = 0; channel < 3; ++channel) {
        const float light = *runs_.components[channel].at(index);
        measured.light_units[channel] += units_of(light * plan_.decode.channel_level);
        highest = std::max(highest, light);
      }
      const float level = std::min(levels[index], kMaxSummedLevel);
      measured.light_units[3] += units_of(level);
      measured.levels.widen(Extremes::of(level, level));
      measured.totals.clipped_low += highest <= setup_.dark_light ? 1 : 0;
      measured.totals.clipped_high += highest >= setup_.clipped_light ? 1 : 0;
    }
  }

  // Spans go from left to right, because each may write a little past its end.
  void sample_span(const TransferTable* transfer, int row, int begin_cell, int end_cell, bool metered) {
    const SampleGrid& sample_grid = plan_.sample_grid;
    const int sample_y = (cell_y_ * kCellSamples) + row;
    const Point shift = sample_grid.jitters(cell_y_).at(row);
    const int y = sample_grid.down.pixel(sample_y, shift.y, metered);
    const int first = begin_cell * kCellSamples;
    const int count = (end_cell * kCellSamples) - first;
    float* levels = levels_.at(row).at(first);
    if (y < 0 || count == 0) {
      std::fill_n(levels, count, kUnmeasurable);
      return;
    }
    const GridAxis across = sample_grid.across;
    for (int index = 0; index < count; ++index) {
      const int x = across.pixel(first + index, shift.x, metered);
      columns_[index] = std::max(x, 0);
      levels[index] = static_cast<float>(x);
    }
    for (int index = 0; plan_.skips_transparent && index < count; ++index) {
      if (is_transparent(plan_.input.components[3], columns_[index], y)) levels[index] = kUnmeasurable;
    }
    gather_pixels(plan_.input, y, 2 * sample_grid.down.step_pixels, columns_, count, runs_);
    for (int index = 0; index < count; index += kLanes) {
      runs_.set(index, decode_sample(plan_.decode, setup_.levels, transfer, runs_.get(index)));
    }
    const Floats zero(0.0F);
    for (int index = 0; index < count; index += kLanes) {
      const Floats level =
          if_less(load(levels + index), zero, Floats(kUnmeasurable), measurable_level(plan_.decode, runs_.get(index)));
      store(level, levels + index);
      store(axis_position(axis_, maximum(level, zero)), positions_.at(row).at(first + index));
    }
  }

  const AnalysisPlan& plan_;
  const FrameSetup& setup_;
  Axis axis_;
  int cell_y_;
  Columns columns_{};
  RunBuffers runs_;
  std::array<RunBuffer, kCellSamples> levels_;
  std::array<RunBuffer, kCellSamples> positions_;
  std::array<RunBuffer, 5> lit_columns_;  // one buffer for each member of CellSums
};

void measure_cells(const AnalysisPlan& plan, const FrameSetup& setup, const TransferTable* transfer, int cell_y,
                   Measurements& measured, CellGrid& cells) {
  CellRow row(plan, setup, cell_y);
  row.sample(transfer, measured);
  row.add_to(measured, cells);
}

}  // namespace
}  // namespace tonemap::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tonemap::cpu {

HWY_EXPORT(measure_cells);

void measure_cell_row(const AnalysisPlan& plan, const FrameSetup& setup, const TransferTable* transfer, int cell_y,
                      Measurements& measured, CellGrid& cells) {
  HWY_DYNAMIC_DISPATCH(measure_cells)(plan, setup, transfer, cell_y, measured, cells);
}

}  // namespace tonemap::cpu
#endif
