#include "lib/mapper.h"

#include <cmath>
#include <utility>

#include "core/framing.h"
#include "core/plan/output_plan.h"
#include "core/presets.h"

namespace tonemap::lib {
namespace {

// A frame that comes later than this after the previous one, or before it, may be of another video.
constexpr double kLongestFrameSeconds = 0.5;
// A caller need not take its warnings, so only the latest are kept.
constexpr std::size_t kMostWarnings = 64;

Size cropped_and_turned(Size input, const Rect& crop, Direction direction) {
  return checked_crop(crop, input).size().transposed_if(turn_of(direction).transposes);
}

StreamConfig stream_config(const Image& input, const Image& output, const Formats& formats, const Settings& settings,
                           int threads) {
  const double input_aspect = input.pixel_aspect > 0 ? input.pixel_aspect : 1;
  // Unless the caller says otherwise, pixels keep their shape if they are not scaled, and are square if they are.
  const bool is_unscaled = output.size == cropped_and_turned(input.size, settings.crop, settings.direction);
  const double turned_aspect = turn_of(settings.direction).transposes ? 1 / input_aspect : input_aspect;
  const double free_aspect = is_unscaled ? turned_aspect : 1;
  return {.width = input.size.width,
          .height = input.size.height,
          .input = formats.input,
          .output = formats.output,
          .input_on_device = input.frame.on_device,
          .output_on_device = output.frame.on_device,
          .threads = threads,
          .scaled_size = output.size,
          .input_pixel_aspect = input_aspect,
          .output_pixel_aspect = output.pixel_aspect > 0 ? output.pixel_aspect : free_aspect};
}

}  // namespace

void Mapper::change_options(const std::function<void(Options&)>& change) {
  const std::scoped_lock lock(mutex_);
  Options changed = options_;
  change(changed);
  options_ = std::move(changed);
}

void Mapper::forget_scene() {
  const std::scoped_lock lock(mutex_);
  restarts_ = true;
}

Direction Mapper::direction_for(Direction orientation) const {
  return options_.settings.direction == Direction::kAuto ? orientation : options_.settings.direction;
}

Size Mapper::natural_size(Size input, Direction orientation) const {
  check_size(input, "input");
  const std::scoped_lock lock(mutex_);
  return cropped_and_turned(input, options_.settings.crop, direction_for(orientation));
}

std::optional<Device> Mapper::device_for(const Image& input, const Image& output) const {
  if (!input.frame.on_device && !output.frame.on_device) {
    if (options_.backend != Backend::kCuda) return std::nullopt;
    return open_device(std::max(options_.device_id, 0));
  }
  const int id = input.frame.on_device ? input.device_id : output.device_id;
  const auto refuse = [&](const std::string& setting) {
    throw std::runtime_error("A frame is on CUDA device " + std::to_string(id) + ", but the mapper has " + setting);
  };
  if (options_.backend == Backend::kCpu) refuse("backend=cpu");
  if (options_.device_id >= 0 && options_.device_id != id) {
    refuse("cuda-device-id=" + std::to_string(options_.device_id));
  }
  return open_device(id);
}

Settings Mapper::settings_for(const Formats& formats, Direction orientation) const {
  Settings settings = options_.settings;
  if (options_.hdr_only && formats.is_sdr_input()) settings = conversion_alone(settings);
  settings.direction = direction_for(orientation);
  settings.target_peak_nits = signal_peak_nits(settings, formats.input.colorimetry, formats.output.colorimetry);
  return settings;
}

void Mapper::advise(const Formats& formats, const Settings& settings, Size size) {
  for (std::string& text : adviser_.check(settings, formats.input, size, {0, 0, size.width, size.height})) {
    warnings_.push_back(std::move(text));
  }
  const PixelFormat& pixels = *formats.input.pixels;
  const bool is_untagged = !formats.has_transfer && pixels.family == Family::kYuv && pixels.depth_bits > 8;
  if (is_untagged && !std::exchange(warned_of_tags_, true)) {
    warnings_.push_back(std::string(pixels.name) +
                        " input names no transfer function and is treated as SDR. If it is HDR, give its colorimetry "
                        "as bt2100-pq or bt2100-hlg. If it is Dolby Vision profile 5, give each frame's RPU");
  }
  while (warnings_.size() > kMostWarnings) warnings_.pop_front();
}

bool Mapper::process(const Image& input, const Image& output, const FrameFacts& facts) {
  check_layout(input, "input");
  check_layout(output, "output");
  check_pair(input, output);
  const std::scoped_lock lock(mutex_);
  const double step_seconds = facts.time_seconds - latest_time_seconds_;
  const bool follows_previous = !restarts_ && step_seconds > 0 && step_seconds < kLongestFrameSeconds;
  const DolbyMetadata* dolby = dolby_.follow(facts.dolby_rpu, follows_previous, warnings_);
  const Formats formats = resolve_formats(input, output, options_, dolby);
  Settings settings = settings_for(formats, facts.orientation);
  settings.report = options_.reports.value_or(!input.frame.on_device || !output.frame.on_device);
  const StreamConfig config = stream_config(input, output, formats, settings, options_.threads);
  const std::optional<Device> device = device_for(input, output);
  is_latest_measured_ = false;
  if (!engine_.suits(config, device)) {
    engine_.replace(config, device);
    adviser_.forget_places();
  }
  advise(formats, settings, input.size);

  const bool is_timed = !restarts_ && std::isfinite(step_seconds) && step_seconds != 0;
  engine_.present()->process({.input = input.frame,
                              .output = output.frame,
                              .interlaced = facts.interlaced,
                              .restart = restarts_,
                              .elapsed_seconds = is_timed ? std::abs(step_seconds) : 1.0 / kUntimedFramesPerSecond,
                              .dolby = dolby},
                             settings);
  latest_time_seconds_ = facts.time_seconds;
  is_latest_measured_ = settings.report;
  has_frame_ = true;
  restarts_ = false;
  return !warnings_.empty();
}

std::unique_ptr<Statistics> Mapper::statistics() {
  const std::scoped_lock lock(mutex_);
  Engine* engine = engine_.present();
  if (!has_frame_ || engine == nullptr) return nullptr;
  if (!is_latest_measured_) {
    throw NoStatistics(
        "The latest frame has no statistics. Frames that stay on the device get them only if "
        "post-messages is true (post_messages=True in Python), as they cost time");
  }
  while (engine->take_report(*report_, true)) {
  }
  return std::make_unique<Statistics>(*report_, latest_time_seconds_);
}

std::optional<std::string> Mapper::take_warning() {
  const std::scoped_lock lock(mutex_);
  if (warnings_.empty()) return std::nullopt;
  std::string oldest = std::move(warnings_.front());
  warnings_.pop_front();
  return oldest;
}

}  // namespace tonemap::lib
