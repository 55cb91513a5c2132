#include "gst/caps/negotiation.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace tonemap::gst {
namespace {

// GStreamer's CUDA allocator aborts on a format that it does not know.
constexpr auto kCudaFormats = std::to_array<std::string_view>({
    "P010_10LE", "I420_10LE", "NV12",      "I420",      "P016_LE", "NV21",      "YV12",       "YUY2",
    "UYVY",      "Y42B",      "I422_10LE", "I422_12LE", "Y444",    "Y444_16LE", "RGBA",       "BGRA",
    "ARGB",      "ABGR",      "RGBx",      "BGRx",      "RGB",     "BGR",       "RGB10A2_LE", "BGR10A2_LE",
#if GST_CHECK_VERSION(1, 24, 0)
    "P012_LE",   "I420_12LE", "Y444_10LE", "Y444_12LE",
#endif
});

// The size is left open so that too large a frame gets a message, not a failure to link.
constexpr const char* kAnyGeometry =
    ",width=" GST_VIDEO_SIZE_RANGE ",height=" GST_VIDEO_SIZE_RANGE ",framerate=" GST_VIDEO_FPS_RANGE ";";

std::string bayer_video() {
  std::string formats;
  for (const PixelFormat& format : bayer_formats()) formats += (formats.empty() ? "" : ",") + std::string(format.name);
  return kBayerMediaType + (",format={" + formats + "}") + kAnyGeometry;
}

std::string raw_video(GstPadDirection pad, const std::string& features) {
  const bool on_device = features == kCudaMemoryFeature;
  std::string formats;
  for (const PixelFormat& format : pixel_formats()) {
    if (pad == GST_PAD_SRC && !format.is_writable()) continue;
    if (on_device && std::ranges::find(kCudaFormats, format.name) == kCudaFormats.end()) continue;
    formats += (formats.empty() ? "" : ",") + std::string(format.name);
  }
  return "video/x-raw(" + features + "),format={" + formats + "}" + kAnyGeometry;
}

// Lower is better.
auto format_cost(const PixelFormat& candidate, const PixelFormat& ideal) {
  const bool loses_color = candidate.family == Family::kGray && ideal.family != Family::kGray;
  const bool loses_alpha = ideal.fourth == Fourth::kAlpha && candidate.fourth != Fourth::kAlpha;
  // Grey has no chroma to lose, and every encoder and player takes 4:2:0.
  const int ideal_shift = ideal.family == Family::kGray ? 2 : ideal.chroma_shift_x + ideal.chroma_shift_y;
  const int chroma_distance = std::abs(candidate.chroma_shift_x + candidate.chroma_shift_y - ideal_shift);
  return std::tuple(&candidate != &ideal, loses_color, candidate.depth_bits, loses_alpha,
                    candidate.family != ideal.family, chroma_distance);
}

// Narrows `caps` to those with this value, if there are any.
bool prefer(Caps& caps, const char* field, const char* value) {
  const Caps wish(gst_caps_new_simple("video/x-raw", field, G_TYPE_STRING, value, nullptr));
  gst_caps_set_features_simple(wish.get(), gst_caps_features_new_any());
  Caps narrowed(gst_caps_intersect_full(caps.get(), wish.get(), GST_CAPS_INTERSECT_FIRST));
  if (gst_caps_is_empty(narrowed.get())) return false;
  caps = std::move(narrowed);
  return true;
}

// Those for whose index `is_wanted` holds, if there are any.
Caps those_if_any(const GstCaps* allowed, const auto& is_wanted) {
  Caps matching(gst_caps_new_empty());
  for (guint index = 0; index < gst_caps_get_size(allowed); ++index) {
    if (is_wanted(allowed, index)) {
      gst_caps_append(matching.get(), gst_caps_copy_nth(allowed, index));
    }
  }
  return gst_caps_is_empty(matching.get()) ? Caps(gst_caps_copy(allowed)) : std::move(matching);
}

const PixelFormat& narrow_to_one_format(Caps& caps, std::string_view ideal_name) {
  const PixelFormat& ideal = *find_pixel_format(ideal_name);
  std::vector<const PixelFormat*> candidates;
  for (const PixelFormat& format : pixel_formats()) candidates.push_back(&format);
  std::ranges::stable_sort(candidates, {}, [&](const PixelFormat* format) { return format_cost(*format, ideal); });
  for (const PixelFormat* format : candidates) {
    if (prefer(caps, "format", format->name)) return *format;
  }
  return ideal;
}

// Most sinks ignore the transfer tag. So that they all show the same, it follows the input and not the output's format.
GstVideoTransferFunction free_transfer(const VideoCaps& input, Family family) {
  const Colorimetry& colorimetry = input.format.colorimetry;
  // The codes of untagged input are kept under any tag.
  if (!input.has_transfer) return family == Family::kYuv ? GST_VIDEO_TRANSFER_BT709 : GST_VIDEO_TRANSFER_SRGB;
  if (colorimetry.transfer == Transfer::kPq || colorimetry.transfer == Transfer::kHlg) return GST_VIDEO_TRANSFER_BT709;
  if (colorimetry.transfer != Transfer::kGamma) return GST_VIDEO_TRANSFER_SRGB;
  return colorimetry.gamma == kDisplayGamma ? GST_VIDEO_TRANSFER_BT709 : input.tags.transfer;
}

// `keeps_primaries` is for video that is only to be converted.
void prefer_colorimetry(Caps& caps, const VideoCaps& input, Family family, bool keeps_primaries) {
  const bool has_primaries = keeps_primaries && input.tags.primaries != GST_VIDEO_COLOR_PRIMARIES_UNKNOWN;
  const GstVideoColorimetry tags{
      family == Family::kYuv ? GST_VIDEO_COLOR_RANGE_16_235 : GST_VIDEO_COLOR_RANGE_0_255,
      family == Family::kRgb ? GST_VIDEO_COLOR_MATRIX_RGB : GST_VIDEO_COLOR_MATRIX_BT709, free_transfer(input, family),
      has_primaries && family == Family::kRgb ? input.tags.primaries : GST_VIDEO_COLOR_PRIMARIES_BT709};
  if (prefer(caps, "colorimetry", Text(gst_video_colorimetry_to_string(&tags)).get())) return;
  prefer(caps, "colorimetry", family == Family::kRgb ? GST_VIDEO_COLORIMETRY_SRGB : GST_VIDEO_COLORIMETRY_BT709);
}

// Chroma that stays where it is needs no resampling. But HDR10's top-left siting is one that SDR players ignore.
const char* free_chroma_site(const VideoCaps& input) {
  const Colorimetry& colorimetry = input.format.colorimetry;
  if (!colorimetry.cosited_y) return colorimetry.cosited_x ? "mpeg2" : "jpeg";
  if (!input.is_sdr()) return "mpeg2";
  return colorimetry.cosited_x ? "cosited" : "v-cosited";
}

}  // namespace

Caps template_caps(GstPadDirection pad) {
  // Overlays are drawn by the CPU, so they are not offered with CUDA memory. GStreamer has two spellings of the rest.
  const std::string system = GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY;
  const std::string overlays = GST_CAPS_FEATURE_META_GST_VIDEO_OVERLAY_COMPOSITION;
  const std::string caps = (TONEMAP_HAS_CUDA ? raw_video(pad, kCudaMemoryFeature) : "") + raw_video(pad, system) +
                           raw_video(pad, system + "," + overlays) + raw_video(pad, overlays) +
                           (pad == GST_PAD_SINK ? bayer_video() : "");
  return Caps(gst_caps_from_string(caps.c_str()));
}

Caps without_hdr_metadata(const GstCaps* caps) {
  Caps plain(gst_caps_copy(caps));
  for (guint index = 0; index < gst_caps_get_size(plain.get()); ++index) {
    gst_structure_remove_fields(gst_caps_get_structure(plain.get(), index), "mastering-display-info",
                                "content-light-level", nullptr);
  }
  return plain;
}

Caps opposite_caps(GstPadDirection pad, const GstCaps* caps) {
  const Caps freed = without_hdr_metadata(caps);
  for (guint index = 0; index < gst_caps_get_size(freed.get()); ++index) {
    gst_structure_remove_fields(gst_caps_get_structure(freed.get(), index), "format", "colorimetry", "chroma-site",
                                nullptr);
  }
  // Either pad's media type may be the other's too.
  for (guint index = 0, count = gst_caps_get_size(freed.get()); index < count; ++index) {
    GstStructure* other = gst_structure_copy(gst_caps_get_structure(freed.get(), index));
    gst_structure_set_name(other, gst_structure_has_name(other, kBayerMediaType) ? "video/x-raw" : kBayerMediaType);
    gst_caps_append_structure(freed.get(), other);
  }
  gst_caps_set_features_simple(freed.get(), gst_caps_features_new_any());
  const Caps possible = template_caps(pad == GST_PAD_SINK ? GST_PAD_SRC : GST_PAD_SINK);
  return Caps(gst_caps_intersect_full(possible.get(), freed.get(), GST_CAPS_INTERSECT_FIRST));
}

Caps choose_output_caps(const GstCaps* input_caps, const GstCaps* allowed, const CapsOptions& options) {
  const VideoCaps input = parse_input_caps(input_caps, options);
  if (options.hdr_only && input.is_sdr() && gst_caps_can_intersect(input_caps, allowed)) {
    return Caps(gst_caps_copy(input_caps));
  }
  const PixelFormat& pixels = *input.format.pixels;
  const bool colors_gray = options.wants_color && pixels.family == Family::kGray;
  Caps output = those_if_any(
      allowed, [&](const GstCaps* caps, guint index) { return has_cuda_memory(caps, index) == input.on_device; });
  // A sink that takes any caps takes that feature too. It is the allocation query that tells who draws overlays.
  output =
      those_if_any(output.get(), [](const GstCaps* caps, guint index) { return !has_overlay_feature(caps, index); });
  const PixelFormat& format = narrow_to_one_format(output, colors_gray ? "RGBx" : pixels.free_output);
  prefer_colorimetry(output, input, format.family, options.hdr_only && input.is_sdr());
  if (format.chroma_shift_x > 0) prefer(output, "chroma-site", free_chroma_site(input));
  return Caps(gst_caps_fixate(output.release()));
}

}  // namespace tonemap::gst
