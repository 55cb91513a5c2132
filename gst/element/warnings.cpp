#include "gst/element/warnings.h"

#include <algorithm>
#include <span>
#include <string>
#include <utility>

#include "core/format/dolby.h"
#include "core/framing.h"
#include "core/plan/cleaner.h"
#include "core/plan/sensor_plan.h"
#include "gst/messages.h"

namespace tonemap::gst {

void Warnings::check_settings(const Settings& settings, const VideoCaps& input, const Rect& picture) {
  const Rect shown = checked_crop(settings.crop, input.size());
  check_region(settings.metering_region, shown);
  check_probes(settings.probes, shown, picture);
  check_white_balance(settings, input.format);
  check_cleaning(settings, input.format);
}

void Warnings::note_lost_frame() {
  if (std::exchange(warned_lost_frame_, true)) return;
  post_warning(element_,
               Failure(GST_STREAM_ERROR_DECODE,
                       "The source marked a frame as corrupt and sent only part of it; such frames are dropped"));
}

void Warnings::note_bad_crop_meta(const Rect& crop, Size frame) {
  if (std::exchange(warned_crop_meta_, true)) return;
  post_warning(element_, Failure(GST_STREAM_ERROR_FORMAT,
                                 "The crop meta " + text_of(crop) + " is empty or reaches outside the frame of " +
                                     text_of(frame) + "; what lies inside is shown, or else the whole frame"));
}

void Warnings::note_turned_fields() {
  if (std::exchange(warned_turned_fields_, true)) return;
  post_warning(element_,
               Failure(GST_STREAM_ERROR_FORMAT,
                       "A quarter turn makes columns of the fields of interlaced video; deinterlace it first"));
}

void Warnings::forget_places() {
  checked_probes_ = {};
  checked_region_ = {};
}

void Warnings::check_input(const VideoCaps& input, const DolbyMetadata* dolby) {
  const PixelFormat& pixels = *input.format.pixels;
  const bool was_converted = dolby != nullptr && dolby->profile == DolbyProfile::k5 && !input.format.is_dolby;
  const bool is_untagged = !input.has_transfer && pixels.family == Family::kYuv && pixels.depth_bits > 8;
  if (!(was_converted || is_untagged) || std::exchange(warned_of_input_, true)) return;
  const std::string format = pixels.name;
  std::string text = format +
                     " input names no transfer function and is treated as SDR. If it is HDR, set input-colorimetry to "
                     "bt2100-pq or bt2100-hlg";
  // The caps of profile 5 have full range and no other colour tags, which is rare in other video.
  const bool looks_like_profile_5 = input.tags.range == GST_VIDEO_COLOR_RANGE_0_255 &&
                                    input.tags.matrix == GST_VIDEO_COLOR_MATRIX_UNKNOWN &&
                                    input.tags.primaries == GST_VIDEO_COLOR_PRIMARIES_UNKNOWN;
  if (was_converted) {
    text = "Dolby Vision profile 5 has been converted to " + format +
           ", so its colours are wrong; put cudatonemap straight behind the decoder";
  } else if (looks_like_profile_5) {
    text = "The input looks like Dolby Vision profile 5, whose colours are wrong " +
           std::string(kHasDolby ? "without dolbyrpuparse before the decoder" : "in this build") +
           ". Otherwise: " + text;
  } else if (kHasDolby) {
    text += ". If it is Dolby Vision profile 5, put dolbyrpuparse before the decoder";
  }
  post_warning(element_, Failure(GST_STREAM_ERROR_FORMAT, text));
}

// A crop may move in every frame, so a warning is repeated only for another place, or after the place was inside.
void Warnings::check_region(const Rect& region, const Rect& shown) {
  const bool is_new = std::exchange(checked_region_, region) != region;
  const bool was_stray = std::exchange(has_stray_region_, !region.empty() && region.clipped_to(shown).empty());
  if (!has_stray_region_ || (was_stray && !is_new)) return;
  post_warning(element_,
               Failure(GST_RESOURCE_ERROR_SETTINGS, "metering-region lies outside the frame of " +
                                                        text_of(shown.size()) + ", so the whole frame is metered"));
}

void Warnings::check_probes(const ProbePoints& probes, const Rect& shown, const Rect& picture) {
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
  post_warning(element_, Failure(GST_RESOURCE_ERROR_SETTINGS,
                                 "probe-points outside the frame of " + text_of(shown.size()) + ":" + strays));
}

void Warnings::check_white_balance(const Settings& settings, const VideoFormat& input) {
  const WhiteBalance balance = white_balance_of(settings, input);
  const bool lacks_probe = balance == WhiteBalance::kProbe && settings.probes.count == 0;
  if (!std::exchange(lacks_probe_, lacks_probe) && lacks_probe) {
    post_warning(element_,
                 Failure(GST_RESOURCE_ERROR_SETTINGS,
                         "white-balance=probe has no point to read; set probe-points=<<x,y>> on something grey"));
  }
  const bool ignores_gains = balance != WhiteBalance::kManual && settings.channel_gains != Vector3{1, 1, 1};
  if (!std::exchange(ignores_gains_, ignores_gains) && ignores_gains) {
    post_warning(element_, Failure(GST_RESOURCE_ERROR_SETTINGS,
                                   "channel-gains is ignored for this input; set white-balance=manual to use it"));
  }
}

void Warnings::check_cleaning(const Settings& settings, const VideoFormat& input) {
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
      post_warning(element_, Failure(GST_RESOURCE_ERROR_SETTINGS, text));
    }
  }
}

}  // namespace tonemap::gst
