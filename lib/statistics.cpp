#include "lib/statistics.h"

#include <utility>

namespace tonemap::lib {
namespace {

template <class Value>
void append_flat(std::vector<double>& numbers, const Value& value) {
  if constexpr (std::ranges::range<Value>) {
    for (const auto& item : value) append_flat(numbers, item);
  } else {
    numbers.push_back(value);
  }
}

}  // namespace

Statistics::Statistics(std::unique_ptr<TimedReport> latest) : latest_(std::move(latest)) {
  for_each_statistic(latest_->report, [&]<class Value>(const char* name, const Value& value) {
    if constexpr (std::is_pointer_v<Value>) {
      texts_[name] = value;
    } else {
      append_flat(numbers_[name], value);
    }
  });
}

CudaTonemapStats Statistics::figures() const {
  const auto number = [&](const char* name, std::size_t index = 0) { return numbers_.at(name).at(index); };
  const Report& report = latest_->report;
  return {.struct_size = sizeof(CudaTonemapStats),
          .time_seconds = latest_->time_seconds,
          .unit = texts_.at("unit"),
          .min = number("min"),
          .max = number("max"),
          .mean = number("mean"),
          .median = number("median"),
          .clipped_low = number("clipped-low"),
          .clipped_high = number("clipped-high"),
          .scene_cut = static_cast<int>(number("scene-cut")),
          .sharpness = number("sharpness"),
          .axis_scale = texts_.at("axis-scale"),
          .axis_min = number("axis-min"),
          .axis_max = number("axis-max"),
          .axis_offset = number("axis-offset"),
          .sensor = texts_.at("sensor"),
          .black_level = number("black-level"),
          .white_level = number("white-level"),
          .channel_means = {number("channel-means"), number("channel-means", 1), number("channel-means", 2)},
          .channel_gains = {number("channel-gains"), number("channel-gains", 1), number("channel-gains", 2)},
          .probe_count = report.probe_count,
          .probe_colors = numbers_.at("probe-colors").data(),
          .probe_luminance = numbers_.at("probe-luminance").data(),
          .bins = report.scene.figures.bins,
          .histogram = report.scene.histogram.data(),
          .curve = report.scene.curve.data()};
}

}  // namespace tonemap::lib
