#include "core/plan/planner.h"

#include <stdexcept>

#include "core/plan/sensor_plan.h"
#include "core/settings_table.h"

namespace tonemap {
namespace {

SceneKind kind_of(const VideoFormat& input) {
  switch (input.colorimetry.transfer) {
    case Transfer::kPq:
    case Transfer::kHlg:
      return SceneKind::kHdr;
    case Transfer::kLinear:
      return input.pixels->is_float() || input.pixels->family == Family::kBayer ? SceneKind::kHdr : SceneKind::kSdr;
    case Transfer::kCounts:
      return SceneKind::kCounts;
    default:
      return SceneKind::kSdr;
  }
}

// The highest signal that the EOTF table covers. Cameras use the codes above white in limited range, and 1.1 puts white
// exactly on node 930. PQ is not defined above 1.
double top_signal_of(const Colorimetry& input) { return input.full_range || input.transfer == Transfer::kPq ? 1 : 1.1; }

}  // namespace

ChromaToRgb chroma_to_rgb(const Colorimetry& colorimetry) {
  const double red = 2 * (1 - colorimetry.kr);
  const double blue = 2 * (1 - colorimetry.kb);
  const double kg = 1 - colorimetry.kr - colorimetry.kb;
  return {static_cast<float>(red), static_cast<float>(-blue * colorimetry.kb / kg),
          static_cast<float>(-red * colorimetry.kr / kg), static_cast<float>(blue)};
}

Planner::Planner(const StreamConfig& config)
    : config_(config),
      kind_(kind_of(config.input)),
      top_signal_(top_signal_of(config.input.colorimetry)),
      scratch_layout_(config),
      staged_layout_(*config.input.pixels, config.width, config.height),
      to_output_primaries_(convert_primaries(config.input.colorimetry.primaries, config.output.colorimetry.primaries)),
      input_luminance_(luminance_weights(config.input.colorimetry.primaries)),
      output_luminance_(luminance_weights(config.output.colorimetry.primaries)) {
  const auto light = [&](int node) { return transfer_light(std::min(node, kNodes - 1) / double{kLastNode}); };
  for (int node = 0; node < kNodes; ++node) transfer_table_[node] = line_from(node, light(node), light(node + 1));
}

double Planner::transfer_light(double position) const {
  const Colorimetry& input = config_.input.colorimetry;
  return signal_to_light(input, top_signal_ * position) / signal_to_light(input, top_signal_);
}

FramePlan& Planner::plan(const FrameJob& job, const Frame& input, const Frame& output, const EngineMemory& memory,
                         const Settings& wanted) {
  check_ranges(wanted);
  check_levels(wanted, &config_.input);
  const Settings& settings = with_signal_peak(wanted);
  const bool interlaced = job.interlaced && config_.height > 1 && config_.input.pixels->family != Family::kBayer;
  Picture source = picture_of(input, config_.input, config_.width, config_.height, interlaced);
  plan_.staging.reset();
  if (staged_input_bytes(input, output) > 0) source = plan_staging(source, memory.staged_input);
  source.is_over_black = config_.input.was_premultiplied && config_.output.pixels->fourth != Fourth::kAlpha;
  plan_.reports = settings.report;
  plan_.timestamp = job.timestamp;

  plan_range(settings);
  plan_analysis(job, source, settings);
  plan_render(source, output, memory.filter_scratch, settings);
  plan_.analysis.filters_guide = plan_.render.pixel.render.local_contrast;
  plan_.analysis.encode = plan_.render.pixel.encode;
  return plan_;
}

// When the output overwrites the input, the remap's threads would read pixels that others have already written. The
// input is therefore copied first, and the copy is what the analysis and the render read.
Picture Planner::plan_staging(const Picture& input, std::uint8_t* memory) {
  if (config_.input.pixels != config_.output.pixels) {
    throw std::runtime_error("A frame can only be processed in place if the output has the input's format");
  }
  FieldPlan& copy = plan_.staging.emplace();
  copy.source = input;
  copy.target =
      picture_of(staged_layout_.frame_at(memory), config_.input, config_.width, config_.height, input.interlaced);
  return copy.target;
}

// Returns the settings with target-peak replaced by signal_peak_nits(). They are copied only if that changes them.
const Settings& Planner::with_signal_peak(const Settings& settings) {
  const double peak_nits = signal_peak_nits(settings, config_.input.colorimetry, config_.output.colorimetry);
  if (peak_nits == settings.target_peak_nits) return settings;
  adjusted_settings_ = settings;
  adjusted_settings_.target_peak_nits = peak_nits;
  return adjusted_settings_;
}

}  // namespace tonemap
