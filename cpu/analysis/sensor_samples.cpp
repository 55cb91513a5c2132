// Samples a sensor's counts on the sample grid: for its range, and for its white balance.
#include "cpu/stages.h"

namespace tonemap::cpu {
namespace {

using Shifts = std::array<Point, kCellSamples>;

// The pixel of a sample in a metered cell. A coordinate is negative if the sample lies outside the region.
Point pixel_of(const SampleGrid& sample_grid, Point cell, int column, int row, const Shifts& shifts) {
  return {sample_grid.across.pixel((cell.x * kCellSamples) + column, shifts[row].x, true),
          sample_grid.down.pixel((cell.y * kCellSamples) + row, shifts[row].y, true)};
}

// Calls `visit(cell, shifts)` for each metered cell.
void for_metered_cells(const SampleGrid& sample_grid, const auto& visit) {
  for (int down = 0; down < sample_grid.down.metered_cells; ++down) {
    const int cell_y = sample_grid.down.first_metered_cell + down;
    const Shifts shifts = sample_grid.jitters(cell_y);
    for (int across = 0; across < sample_grid.across.metered_cells; ++across) {
      visit(Point{sample_grid.across.first_metered_cell + across, cell_y}, shifts);
    }
  }
}

// Reads a column of a cell into `rows`, and counts it. False if one of its samples has no pixel.
bool count_column(const AnalysisPlan& plan, Point cell, int column, const Shifts& shifts, const auto& read,
                  std::array<Sites, kCellSamples>& rows, CountHistogram& histogram) {
  bool exists = true;
  for (int row = 0; row < kCellSamples; ++row) {
    const auto [x, y] = pixel_of(plan.count_grid, cell, column, row, shifts);
    if (x < 0 || y < 0) {
      exists = false;
      continue;
    }
    rows[row] = read_sites(plan.counted, x, y, read);
    const std::uint32_t count = count_of(counted_value(plan.counted, rows[row], x));
    ++histogram.at(count);
    ++histogram.chunks[count / kCountsPerChunk];
  }
  return exists;
}

}  // namespace

void count_samples(const AnalysisPlan& plan, bool needs_dark_cells, CountSamples& samples) {
  samples.dark_cells.fill(no_dark_cell());
  with_sample_reader(plan.counted.components[0].storage, [&](auto read) {
    for_metered_cells(plan.count_grid, [&](Point cell, const Shifts& shifts) {
      std::array<SiteColumn, kCellSamples> columns{};
      for (int column = 0; column < kCellSamples; ++column) {
        std::array<Sites, kCellSamples> rows{};
        const bool exists = count_column(plan, cell, column, shifts, read, rows, samples.histogram);
        if (needs_dark_cells) columns[column] = SiteColumn::of(rows, exists);
      }
      if (!needs_dark_cells) return;
      const Sites own = dark_cell_of(columns);
      Sites& darkest = samples.dark_cells[(cell.y * kGroupsPerRow) + (cell.x / kCellsPerGroup)];
      if (own.picker < darkest.picker) darkest = own;
    });
  });
}

void count_chroma(const AnalysisPlan& plan, ChromaHistogram& histogram) {
  const GreyRange range(plan.sensor, plan.setup);
  for_metered_cells(plan.sample_grid, [&](Point cell, const Shifts& shifts) {
    CellColor color;
    for (int sample = 0; sample < kCellSamples * kCellSamples; ++sample) {
      const auto [x, y] = pixel_of(plan.sample_grid, cell, sample % kCellSamples, sample / kCellSamples, shifts);
      if (x < 0 || y < 0) continue;
      const auto [red, green, blue] = unbalanced_light(plan.balanced, plan.decode, plan.setup.levels, x, y);
      color.add(red, green, blue);
    }
    add_cell_chroma(color, range, histogram, [](std::uint32_t& total, std::uint32_t amount) { total += amount; });
  });
}

}  // namespace tonemap::cpu
