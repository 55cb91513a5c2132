#include "mapper/shared_mapper.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tonemap {
namespace {

// A frame that comes later than this after the previous one, or before it, may be of another video.
constexpr double kLongestFrameSeconds = 0.5;

Frame frame_of(const Image& image) {
  Frame frame = image.frame;
  frame.on_device = image.on_device;
  return frame;
}

int whole_side(double pixels) { return static_cast<int>(std::lround(std::clamp(pixels, 1.0, 1e9))); }

}  // namespace

void SharedMapper::change_options(const std::function<void(Options&)>& change) {
  const std::scoped_lock lock(mutex_);
  Options changed = options_;
  change(changed);
  options_ = std::move(changed);
}

Options SharedMapper::options() const {
  const std::scoped_lock lock(mutex_);
  return options_;
}

void SharedMapper::forget_scene() {
  const std::scoped_lock lock(mutex_);
  mapper_.forget_video();
}

Size SharedMapper::output_size(const Description& input, Size wanted) {
  check_description(input, "input");
  const std::scoped_lock lock(mutex_);
  const Size shown = mapper_.shown_part(input, options_).size();
  const bool transposes = turn_of(direction_of(input, options_)).transposes;
  if (wanted == Size{}) return shown.transposed_if(transposes);
  const double shape = shown.width * (input.pixel_aspect > 0 ? input.pixel_aspect : 1) / shown.height;
  const double aspect = transposes ? 1 / shape : shape;
  return {wanted.width > 0 ? wanted.width : whole_side(wanted.height * aspect),
          wanted.height > 0 ? wanted.height : whole_side(wanted.width / aspect)};
}

// backend=auto works where the frames are.
std::optional<int> SharedMapper::device_id_for(const Image& input, const Image& output) const {
  if (!input.on_device && !output.on_device) {
    if (options_.backend != Backend::kCuda) return std::nullopt;
    return std::max(options_.device_id, 0);
  }
  const Image& on_device = output.on_device ? output : input;
  const int id = on_device.device_id;
  const auto refuse = [&](const std::string& setting) {
    throw std::runtime_error("A frame is on CUDA device " + std::to_string(id) + ", but the mapper has " + setting);
  };
  if (options_.backend == Backend::kCpu) refuse("backend=cpu");
  if (options_.device_id >= 0 && options_.device_id != id) {
    refuse("cuda-device-id=" + std::to_string(options_.device_id));
  }
  return id;
}

void SharedMapper::follow_dolby(const Image& input, const FrameFacts& facts) {
  const double step_seconds = mapper_.seconds_since_latest({facts.time_seconds});
  const bool follows_previous = step_seconds > 0 && step_seconds < kLongestFrameSeconds;
  if (facts.dolby_rpu.empty() && !follows_previous) dolby_.stop_holding();
  const std::optional<ByteSpan> rpu = facts.dolby_rpu.empty() ? std::nullopt : std::optional(facts.dolby_rpu);
  const bool is_pq = options_.input_colors.value_or(input.colors).tags.transfer == h273::kPq;
  if (std::optional<std::string> fault = dolby_.follow(rpu, is_pq)) {
    mapper_.adviser().add(Warning::Cause::kInput, std::move(*fault));
  }
}

FrameJob SharedMapper::prepare(Image input, const Image& output, const FrameFacts& facts,
                               const std::optional<Device>& device) {
  follow_dolby(input, facts);
  const DolbyMetadata* dolby = dolby_.latest().get();
  if (dolby != nullptr) input.dolby = dolby->profile;
  // Statistics cost time, so unless they are asked for, only frames that the host waits for anyway get them.
  Options options = options_;
  const bool keeps_frame =
      !options.has_chosen_report && !has_given_statistics_ && !device && KeptFrame::is_worth_keeping(input, options);
  if (!options.has_chosen_report) options.report = !keeps_frame && (!input.on_device || !output.on_device);
  is_latest_measured_ = is_latest_kept_ = false;
  mapper_.prepare(input, output, options, device);
  if (keeps_frame) kept_.keep(input, output, options);
  is_latest_kept_ = keeps_frame;
  return {.input = frame_of(input), .output = frame_of(output), .dolby = dolby};
}

void SharedMapper::count_as_mapped(const FrameFacts& facts) {
  latest_->time_seconds = facts.time_seconds;
  is_latest_measured_ = mapper_.settings().report;
  has_frame_ = true;
}

void SharedMapper::run_alone(const FrameJob& job, const FrameFacts& facts) {
  if (mapper_.submit(job, {facts.time_seconds}, no_input_owner()) == Readiness::kAfterFinish) {
    mapper_.engine()->finish();
  }
  count_as_mapped(facts);
}

bool SharedMapper::process(const Image& input, const Image& output, const FrameFacts& facts) {
  check_pair(input, output);
  const std::scoped_lock lock(mutex_);
  const std::optional<int> device_id = device_id_for(input, output);
  const std::optional<Device> device = device_id ? std::optional(open_device(*device_id)) : std::nullopt;
  const Image& on_device = output.on_device ? output : input;
  if (device && on_device.on_device) check_not_capturing(*device, on_device.frame.stream);
  run_alone(prepare(input, output, facts, device), facts);
  return mapper_.adviser().has_warnings();
}

Framing SharedMapper::latest_framing() const {
  const std::scoped_lock lock(mutex_);
  if (!has_frame_) throw std::runtime_error("Points can be mapped only after the first frame");
  return mapper_.framing();
}

void SharedMapper::to_source(std::span<Position> points) const {
  const Framing framing = latest_framing();
  for (Position& point : points) point = framing.to_source(point);
}

void SharedMapper::to_output(std::span<Position> points) const {
  const Framing framing = latest_framing();
  for (Position& point : points) point = framing.to_output(point);
}

OutputFacts SharedMapper::output_facts(const LightLevels& stated) const {
  const std::scoped_lock lock(mutex_);
  if (!has_frame_) throw std::runtime_error("An output has its tags only after the first frame");
  return mapper_.output_facts(stated);
}

std::unique_ptr<TimedReport> SharedMapper::statistics() {
  const std::scoped_lock lock(mutex_);
  Engine* engine = mapper_.engine();
  if (!has_frame_ || engine == nullptr) return nullptr;
  has_given_statistics_ = true;
  if (is_latest_kept_) {
    kept_.measure(latest_->report);
    return std::make_unique<TimedReport>(*latest_);
  }
  if (!is_latest_measured_) {
    throw NoStatistics(
        "The latest frame has no statistics. Frames that stay on the device get them only if "
        "post-messages is true (post_messages=True in Python), as they cost time");
  }
  while (engine->take_report(latest_->report, true)) {
  }
  return std::make_unique<TimedReport>(*latest_);
}

std::optional<Warning> SharedMapper::take_warning() {
  const std::scoped_lock lock(mutex_);
  return mapper_.adviser().take_oldest();
}

}  // namespace tonemap
