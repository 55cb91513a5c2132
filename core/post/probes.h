// Measurements of the finished frame: probes and sharpness.
#pragma once

#include "core/analysis/report.h"
#include "core/analysis/sample_grid.h"
#include "core/base/team.h"
#include "core/format/samples.h"
#include "core/pixel/lanes.h"
#include "core/post/convolution.h"

namespace tonemap {

struct InspectParams {
  Picture input;   // the window
  Picture output;  // as it was rendered, before any turn or borders
  Rect crop;       // in the window
  Point window_origin;
  DecodeParams decode;
  SensorLevels levels;
  ChromaToRgb output_matrix;
  Weights output_luma;
  float codes_per_value;  // the output's scale in 8-bit codes
  bool setup_on_device;
  int probe_size_pixels;
  ProbePoints probes;

  TONEMAP_SHARED Point output_pixel(int x, int y) const {
    return {((2 * (x - crop.x)) + 1) * output.width() / (2 * crop.width),
            ((2 * (y - crop.y)) + 1) * output.height() / (2 * crop.height)};
  }
};

// A probe's square in the window, clipped to the crop. It is empty if the centre is outside.
TONEMAP_SHARED Rect probe_square(const InspectParams& params, int probe) {
  const Rect& crop = params.crop;
  const Point centre = params.probes.centres[probe];
  const Point in_crop{centre.x - params.window_origin.x - crop.x, centre.y - params.window_origin.y - crop.y};
  return square_around(in_crop, params.probe_size_pixels, crop.width, crop.height).moved_by(crop.x, crop.y);
}

inline constexpr int kProbeParts = 4;  // the output's R'G'B' and the input's level

template <class Total>
TONEMAP_SHARED ProbeReading reading_of(const std::array<Total, kProbeParts>& totals, const Rect& square) {
  const auto mean = [&](int part) {
    return static_cast<float>(totals[part] / static_cast<Total>(std::max(square.width * square.height, 1)));
  };
  return {{mean(0), mean(1), mean(2)}, mean(3)};
}

template <class Team>
TONEMAP_SHARED void read_probe(Team& team, const InspectParams& params, const SensorLevels& levels,
                               const Line* transfer, int probe, ProbeReading& reading) {
  const Rect square = probe_square(params, probe);
  const Sums<kProbeParts> totals = team.sum(square.width * square.height, [&](int index) {
    const int x = square.x + (index % square.width);
    const int y = square.y + (index / square.width);
    const Pixel in = read_pixel(params.input, x, y);
    const Point shown = params.output_pixel(x, y);
    const Pixel out = read_pixel(params.output, shown.x, shown.y);
    lanes::Triple<float> rgb{out[0], out[1], out[2]};
    if (params.output.family != Family::kRgb) rgb = lanes::yuv_to_rgb(params.output_matrix, rgb);
    const auto light = lanes::decode_sample(params.decode, levels, transfer, lanes::Triple<float>{in[0], in[1], in[2]});
    return Sums<4>{rgb.first, rgb.second, rgb.third, lanes::level_of(params.decode, light)};
  });
  team.start(1, [&](int) { reading = reading_of(totals, square); });
}

// Calls `use(luma)`, where `luma(x, y)` reads the output's luma.
template <class Use>
TONEMAP_SHARED auto with_luma_reader(const InspectParams& params, Use use) {
  const std::array<Component, 4>& planes = params.output.components;
  if (params.output.family == Family::kRgb) {
    return use([&](int x, int y) {
      return lanes::weigh(
          params.output_luma,
          lanes::Triple<float>{read_value(planes[0], x, y), read_value(planes[1], x, y), read_value(planes[2], x, y)});
    });
  }
  return with_sample_reader(planes[0].storage,
                            [&](auto read) { return use([&](int x, int y) { return read(planes[0], x, y); }); });
}

// One band's share of the mean gradient magnitude. Frames of up to 480 pixels a side are read whole, and larger ones
// on a sample grid; each gradient is between true neighbours, in the same field.
template <class Team>
TONEMAP_SHARED void measure_sharpness(Team& team, const InspectParams& params, int band, float& share) {
  const int width = params.output.width();
  const int height = params.output.height();
  const int step = ceil_div(std::max(width, height), kGridSamples);
  const int columns = ceil_div(width, step);
  const int rows = ceil_div(height, step);
  const int first_row = band * rows / kSharpnessBands;
  const int band_rows = ((band + 1) * rows / kSharpnessBands) - first_row;
  const Sums<1> total = team.sum(band_rows * columns, [&](int index) {
    const int row = first_row + (index / columns);
    // Samples are staggered, so that the edges of a codec's blocks are not over-represented.
    const int x = std::min((index % columns * step) + ((index + row) % step), width - 1);
    const int y = std::min((row * step) + (row % step), height - 1);
    const Difference across = difference_at(x, width);
    const Difference down = difference_at(y, height, params.output.interlaced ? 2 : 1);
    return with_luma_reader(params, [&](auto luma) {
      return Sums<1>{lanes::magnitude((luma(across.after, y) - luma(across.before, y)) * across.scale,
                                      (luma(x, down.after) - luma(x, down.before)) * down.scale)};
    });
  });
  team.start(1, [&](int) { share = total[0] * params.codes_per_value / static_cast<float>(rows * columns); });
}

}  // namespace tonemap
