// Draws the histogram and the curve in the bottom left corner of the output.
#pragma once

#include "core/analysis/report.h"
#include "core/base/team.h"
#include "core/format/samples.h"

namespace tonemap {

TONEMAP_SHARED void draw_grey(const Picture& picture, int x, int y, float grey) {
  for (int index = 0; index < picture.color_components(); ++index) {
    if (!is_chroma(picture.family, index)) {
      write_value(picture.components[index], x, y, grey);
    } else if (x % (1 << picture.chroma_shift_x) == 0) {
      write_value(picture.components[index], x >> picture.chroma_shift_x, picture.chroma_row(y), 0);
    }
  }
}

// The panel is a quarter of the frame each way.
template <class Team>
TONEMAP_SHARED void draw_scope(Team& team, const SceneSummary& summary, const Picture& output, float white_code) {
  constexpr float kPanelGrey = 0.08F;
  constexpr float kHistogramGrey = 0.45F;
  const int width = output.width() / 4;
  const int height = output.height() / 4;
  const int bins = summary.figures.bins;
  const auto first_bin = [&](int column) { return std::min(column * bins / width, bins - 1); };
  const auto bar = [&](int column) {
    const int end = std::max((column + 1) * bins / width, first_bin(column) + 1);
    float samples = 0;
    for (int bin = first_bin(column); bin < end; ++bin) samples += static_cast<float>(summary.histogram[bin]);
    // The square root keeps small bars visible beside a tall one.
    return sqrtf(samples / static_cast<float>(end - first_bin(column)));
  };
  const float tallest = std::max(team.largest(width, bar), 1e-6F);
  const auto top_row = static_cast<float>(height - 1);
  const float pen_rows = std::max(top_row / 200, 0.5F);

  team.each(width, [&](int column) {
    const float bar_rows = bar(column) / tallest * top_row;
    const float curve_from = (summary.curve[first_bin(column)] * top_row) - pen_rows;
    const float curve_to = (summary.curve[first_bin(column + 1)] * top_row) + pen_rows;
    for (int row = 0; row < height; ++row) {
      const auto up = static_cast<float>(row);
      const float background = up < bar_rows ? kHistogramGrey : kPanelGrey;
      draw_grey(output, column, output.height() - 1 - row,
                white_code * (up >= curve_from && up <= curve_to ? 1 : background));
    }
  });
}

}  // namespace tonemap
