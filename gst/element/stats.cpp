#include "gst/element/stats.h"

#include <functional>
#include <span>

#include "gst/properties/value_array.h"

namespace tonemap::gst {
namespace {

// Fills the array with `project(item)`.
void set_array(GstStructure* structure, const char* field, const auto& items, const auto& project) {
  GValue array = G_VALUE_INIT;
  gst_value_array_init(&array, static_cast<guint>(items.size()));
  for (const auto& item : items) append(&array, project(item));
  gst_structure_take_value(structure, field, &array);
}

}  // namespace

Structure stats_structure(const Report& report) {
  const SceneFigures& figures = report.scene.figures;
  const double unit = figures.units_per_level;
  // clang-format off
  Structure stats(gst_structure_new("cudatonemap-stats",
      "timestamp", G_TYPE_UINT64, static_cast<guint64>(report.timestamp),
      "unit", G_TYPE_STRING, report.unit_name(),
      "min", G_TYPE_DOUBLE, figures.min_level * unit,
      "max", G_TYPE_DOUBLE, figures.max_level * unit,
      "mean", G_TYPE_DOUBLE, figures.mean_level * unit,
      "median", G_TYPE_DOUBLE, figures.median_level * unit,
      "clipped-low", G_TYPE_DOUBLE, double{figures.clipped_low_share},
      "clipped-high", G_TYPE_DOUBLE, double{figures.clipped_high_share},
      "scene-cut", G_TYPE_BOOLEAN, static_cast<gboolean>(figures.scene_cut),
      "sharpness", G_TYPE_DOUBLE, report.sharpness(),
      "axis-scale", G_TYPE_STRING, report.axis_scale_name(),
      "axis-min", G_TYPE_DOUBLE, figures.axis_low_level * unit,
      "axis-max", G_TYPE_DOUBLE, figures.axis_high_level * unit,
      "axis-offset", G_TYPE_DOUBLE, figures.logarithmic ? figures.axis_offset_level * unit : 0.0,
      "sensor", G_TYPE_STRING, report.sensor_name(),
      "black-level", G_TYPE_DOUBLE, double{figures.reading.black_counts},
      "white-level", G_TYPE_DOUBLE, double{figures.reading.white_counts},
      nullptr));
  // clang-format on
  set_array(stats.get(), "channel-means", figures.channel_means, [&](float level) { return level * unit; });
  set_array(stats.get(), "channel-gains", figures.channel_gains, std::identity{});
  const auto probes = std::span(report.probes).first(report.probe_count);
  set_array(stats.get(), "probe-colors", probes, [](const ProbeReading& probe) { return probe.output_rgb; });
  set_array(stats.get(), "probe-luminance", probes,
            [&](const ProbeReading& probe) { return probe.input_level * unit; });
  set_array(stats.get(), "histogram", std::span(report.scene.histogram).first(figures.bins), std::identity{});
  set_array(stats.get(), "curve", std::span(report.scene.curve).first(figures.bins), std::identity{});
  return stats;
}

}  // namespace tonemap::gst
