#include "lib/statistics.h"

#include <span>

namespace tonemap::lib {

Statistics::Statistics(const Report& report, double time_seconds)
    : histogram_(report.scene.histogram.begin(), report.scene.histogram.begin() + report.scene.figures.bins),
      curve_(report.scene.curve.begin(), report.scene.curve.begin() + report.scene.figures.bins) {
  const SceneFigures& scene = report.scene.figures;
  const double unit = scene.units_per_level;
  for (const ProbeReading& probe : std::span(report.probes).first(report.probe_count)) {
    probe_colors_.insert(probe_colors_.end(), probe.output_rgb.begin(), probe.output_rgb.end());
    probe_luminance_.push_back(probe.input_level * unit);
  }
  figures_ = {
      .struct_size = sizeof figures_,
      .time_seconds = time_seconds,
      .unit = report.unit_name(),
      .min = scene.min_level * unit,
      .max = scene.max_level * unit,
      .mean = scene.mean_level * unit,
      .median = scene.median_level * unit,
      .clipped_low = scene.clipped_low_share,
      .clipped_high = scene.clipped_high_share,
      .scene_cut = scene.scene_cut ? 1 : 0,
      .sharpness = report.sharpness(),
      .axis_scale = report.axis_scale_name(),
      .axis_min = scene.axis_low_level * unit,
      .axis_max = scene.axis_high_level * unit,
      .axis_offset = scene.logarithmic ? scene.axis_offset_level * unit : 0,
      .sensor = report.sensor_name(),
      .black_level = scene.reading.black_counts,
      .white_level = scene.reading.white_counts,
      .channel_means = {scene.channel_means[0] * unit, scene.channel_means[1] * unit, scene.channel_means[2] * unit},
      .channel_gains = {scene.channel_gains[0], scene.channel_gains[1], scene.channel_gains[2]},
      .probe_count = report.probe_count,
      .probe_colors = probe_colors_.data(),
      .probe_luminance = probe_luminance_.data(),
      .bins = scene.bins,
      .histogram = histogram_.data(),
      .curve = curve_.data()};
}

}  // namespace tonemap::lib
