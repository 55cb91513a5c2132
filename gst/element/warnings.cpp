#include "gst/element/warnings.h"

#include <algorithm>
#include <span>
#include <string>
#include <utility>

#include "core/format/dolby.h"
#include "core/plan/sensor_plan.h"
#include "gst/messages.h"

namespace tonemap::gst {

void Warnings::check_settings(const Settings& settings, const VideoCaps& input) {
  check_region(settings.metering_region, input.info);
  check_probes(settings.probes, input.info);
  check_white_balance(settings, input.format);
}

void Warnings::note_lost_frame() {
  if (std::exchange(warned_lost_frame_, true)) return;
  post_warning(element_,
               Failure(GST_STREAM_ERROR_DECODE,
                       "The source marked a frame as corrupt and sent only part of it; such frames are dropped"));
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

void Warnings::check_region(const Rect& region, const GstVideoInfo& info) {
  if (std::exchange(checked_region_, region) == region || region.empty() ||
      !region.clipped_to(info.width, info.height).empty()) {
    return;
  }
  post_warning(element_, Failure(GST_RESOURCE_ERROR_SETTINGS,
                                 "metering-region lies outside the frame of " + std::to_string(info.width) + "x" +
                                     std::to_string(info.height) + ", so the whole frame is metered"));
}

void Warnings::check_probes(const ProbePoints& probes, const GstVideoInfo& info) {
  const auto centres = std::span(probes.centres).first(probes.count);
  if (std::ranges::equal(centres, std::span(checked_probes_.centres).first(checked_probes_.count))) return;
  checked_probes_ = probes;
  std::string strays;
  for (const Point& centre : centres) {
    if (Rect{0, 0, info.width, info.height}.contains(centre.x, centre.y)) continue;
    strays += " <" + std::to_string(centre.x) + "," + std::to_string(centre.y) + ">";
  }
  if (strays.empty()) return;
  post_warning(element_,
               Failure(GST_RESOURCE_ERROR_SETTINGS, "probe-points outside the frame of " + std::to_string(info.width) +
                                                        "x" + std::to_string(info.height) + ":" + strays));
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

}  // namespace tonemap::gst
