#include "mapper/mapper.h"

#include <cmath>
#include <span>
#include <utility>

#include "core/plan/output_plan.h"
#include "core/sensor/sensor_plan.h"

namespace tonemap {
namespace {

// Users' coordinates count from the corner of the input's picture, and the engine's from that of the frame.
void move_places(Settings& settings, const Rect& picture) {
  settings.metering_region = settings.metering_region.moved_by(picture.x, picture.y);
  for (Point& centre : std::span(settings.probes.centres).first(settings.probes.count)) {
    centre = {centre.x + picture.x, centre.y + picture.y};
  }
}

// Where one side states no pixel aspect, unscaled pixels keep the shape of the other side's, and scaled ones are
// square.
void set_pixel_aspects(StreamConfig& config, const Description& input, const Description& output, Size shown,
                       bool transposes) {
  const bool is_unscaled = output.size == shown.transposed_if(transposes);
  const auto aspect = [&](double stated, double of_other_side) {
    if (stated > 0) return stated;
    if (!is_unscaled || of_other_side == 0) return 1.0;
    return transposes ? 1 / of_other_side : of_other_side;
  };
  config.input_pixel_aspect = aspect(input.pixel_aspect, output.pixel_aspect);
  config.output_pixel_aspect = aspect(output.pixel_aspect, input.pixel_aspect);
}

}  // namespace

Direction direction_of(const Description& input, const Options& options) {
  return options.direction == Direction::kAuto ? input.orientation : options.direction;
}

Rect Mapper::shown_part(const Description& input, const Options& options) {
  const Rect picture = checked_crop(input.picture, input.size);
  const Rect& crop = options.crop;
  const Rect part = crop.clipped_to(picture.width, picture.height);
  const bool clips = !crop.empty() && part != crop && crop == fitted_crop_;
  if (!clips) checked_crop(crop, picture.size());
  fitted_crop_ = crop;
  if (!std::exchange(clips_crop_, clips) && clips) {
    adviser_.add(Warning::Cause::kSettings, "crop=" + text_of(crop) + " reaches outside the new frame of " +
                                                text_of(picture.size()) +
                                                "; what lies inside is shown, or else the whole frame");
  }
  return part.empty() ? picture : part.moved_by(picture.x, picture.y);
}

bool Mapper::prepare(const Description& input, const Description& output, const Options& options,
                     const std::optional<Device>& device) {
  const Reading reading = read_input(input, options);
  const VideoFormat output_format = read_output(output, reading, options);
  const Rect shown = shown_part(input, options);
  check_lens(options);
  input_ = input;
  reading_ = reading;
  output_tags_ = output_tags(output, reading);
  config_ = {.width = input.size.width,
             .height = input.size.height,
             .input = engine_input(reading, output_format.colorimetry),
             .output = output_format,
             .input_on_device = input.on_device,
             .output_on_device = output.on_device,
             .threads = options.threads,
             .scaled_size = output.size};
  settings_ = treated_settings(options, reading);
  settings_.crop = shown.size() == input.size ? Rect{} : shown;
  settings_.lens_picture = input.picture;
  settings_.direction = direction_of(input, options);
  settings_.target_peak_nits = signal_peak_nits(settings_, config_.input.colorimetry, config_.output.colorimetry);
  move_places(settings_, input.picture);
  set_pixel_aspects(config_, input, output, shown.size(), turn_of(settings_.direction).transposes);
  if (engine_.suits(config_, device)) return false;
  before_new_engine_();
  engine_.replace(config_, device);
  adviser_.forget_places();
  return true;
}

double Mapper::seconds_since_latest(const FrameTime& time) const {
  return restarts_ ? FrameTime{}.seconds : time.seconds - latest_seconds_;
}

// The pace comes from the frames' times, so that dropped frames and reverse play do not change that of adaptation.
BatchJob Mapper::job_for(FrameJob job, const FrameTime& time) {
  adviser_.check_settings(settings_, input_, config_.input);
  adviser_.check_input(input_, reading_);
  const double step_seconds = seconds_since_latest(time);
  job.interlaced = input_.interlaced;
  job.restart = restarts_;
  job.is_new_video = is_new_video_;
  job.elapsed_seconds = std::isfinite(step_seconds) && step_seconds != 0 ? std::abs(step_seconds) : time.period_seconds;
  job.timestamp = time.timestamp;
  return {engine(), job, &settings_};
}

void Mapper::count_as_submitted(const FrameTime& time) {
  latest_seconds_ = time.seconds;
  restarts_ = is_new_video_ = false;
}

Readiness Mapper::submit(FrameJob job, const FrameTime& time, InputOwner input_owner) {
  const Readiness readiness = engine()->submit(job_for(job, time).job, settings_, std::move(input_owner));
  count_as_submitted(time);
  return readiness;
}

void Mapper::check(const Description& input, const Description& output, const Options& options) {
  const Reading reading = read_input(input, options);
  read_output(output, reading, options);
  shown_part(input, options);
  check_lens(options);
  if (reading.treatment != Treatment::kSpared) check_levels(options, &reading.format);
}

OutputFacts Mapper::output_facts(const LightLevels& stated) const {
  const Colorimetry& output = config_.output.colorimetry;
  return {.tags = output_tags_,
          .siting = {output.cosited_x, output.cosited_y},
          .light_levels = output_light_levels(reading_, stated, output, settings_),
          .pixel_aspect = config_.output_pixel_aspect,
          .swaps_fields = input_.interlaced && framing().swaps_fields(),
          .treatment = reading_.treatment};
}

void Mapper::bypass() {
  release_engine();
  engine_.forget_saved_scene();
}

void Mapper::release_engine() {
  before_new_engine_();
  engine_.release();
}

}  // namespace tonemap
