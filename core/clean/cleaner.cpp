#include "core/clean/cleaner.h"

#include <cmath>
#include <numbers>
#include <utility>

#include "core/clean/tuning.h"
#include "core/sensor/sensor_plan.h"

namespace tonemap {
namespace {

constexpr int kCleanRowAlignment = 32;  // in samples, so that the quick readers take the cleaned picture

int row_samples(int width) { return round_up(width, kCleanRowAlignment); }

// The rows of one field of a component that starts at `offset` in an array of all components.
template <class T>
SampleArray<T> field_array(std::uint8_t* memory, std::size_t offset, const Component& whole, int field, int fields) {
  if (memory == nullptr) return {};
  const int row = row_samples(whole.width);
  return {reinterpret_cast<T*>(memory) + offset + (field * row), fields * row};
}

}  // namespace

Cleaning Cleaning::asked_by(const Settings& settings) {
  return {settings.denoise > 0, settings.corrects_defects, settings.destripes, settings.vignetting != Vector3{1, 1, 1}};
}

Cleaning Cleaning::of(const Settings& settings, const VideoFormat& input) {
  Cleaning cleaning = asked_by(settings);
  if (!cleaning.is_on() || input.pixels->is_float()) return {};
  const bool is_light = has_counts(input) ? plan_sensor(settings, input).sensor != Sensor::kThermal
                                          : is_linear_rgb(input) || input.colorimetry.function().is_for_sdr_display();
  cleaning.corrects_defects = cleaning.corrects_defects && input.pixels->color_components() == 1;
  cleaning.corrects_vignetting = cleaning.corrects_vignetting && is_light;
  return cleaning;
}

Cleaner::Cleaner(const StreamConfig& config) : config_(config) {}

Size Cleaner::size_of(int component) const {
  const PixelFormat& pixels = *config_.input.pixels;
  if (!is_chroma(pixels.family, component)) return config_.input_size();
  return {ceil_div(config_.width, 1 << pixels.chroma_shift_x), ceil_div(config_.height, 1 << pixels.chroma_shift_y)};
}

std::size_t Cleaner::samples_before(int component) const {
  std::size_t samples = 0;
  for (int index = 0; index < component; ++index) {
    samples += static_cast<std::size_t>(row_samples(size_of(index).width)) * size_of(index).height;
  }
  return samples;
}

// The history has two copies, as a tile reads the old history of its neighbours. The surveys come before them.
ForCleanBlocks<std::size_t> Cleaner::bytes(const Settings& settings) const {
  const Cleaning cleaning = Cleaning::of(settings, config_.input);
  if (!cleaning.is_on()) return {};
  const std::size_t samples = samples_before(config_.input.pixels->color_components());
  const std::size_t history = (CleanPlan::kMostPlanes * sizeof(NoiseSurvey)) + (2 * samples * sizeof(std::uint32_t));
  const std::size_t lines =
      CleanPlan::kMostPlanes * ((2 * sizeof(StripeUse)) + (sizeof(StripeLine) * (config_.width + config_.height)));
  return {samples * (config_.input.pixels->depth_bits > 8 ? 2 : 1), cleaning.denoises ? history : 0,
          cleaning.corrects_defects ? samples : 0, cleaning.destripes ? lines : 0};
}

// Describes the cleaned picture, whose colour components are planes in `memory`. Its alpha is still the input's.
Picture Cleaner::planar_like(const Picture& input, std::uint8_t* memory) const {
  const int bytes = config_.input.pixels->depth_bits > 8 ? 2 : 1;
  Picture cleaned = input;
  for (int index = 0; index < input.color_components(); ++index) {
    Component& component = cleaned.components.at(index);
    component.plane = memory + (bytes * samples_before(index));
    component.stride_bytes = std::ptrdiff_t{bytes} * row_samples(component.width);
    component.offset = component.shift_bits = 0;
    component.step = bytes;
    component.storage = bytes == 1 ? Storage::kU8 : Storage::kU16;
  }
  return cleaned;
}

void Cleaner::add_planes(const Picture& input, const Picture& cleaned, const ForCleanBlocks<std::uint8_t*>& memory,
                         CleanPlan& plan) const {
  auto* surveys = reinterpret_cast<NoiseSurvey*>(memory[kNoiseHistory]);
  auto* histories = surveys == nullptr ? nullptr : reinterpret_cast<std::uint8_t*>(surveys + CleanPlan::kMostPlanes);
  const std::size_t samples = samples_before(input.color_components());
  const std::size_t new_copy = frames_ % 2 * samples;
  const int fields = field_count(input);
  for (int field = 0; field < fields; ++field) {
    const int lead = plan.plane_count;
    for (int index = 0; index < input.color_components(); ++index) {
      const Component& whole = input.components.at(index);
      if (field >= whole.height) continue;  // a single row of chroma serves both fields
      const std::size_t offset = samples_before(index);
      const int place = plan.plane_count++;
      CleanPlane& plane = plan.planes.at(place);
      plane = {
          .input = field_of(input, field).components.at(index),
          .cleaned = field_of(cleaned, field).components.at(index),
          .old_history = field_array<const std::uint32_t>(histories, samples - new_copy + offset, whole, field, fields),
          .new_history = field_array<std::uint32_t>(histories, new_copy + offset, whole, field, fields),
          .evidence = field_array<std::uint8_t>(memory[kDefectEvidence], offset, whole, field, fields),
          .survey = surveys == nullptr ? nullptr : surveys + place,
          .lead_model = surveys == nullptr ? nullptr : &surveys[lead].model,
          .first_tile = plan.tile_count};
      if (auto* uses = reinterpret_cast<StripeUse*>(memory[kStripeLines])) {
        auto* lines = reinterpret_cast<StripeLine*>(uses + (std::ptrdiff_t{2} * CleanPlan::kMostPlanes));
        plane.stripe_uses = uses + (std::ptrdiff_t{2} * place);
        plane.lines[0] = lines + (static_cast<std::ptrdiff_t>(place) * (config_.width + config_.height));
        plane.lines[1] = plane.lines[0] + config_.width;
      }
      plan.tile_count += plane.tiles();
    }
  }
}

Picture Cleaner::plan(const FrameJob& job, const Picture& input, const ForCleanBlocks<std::uint8_t*>& memory,
                      const Settings& settings, std::optional<CleanPlan>& plan) {
  const Cleaning now = Cleaning::of(settings, config_.input);
  if (job.is_new_video) previous_ = {};
  const Cleaning before = std::exchange(previous_, now);
  plan.reset();
  if (!now.is_on()) return input;
  ++frames_;
  // Defects and stripes belong to the sensor, and outlast a seek. With adaptation-time=0, each frame shows its own.
  const bool is_alone = settings.adaptation_seconds == 0;
  const bool has_other_rows = std::exchange(was_interlaced_, input.interlaced) != input.interlaced;
  if (!before.destripes || is_alone || has_other_rows) stripe_frames_ = 0;
  // Steps of the golden ratio spread the places that are sampled evenly, however many frames there are.
  const double phase = std::fmod(stripe_frames_ * std::numbers::phi, 1);
  constexpr int kPhaseCycle = 987;  // a Fibonacci number, after which the places all but repeat
  stripe_frames_ = stripe_frames_ < 2 * kPhaseCycle ? stripe_frames_ + 1 : kPhaseCycle + 1;
  plan = {
      .site_step = input.family == Family::kBayer ? 2 : 1,
      .green_parity = (input.red.x + input.red.y + 1) % 2,
      .repairs = now.corrects_defects || now.destripes || !now.denoises,
      .corrects_defects = now.corrects_defects,
      .evidence_step = is_alone ? tuning::kEvidenceToCorrect : 1,
      .stripe_share = now.destripes ? 1 / static_cast<float>(std::min(stripe_frames_, tuning::kMostStripeFrames)) : 0,
      .stripe_phase = static_cast<float>(phase),
      .forgets_defects = !before.corrects_defects || is_alone,
      .strength = now.denoises ? std::max(static_cast<float>(settings.denoise), 1e-6F) : 0,
      .has_history = before.denoises && !job.restart,
      .may_be_coded = !has_counts(config_.input),
      .follows_offset = config_.input.colorimetry.transfer == Transfer::kCounts && input.family == Family::kGray};
  const Picture cleaned = planar_like(input, memory[kCleanedPicture]);
  add_planes(input, cleaned, memory, *plan);
  return cleaned;
}

}  // namespace tonemap
