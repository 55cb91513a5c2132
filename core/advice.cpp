#include "core/advice.h"

#include <algorithm>
#include <span>
#include <utility>

#include "core/framing.h"
#include "core/plan/sensor_plan.h"

namespace tonemap {

std::vector<std::string> Adviser::check(const Settings& settings, const VideoFormat& input, Size frame,
                                        const Rect& picture) {
  const Rect shown = checked_crop(settings.crop, frame);
  check_region(settings.metering_region, shown);
  check_probes(settings.probes, shown, picture);
  check_white_balance(settings, input);
  check_cleaning(settings, input);
  return std::exchange(warnings_, {});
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
  warnings_.push_back("metering-region lies outside the frame of " + text_of(shown.size()) +
                      ", so the whole frame is metered");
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
  warnings_.push_back("probe-points outside the frame of " + text_of(shown.size()) + ":" + strays);
}

void Adviser::check_white_balance(const Settings& settings, const VideoFormat& input) {
  const WhiteBalance balance = white_balance_of(settings, input);
  const bool lacks_probe = balance == WhiteBalance::kProbe && settings.probes.count == 0;
  if (!std::exchange(lacks_probe_, lacks_probe) && lacks_probe) {
    warnings_.emplace_back("white-balance=probe has no point to read; set probe-points=<<x,y>> on something grey");
  }
  const bool ignores_gains = balance != WhiteBalance::kManual && settings.channel_gains != Vector3{1, 1, 1};
  if (!std::exchange(ignores_gains_, ignores_gains) && ignores_gains) {
    warnings_.emplace_back("channel-gains is ignored for this input; set white-balance=manual to use it");
  }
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
  for (const auto& [part, text] : kTexts) {
    const bool is_ignored = asked.*part && !(done.*part);
    if (!std::exchange(ignored_cleaning_.*part, is_ignored) && is_ignored) {
      warnings_.emplace_back(text);
    }
  }
}

}  // namespace tonemap
