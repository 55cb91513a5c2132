#include "examples/viewer/readouts.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace viewer {
namespace {

std::vector<double> numbers(const GValue* array) {
  std::vector<double> result(gst_value_array_get_size(array));
  for (guint index = 0; index < result.size(); ++index) {
    const GValue* item = gst_value_array_get_value(array, index);
    result[index] = G_VALUE_HOLDS_UINT(item) ? g_value_get_uint(item) : g_value_get_double(item);
  }
  return result;
}

void trace(cairo_t* canvas, const std::vector<double>& heights, double top, int width, int height) {
  cairo_move_to(canvas, 0, height);
  for (double place = 0; const double value : heights) {
    cairo_line_to(canvas, width * place++ / static_cast<double>(heights.size() - 1),
                  height * (1 - (0.97 * value / top)));
  }
}

}  // namespace

void draw_histogram(cairo_t* canvas, const GstStructure* stats, int width, int height) {
  cairo_set_source_rgb(canvas, 0.1, 0.1, 0.1);
  cairo_paint(canvas);
  std::vector<double> bars = numbers(gst_structure_get_value(stats, "histogram"));
  for (double& bar : bars) bar = std::sqrt(bar);  // so that a spike does not hide the rest
  trace(canvas, bars, std::max(std::ranges::max(bars), 1.0), width, height);
  cairo_line_to(canvas, width, height);
  cairo_set_source_rgb(canvas, 0.55, 0.55, 0.55);
  cairo_fill(canvas);
  trace(canvas, numbers(gst_structure_get_value(stats, "curve")), 1, width, height);
  cairo_set_source_rgb(canvas, 1, 0.75, 0.2);
  cairo_stroke(canvas);
}

void draw_probe(cairo_t* canvas, const GstStructure* stats, const cairo_rectangle_t& square, int canvas_width) {
  constexpr double kLabelWidth = 230;
  cairo_new_path(canvas);  // the sink leaves its own
  cairo_set_source_rgb(canvas, 1, 0.2, 0.8);
  cairo_rectangle(canvas, square.x, square.y, square.width, square.height);
  cairo_stroke(canvas);
  const GValue* colors = gst_structure_get_value(stats, "probe-colors");
  if (gst_value_array_get_size(colors) == 0) return;

  const std::vector<double> rgb = numbers(gst_value_array_get_value(colors, 0));
  const bool fits_right = square.x + square.width + kLabelWidth < canvas_width;
  cairo_translate(canvas, fits_right ? square.x + square.width + 6 : square.x - kLabelWidth - 6, square.y);
  cairo_set_source_rgb(canvas, 0, 0, 0);
  cairo_rectangle(canvas, 0, 0, kLabelWidth, 24);
  cairo_fill(canvas);
  cairo_set_source_rgb(canvas, rgb[0], rgb[1], rgb[2]);
  cairo_rectangle(canvas, 3, 3, 18, 18);
  cairo_fill(canvas);
  g_autofree gchar* text = g_strdup_printf("%.0f %.0f %.0f   %.1f %s", 255 * rgb[0], 255 * rgb[1], 255 * rgb[2],
                                           numbers(gst_structure_get_value(stats, "probe-luminance")).at(0),
                                           gst_structure_get_string(stats, "unit"));
  cairo_set_source_rgb(canvas, 1, 1, 1);
  cairo_set_font_size(canvas, 13);
  cairo_move_to(canvas, 28, 17);
  cairo_show_text(canvas, text);
}

}  // namespace viewer
