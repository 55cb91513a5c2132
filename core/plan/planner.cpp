#include "core/plan/planner.h"

#include <stdexcept>

#include "core/plan/sensor_plan.h"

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

void fill_lines(LineTable& table, const auto& function) {
  const auto value = [&](int node) { return function(std::min(node, kNodes - 1) / double{kLastNode}); };
  for (int node = 0; node < kNodes; ++node) table[node] = line_from(node, value(node), value(node + 1));
}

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
      staged_layout_(*config.input.pixels, config.width, config.height),
      cleaner_(config),
      to_output_primaries_(convert_primaries(config.input.colorimetry.primaries, config.output.colorimetry.primaries)),
      input_luminance_(luminance_weights(config.input.colorimetry.primaries)),
      output_luminance_(luminance_weights(config.output.colorimetry.primaries)) {
  fill_lines(transfer_table_, [&](double position) { return transfer_light(position); });
  fill_lines(output_transfer_table_, [&](double signal) { return signal_to_light(config.output.colorimetry, signal); });
}

// The memory for a rendered picture holds it in either orientation, as a turn may come while playing.
std::size_t Planner::filter_scratch_bytes(const Settings& settings) const {
  if (!uses_filters(settings)) return 0;
  const Size size = config_.output_size();
  return std::max(ScratchLayout(*config_.output.pixels, size).total_bytes(),
                  ScratchLayout(*config_.output.pixels, size.transposed_if(true)).total_bytes());
}

std::size_t Planner::rendered_picture_bytes(const Settings& settings) const {
  const auto [width, height] = config_.output_size();
  const auto moves = [&](bool interlaced) {
    return framing_of(config_, settings, interlaced).moves_picture({width, height});
  };
  if (!moves(false) && !moves(true)) return 0;
  return std::max(
      PackedLayout(*config_.output.pixels, width, height).total_bytes,
      PackedLayout(*config_.output.pixels, height, width).total_bytes);  // NOLINT(*-suspicious-call-argument)
}

bool Planner::may_resample(const Settings& settings) const {
  const auto resizes = [&](bool interlaced) {
    return framing_of(config_, settings, interlaced).rendered_size() != config_.input_size();
  };
  return !settings.crop.empty() || resizes(false) || resizes(true);
}

double Planner::transfer_light(double position) const {
  const Colorimetry& input = config_.input.colorimetry;
  return signal_to_light(input, top_signal_ * position) / signal_to_light(input, top_signal_);
}

FramePlan& Planner::plan(const FrameJob& job, const Frame& input, const Frame& output, const EngineMemory& memory,
                         const Settings& wanted) {
  check_levels(wanted, &config_.input);
  const Settings& settings = with_signal_peak(wanted);
  bool interlaced = job.interlaced && config_.input.pixels->family != Family::kBayer;
  framing_ = framing_of(config_, settings, interlaced);
  interlaced = interlaced && framing_.crop.height > 1 && framing_.rendered_size().height > 1;
  Picture source = picture_of(input, config_.input, config_.width, config_.height, interlaced);
  plan_.staging.reset();
  if (staged_input_bytes(input, output) > 0) source = plan_staging(source, memory.staged_input);
  source.is_over_black = config_.input.was_premultiplied && config_.output.pixels->fourth != Fourth::kAlpha;
  source = cleaner_.plan(job, source, memory.cleaning, settings, plan_.cleaning);
  plan_vignetting(source, settings);
  plan_window(source);
  source = window_of(source, window_);
  plan_.reports = settings.report;
  plan_.timestamp = job.timestamp;

  plan_range(settings);
  plan_analysis(job, source, settings);
  plan_render(source, output, memory, settings);
  plan_.analysis.filters_guide = plan_.render.pixel.render.local_contrast;
  plan_.analysis.encode = plan_.render.pixel.encode;
  return plan_;
}

void Planner::plan_vignetting(const Picture& cleaned, const Settings& settings) {
  plan_.vignetting.reset();
  if (!plan_.cleaning || !Cleaning::of(settings, config_.input).corrects_vignetting) return;
  const Colorimetry& colorimetry = config_.input.colorimetry;
  plan_.vignetting = {.picture = cleaned,
                      .corner_gains = narrowed(settings.vignetting),
                      .is_linear = has_counts(config_.input) || is_linear_rgb(config_.input),
                      .decompanding = plan_decompanding(settings, config_.input),
                      .matrix = chroma_to_rgb(colorimetry),
                      .encode = plan_encoding(settings, colorimetry, OutputRange::kSdr, false)};
  apply_levels(settings, config_.input, plan_.vignetting->picture);
}

// Widens the crop to the left and upwards, until it starts on a block of samples. Resampling then leaves the rest out.
void Planner::plan_window(const Picture& input) {
  const Rect& crop = framing_.crop;
  Size block = sample_block(input);
  resamples_ = framing_.rendered_size() != crop.size() || crop.x % block.width != 0 || crop.y % block.height != 0;
  // The GPU's quick reader of 4:2:0 needs rows that start on 16 bytes in every plane.
  constexpr int kAlignedPixels = 32;
  if (resamples_ && input.chroma_shift_y != 0) block.width = kAlignedPixels;
  const Point spare{crop.x % block.width, crop.y % block.height};
  window_ = {crop.x - spare.x, crop.y - spare.y, crop.width + spare.x, crop.height + spare.y};
}

// When the output overwrites the input, the remap's threads would read pixels that others have already written. The
// input is therefore copied first, and the copy is what the analysis and the render read.
Picture Planner::plan_staging(const Picture& input, std::uint8_t* memory) {
  if (config_.input.pixels != config_.output.pixels || config_.output_size() != config_.input_size()) {
    throw std::runtime_error("A frame can only be processed in place if the output has the input's format and size");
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
