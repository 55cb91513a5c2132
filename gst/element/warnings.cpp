#include "gst/element/warnings.h"

#include <string>
#include <utility>

#include "core/format/dolby.h"
#include "core/framing.h"
#include "gst/messages.h"

namespace tonemap::gst {

void Warnings::check_settings(const Settings& settings, const VideoCaps& input, const Rect& picture) {
  for (const std::string& text : adviser_.check(settings, input.format, input.size(), picture)) {
    post_warning(element_, Failure(GST_RESOURCE_ERROR_SETTINGS, text));
  }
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

}  // namespace tonemap::gst
