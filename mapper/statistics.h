// A frame's statistics, with the names and in the units that users see.
#pragma once

#include <array>
#include <ranges>
#include <span>
#include <stdexcept>

#include "core/analysis/report.h"

namespace tonemap {

// Thrown when the statistics of a frame are asked for, and it was not measured.
class NoStatistics : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Calls `visit(name, value)` for each statistic. A value is a double, a bool, a string literal, or a range of numbers
// or of triples of them.
void for_each_statistic(const Report& report, const auto& visit) {
  const SceneFigures& scene = report.scene.figures;
  const auto in_units = [&](float level) { return double{level} * scene.units_per_level; };
  const auto probes = std::span(report.probes).first(report.probe_count);
  const Sensor sensor = scene.reading.sensor;
  visit("unit", report.in_counts ? +"counts" : +"nits");
  visit("min", in_units(scene.min_level));
  visit("max", in_units(scene.max_level));
  visit("mean", in_units(scene.mean_level));
  visit("median", in_units(scene.median_level));
  visit("clipped-low", double{scene.clipped_low_share});
  visit("clipped-high", double{scene.clipped_high_share});
  visit("scene-cut", scene.scene_cut);
  visit("sharpness", report.sharpness());
  visit("axis-scale", scene.logarithmic ? +"log" : +"linear");
  visit("axis-min", in_units(scene.axis_low_level));
  visit("axis-max", in_units(scene.axis_high_level));
  visit("axis-offset", scene.logarithmic ? in_units(scene.axis_offset_level) : 0.0);
  visit("sensor", sensor == Sensor::kAuto ? +"none" : kSensors.at(static_cast<std::size_t>(sensor)).nick);
  visit("black-level", double{scene.reading.black_counts});
  visit("white-level", double{scene.reading.white_counts});
  visit("channel-means", std::views::transform(scene.channel_means, in_units));
  visit("channel-gains", std::span(scene.channel_gains));
  visit("probe-colors", std::views::transform(probes, &ProbeReading::output_rgb));
  visit("probe-luminance",
        std::views::transform(probes, [&](const ProbeReading& probe) { return in_units(probe.input_level); }));
  visit("histogram", std::span(report.scene.histogram).first(scene.bins));
  visit("curve", std::span(report.scene.curve).first(scene.bins));
}

}  // namespace tonemap
