#include "gst/caps/video_caps.h"

#include <string>

#include "core/format/color_tags.h"
#include "gst/caps/colorimetry.h"
#include "gst/handles.h"
#include "gst/messages.h"

namespace tonemap::gst {
namespace {

[[noreturn]] void refuse(const std::string& cause) { throw Failure(GST_STREAM_ERROR_FORMAT, cause); }

void check_size(const GstCaps* caps, const std::string& what) {
  const GstStructure* fields = gst_caps_get_structure(caps, 0);
  int width = 0;
  int height = 0;
  gst_structure_get_int(fields, "width", &width);
  gst_structure_get_int(fields, "height", &height);
  if (width < 1 || height < 1 || width > kMaxSidePixels || height > kMaxSidePixels) {
    refuse("The " + what + " is " + std::to_string(width) + "x" + std::to_string(height) +
           ", but a side must be 1 to " + std::to_string(kMaxSidePixels) + " pixels");
  }
}

// Parses the caps without their colorimetry, so that the result holds GStreamer's default for the format and size.
GstVideoInfo untagged_info(const GstCaps* caps, const PixelFormat& format) {
  const Caps plain(gst_caps_copy(caps));
  gst_structure_remove_field(gst_caps_get_structure(plain.get(), 0), "colorimetry");
  // GStreamer knows GRAY10_LE16 from 1.26, the float formats from 1.30, and has no layouts for Bayer.
  const char* stand_in = word_bytes(format.storage) == 1 ? "GRAY8" : "GRAY16_LE";
  if (format.is_float() || format.color_components() == 1) {
    gst_structure_set_name(gst_caps_get_structure(plain.get(), 0), "video/x-raw");
    gst_caps_set_simple(plain.get(), "format", G_TYPE_STRING, format.is_float() ? "RGBA64_LE" : stand_in, nullptr);
  }
  GstVideoInfo info;
  if (!gst_video_info_from_caps(&info, plain.get())) refuse("These are not valid video caps: " + to_string(caps));
  // Removing the colorimetry also reset the chroma siting, so that is read again.
  if (const char* site = gst_structure_get_string(gst_caps_get_structure(caps, 0), "chroma-site")) {
    info.chroma_site = gst_video_chroma_site_from_string(site);
  }
  if (format.is_float()) info.stride[0] = format.row_bytes(0, info.width);
  return info;
}

VideoCaps parse(const GstCaps* caps, const std::optional<GstVideoColorimetry>& override_tags) {
  const GstStructure* fields = gst_caps_get_structure(caps, 0);
  const char* name = gst_structure_get_string(fields, "format");
  const PixelFormat* format = name != nullptr ? find_pixel_format(name) : nullptr;
  if (format == nullptr || (format->family == Family::kBayer) != gst_structure_has_name(fields, kBayerMediaType)) {
    refuse("The pixel format is not supported; put videoconvert before this: " + to_string(caps));
  }
  check_size(caps, "frame");
  if (g_strcmp0(gst_structure_get_string(fields, "interlace-mode"), "alternate") == 0 ||
      g_strcmp0(gst_structure_get_string(fields, "interlace-mode"), "fields") == 0) {
    refuse("Fields stored apart are not supported; interlace-mode must be progressive, interleaved or mixed");
  }

  const GstVideoInfo info = untagged_info(caps, *format);
  // A mosaic is always linear light, whatever the driver tags it with.
  if (format->family == Family::kBayer) {
    return {.info = info, .format = {format, resolve_colorimetry({}, *format, info.height)}, .has_transfer = true};
  }
  GstVideoColorimetry tags =
      override_tags ? *override_tags : parse_color_tags(gst_structure_get_string(fields, "colorimetry"));
  // A name such as bt2100-pq describes YUV, and sRGB describes RGB. On the other kind of format, its range and matrix
  // are ignored.
  if (override_tags && (tags.matrix == GST_VIDEO_COLOR_MATRIX_RGB) != (format->family == Family::kRgb)) {
    tags.range = GST_VIDEO_COLOR_RANGE_UNKNOWN;
    tags.matrix = GST_VIDEO_COLOR_MATRIX_UNKNOWN;
  }
  if (override_tags && format->family == Family::kGray) tags.range = GST_VIDEO_COLOR_RANGE_UNKNOWN;
  return {.info = info,
          .format = {format, to_colorimetry(tags, info.chroma_site, *format, info.height)},
          .tags = tags,
          .memory = memory_of(caps),
          .has_overlays = has_overlay_feature(caps),
          .has_transfer = tags.transfer != GST_VIDEO_TRANSFER_UNKNOWN || format->is_float()};
}

bool has_feature(const GstCaps* caps, guint index, const char* feature) {
  const GstCapsFeatures* features = gst_caps_get_features(caps, index);
  return features != nullptr && gst_caps_features_contains(features, feature);
}

// Some sources write 0/1 for an aspect that they do not know.
double pixel_aspect_of(const GstVideoInfo& info) {
  return info.par_n > 0 && info.par_d > 0 ? static_cast<double>(info.par_n) / info.par_d : 1;
}

// The caps of profile 5 do not describe its colours, so they are replaced. Those of profile 8.4 describe its HLG base
// layer, and still guide the choice of output.
void read_as_dolby(VideoCaps& input, DolbyProfile profile) {
  const bool has_base_layer = profile == DolbyProfile::k8;
  if (has_base_layer && input.format.colorimetry.transfer != Transfer::kHlg) return;
  GstVideoColorimetry tags = parse_color_tags(GST_VIDEO_COLORIMETRY_BT2100_PQ);
  tags.range = GST_VIDEO_COLOR_RANGE_0_255;
  if (!has_base_layer) input.tags = tags;
  input.format.colorimetry = to_colorimetry(tags, has_base_layer ? input.info.chroma_site : GST_VIDEO_CHROMA_SITE_MPEG2,
                                            *input.format.pixels, input.info.height);
  input.format.is_dolby = input.has_transfer = true;
}

}  // namespace

bool CapsOptions::operator==(const CapsOptions& other) const {
  const bool same_tags = input_tags && other.input_tags
                             ? gst_video_colorimetry_is_equal(&*input_tags, &*other.input_tags)
                             : !input_tags && !other.input_tags;
  return same_tags && hdr_only == other.hdr_only && wants_color == other.wants_color && dolby == other.dolby &&
         crop_size == other.crop_size && turn == other.turn && asks_geometry == other.asks_geometry;
}

bool VideoCaps::is_sdr() const {
  return !is_hdr(format.colorimetry.transfer) && !format.pixels->is_float() && format.pixels->family != Family::kBayer;
}

Memory memory_of(const GstCaps* caps, guint index) {
  if (has_feature(caps, index, kCudaMemoryFeature)) return Memory::kCuda;
  return has_feature(caps, index, kNvmmMemoryFeature) ? Memory::kNvmm : Memory::kSystem;
}

bool has_overlay_feature(const GstCaps* caps, guint index) {
  return has_feature(caps, index, GST_CAPS_FEATURE_META_GST_VIDEO_OVERLAY_COMPOSITION);
}

VideoCaps parse_input_caps(const GstCaps* caps, const CapsOptions& options) {
  VideoCaps input = parse(caps, options.input_tags);
  const PixelFormat& pixels = *input.format.pixels;
  if (options.dolby && pixels.family == Family::kYuv) read_as_dolby(input, *options.dolby);
  input.has_pixel_aspect = gst_structure_has_field(gst_caps_get_structure(caps, 0), "pixel-aspect-ratio");
  gboolean was_premultiplied = FALSE;
  gst_structure_get_boolean(gst_caps_get_structure(caps, 0), kWasPremultipliedField, &was_premultiplied);
  input.format.was_premultiplied = pixels.is_float() && was_premultiplied != FALSE;
  if (GstVideoContentLightLevel content; gst_video_content_light_level_from_caps(&content, caps)) {
    input.max_content_nits = content.max_content_light_level;
  }
  if (!options.input_tags && holds_counts_by_default(pixels, input.format.colorimetry)) {
    input.format.colorimetry = kCountsColorimetry;
    input.has_transfer = true;
  }
  return input;
}

VideoCaps parse_output_caps(const GstCaps* caps) {
  check_size(caps, "output");
  const VideoCaps output = parse(caps, std::nullopt);
  if (is_hdr(output.format.colorimetry.transfer) && output.format.pixels->depth_bits < kLeastHdrBits) {
    refuse("PQ and HLG output need 10 bits or more, but downstream asks for " + to_string(caps));
  }
  if (!output.format.pixels->is_writable()) {
    refuse(std::string(output.format.pixels->name) + " is an input format only");
  }
  return output;
}

StreamConfig stream_config(const VideoCaps& input, const VideoCaps& output, int threads) {
  StreamConfig config{.width = input.info.width,
                      .height = input.info.height,
                      .input = input.format,
                      .output = output.format,
                      .input_on_device = input.on_device(),
                      .output_on_device = output.on_device(),
                      .threads = threads,
                      .scaled_size = output.size(),
                      .input_pixel_aspect = pixel_aspect_of(input.info),
                      .output_pixel_aspect = pixel_aspect_of(output.info)};
  // Caps may give an aspect to pixels that came without one.
  if (!input.has_pixel_aspect && input.size() == output.size()) config.input_pixel_aspect = config.output_pixel_aspect;
  // Untagged input is given the output's transfer function, so that its codes pass through unchanged.
  if (!input.has_transfer && output.format.colorimetry.transfer == Transfer::kSrgb) {
    config.input.colorimetry.transfer = Transfer::kSrgb;
  }
  return config;
}

}  // namespace tonemap::gst
