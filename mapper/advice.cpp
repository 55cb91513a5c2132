#include "mapper/advice.h"

#include <algorithm>
#include <span>
#include <utility>

#include "core/sensor/sensor_plan.h"
#include "core/settings/framing.h"

namespace tonemap {

void Adviser::add(Warning::Cause cause, std::string text) {
  constexpr std::size_t kMostWarnings = 64;  // a caller need not take its warnings, so only the latest are kept
  warnings_.push_back({cause, std::move(text)});
  if (warnings_.size() > kMostWarnings) warnings_.pop_front();
}

std::optional<Warning> Adviser::take_oldest() {
  if (warnings_.empty()) return std::nullopt;
  Warning oldest = std::move(warnings_.front());
  warnings_.pop_front();
  return oldest;
}

void Adviser::warn_when(bool holds, bool& held, const char* text) {
  if (!std::exchange(held, holds) && holds) add(Warning::Cause::kSettings, text);
}

void Adviser::check_input(const Description& input, const Reading& reading) {
  warn_when(reading.ignores_table, ignores_table_, "lut-file is ignored, as hdr-only leaves SDR input untouched");
  const bool is_converted_dolby = input.dolby == DolbyProfile::k5 && !reading.format.is_dolby;
  if ((is_converted_dolby || reading.may_be_hdr()) && !std::exchange(has_doubted_tags_, true)) {
    add(Warning::Cause::kInput, doubt_about_tags(input, reading));
  }
}

std::string Adviser::doubt_about_tags(const Description& input, const Reading& reading) const {
  const PixelFormat& pixels = input.pixels();
  if (!reading.may_be_hdr()) {
    return "Dolby Vision profile 5 has been converted to " + std::string(pixels.name) +
           ", so its colours are wrong; put cudatonemap straight behind the decoder";
  }
  std::string text = std::string(pixels.name) +
                     " input names no transfer function and is treated as SDR. If it is HDR, set "
                     "input-colorimetry to bt2100-pq or bt2100-hlg; if it is log, set camera-log";
  // Profile 5 is always 4:2:0, and has full range and no other colour tags, which is rare in other video.
  if (pixels.chroma_shift_y == 0 || input.colors.tags.full_range == false) return text;
  const std::string remedy = kHasDolby ? dolby_remedy_ : "use a build with Dolby Vision";
  if (input.colors.tags == ColorTags{.full_range = true}) {
    return "The input looks like Dolby Vision profile 5, whose colours are wrong unless you " + remedy +
           ". Otherwise: " + text;
  }
  return text + ". If it is Dolby Vision profile 5, " + remedy;
}

void Adviser::check_settings(const Settings& settings, const Description& input, const VideoFormat& format) {
  const bool has_lens = settings.lens_model != LensModel::kNone;
  const Rect picture = checked_crop(input.picture, input.size);
  const Rect shown = has_lens ? picture : checked_crop(settings.crop, input.size);
  check_region(settings.metering_region, shown);
  check_probes(settings.probes, shown, input.picture);
  check_white_balance(settings, format);
  check_cleaning(settings, format);
  warn_when(!has_lens && settings.lens_matrix != CameraMatrix{}, ignores_lens_,
            "lens-matrix is ignored, as lens-model is none");
  const Size& calibrated = settings.lens_size;
  warn_when(has_lens && calibrated != Size{} && !has_shape(calibrated, 1.0 * picture.width / picture.height),
            stretches_lens_,
            "lens-size has another shape than the frame, so the calibration is stretched. That is wrong if the camera "
            "crops its sensor in this mode");
  warn_when(
      settings.lut_gives_sdr && settings.exposure_stops != 0, exposes_codes_,
      "exposure acts on the codes before lut-file, which for log footage is not in stops; set camera-log in place "
      "of the maker's table");
  if (input.interlaced && turn_of(settings.direction).transposes && !std::exchange(has_turned_fields_, true)) {
    add(Warning::Cause::kInput, "A quarter turn makes columns of the fields of interlaced video; deinterlace it first");
  }
}

void Adviser::forget_places() {
  checked_probes_ = {};
  checked_region_ = {};
}

// A crop may move in every frame, so a warning is repeated only for another place, or after the place was inside.
void Adviser::check_region(const Rect& region, const Rect& shown) {
  const bool is_new = std::exchange(checked_region_, region) != region;
  const bool was_stray = std::exchange(has_stray_region_, !region.empty() && region.clipped_to(shown).empty());
  if (!has_stray_region_ || (was_stray && !is_new)) return;
  add(Warning::Cause::kSettings,
      "metering-region lies outside the frame of " + text_of(shown.size()) + ", so the whole frame is metered");
}

void Adviser::check_probes(const ProbePoints& probes, const Rect& shown, const Rect& picture) {
  const auto centres = std::span(probes.centres).first(probes.count);
  const auto is_stray = [&](Point centre) { return !shown.contains(centre.x, centre.y); };
  const bool is_new = !std::ranges::equal(centres, std::span(checked_probes_.centres).first(checked_probes_.count));
  if (is_new) checked_probes_ = probes;
  const bool had_strays = std::exchange(has_stray_probes_, std::ranges::any_of(centres, is_stray));
  if (!has_stray_probes_ || (had_strays && !is_new)) return;
  std::string strays;
  for (const Point& centre : centres) {
    if (!is_stray(centre)) continue;
    strays += " <" + std::to_string(centre.x - picture.x) + "," + std::to_string(centre.y - picture.y) + ">";
  }
  add(Warning::Cause::kSettings, "probe-points outside the frame of " + text_of(shown.size()) + ":" + strays);
}

void Adviser::check_white_balance(const Settings& settings, const VideoFormat& input) {
  const WhiteBalance balance = white_balance_of(settings, input);
  warn_when(balance == WhiteBalance::kProbe && settings.probes.count == 0, lacks_probe_,
            "white-balance=probe has no point to read; set probe-points=<<x,y>> on something grey");
  warn_when(balance != WhiteBalance::kManual && settings.channel_gains != Vector3{1, 1, 1}, ignores_gains_,
            "channel-gains is ignored for this input; set white-balance=manual to use it");
}

void Adviser::check_cleaning(const Settings& settings, const VideoFormat& input) {
  constexpr auto kTexts = std::to_array<std::pair<bool Cleaning::*, const char*>>({
      {&Cleaning::denoises, "denoise is ignored, as it does not take floating-point input"},
      {&Cleaning::corrects_defects, "defective-pixels is ignored, as it only takes Bayer and grey input"},
      {&Cleaning::destripes, "destripe is ignored, as it does not take floating-point input"},
      {&Cleaning::corrects_vignetting,
       "vignetting is ignored, as it does not take PQ, HLG, thermal or floating-point input"},
  });
  const Cleaning asked = Cleaning::asked_by(settings);
  const Cleaning done = Cleaning::of(settings, input);
  for (const auto& [part, text] : kTexts) warn_when(asked.*part && !(done.*part), ignored_cleaning_.*part, text);
}

}  // namespace tonemap
