#include "gst/caps/video_caps.h"

#include <cmath>
#include <string>

#include "gst/handles.h"
#include "gst/messages.h"
#include "mapper/image.h"

namespace tonemap::gst {
namespace {

[[noreturn]] void refuse(const std::string& cause) { throw Failure(GST_STREAM_ERROR_FORMAT, cause); }

constexpr double kUnitsPerChromaticity = 50000;
constexpr double kUnitsPerNit = 10000;

// Parses the caps without their colorimetry, which GStreamer would replace if it did not like it.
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
  if (format.is_float()) info.stride[0] = format.row_bytes(0, info.width);
  return info;
}

// In caps, a name such as bt709 stands for its four numbers, so its range holds on RGB too.
StatedColors stated_colors(const GstStructure* fields, const PixelFormat& format) {
  const char* text = gst_structure_get_string(fields, "colorimetry");
  if (text == nullptr || format.family == Family::kBayer) return {};
  ColorTags tags = failing_as(GST_STREAM_ERROR_FORMAT, [&] { return colors_named(text).tags; });
  if (format.family == Family::kYuv && tags.matrix == h273::kRgbMatrix) {
    refuse(std::string(format.name) + " needs a YUV matrix, but its colorimetry is RGB");
  }
  if (format.family == Family::kRgb) tags.matrix = h273::kRgbMatrix;
  return {tags};
}

std::optional<ChromaSiting> stated_siting(const GstStructure* fields) {
  const char* text = gst_structure_get_string(fields, "chroma-site");
  if (text == nullptr) return std::nullopt;
  const GstVideoChromaSite site = gst_video_chroma_site_from_string(text);
  return ChromaSiting{(site & GST_VIDEO_CHROMA_SITE_H_COSITED) != 0, (site & GST_VIDEO_CHROMA_SITE_V_COSITED) != 0};
}

LightLevels stated_light_levels(const GstCaps* caps) {
  LightLevels levels;
  if (GstVideoMasteringDisplayInfo display; gst_video_mastering_display_info_from_caps(&display, caps)) {
    const auto color = [](GstVideoMasteringDisplayInfoCoordinates units) {
      return Chromaticity{units.x / kUnitsPerChromaticity, units.y / kUnitsPerChromaticity};
    };
    const auto& [red, green, blue] = display.display_primaries;
    levels.display = {{color(red), color(green), color(blue), color(display.white_point)},
                      display.min_display_mastering_luminance / kUnitsPerNit,
                      display.max_display_mastering_luminance / kUnitsPerNit};
  }
  if (GstVideoContentLightLevel content; gst_video_content_light_level_from_caps(&content, caps)) {
    levels.content = {content.max_content_light_level, content.max_frame_average_light_level};
  }
  return levels;
}

bool has_feature(const GstCaps* caps, guint index, const char* feature) {
  const GstCapsFeatures* features = gst_caps_get_features(caps, index);
  return features != nullptr && gst_caps_features_contains(features, feature);
}

}  // namespace

Memory memory_of(const GstCaps* caps, guint index) {
  if (has_feature(caps, index, kCudaMemoryFeature)) return Memory::kCuda;
  return has_feature(caps, index, kNvmmMemoryFeature) ? Memory::kNvmm : Memory::kSystem;
}

bool has_overlay_feature(const GstCaps* caps, guint index) {
  return has_feature(caps, index, GST_CAPS_FEATURE_META_GST_VIDEO_OVERLAY_COMPOSITION);
}

ColorTags tags_at(const GstCaps* caps, guint index) try {
  const char* text = gst_structure_get_string(gst_caps_get_structure(caps, index), "colorimetry");
  return colors_named(text != nullptr ? text : "").tags;
} catch (const std::runtime_error&) {
  return {};
}

VideoCaps parse_caps(const GstCaps* caps, const char* role, bool tolerates_bad_tags) {
  const GstStructure* fields = gst_caps_get_structure(caps, 0);
  const char* name = gst_structure_get_string(fields, "format");
  const PixelFormat* format = name != nullptr ? find_pixel_format(name) : nullptr;
  if (format == nullptr || (format->family == Family::kBayer) != gst_structure_has_name(fields, kBayerMediaType)) {
    refuse("The pixel format is not supported; put videoconvert before this: " + to_string(caps));
  }
  VideoCaps video{};
  gst_structure_get_int(fields, "width", &video.size.width);
  gst_structure_get_int(fields, "height", &video.size.height);
  failing_as(GST_STREAM_ERROR_FORMAT, [&] { check_size(video.size, role); });
  if (g_strcmp0(gst_structure_get_string(fields, "interlace-mode"), "alternate") == 0 ||
      g_strcmp0(gst_structure_get_string(fields, "interlace-mode"), "fields") == 0) {
    refuse("Fields stored apart are not supported; interlace-mode must be progressive, interleaved or mixed");
  }
  video.format = {format};
  video.info = untagged_info(caps, *format);
  try {
    video.colors = stated_colors(fields, *format);
  } catch (const Failure&) {
    if (!tolerates_bad_tags) throw;
  }
  video.siting = stated_siting(fields);
  // Some sources write 0/1 for an aspect that they do not know.
  if (gst_structure_has_field(fields, "pixel-aspect-ratio")) {
    video.pixel_aspect = video.info.par_n > 0 ? static_cast<double>(video.info.par_n) / video.info.par_d : 1;
  }
  gboolean was_premultiplied = FALSE;
  gst_structure_get_boolean(fields, kWasPremultipliedField, &was_premultiplied);
  video.was_premultiplied = was_premultiplied != FALSE;
  video.memory = memory_of(caps);
  video.on_device = video.memory != Memory::kSystem;
  video.has_overlays = has_overlay_feature(caps);
  video.light_levels = stated_light_levels(caps);
  return video;
}

void add_light_levels(GstCaps* caps, const LightLevels& levels) {
  const GstStructure* fields = gst_caps_get_structure(caps, 0);
  if (levels.display && !gst_structure_has_field(fields, "mastering-display-info")) {
    const auto units = [](const Chromaticity& color) {
      return GstVideoMasteringDisplayInfoCoordinates{
          static_cast<guint16>(std::lround(color.x * kUnitsPerChromaticity)),
          static_cast<guint16>(std::lround(color.y * kUnitsPerChromaticity))};
    };
    const auto [red, green, blue, white] = levels.display->primaries;
    const GstVideoMasteringDisplayInfo display{
        .display_primaries = {units(red), units(green), units(blue)},
        .white_point = units(white),
        .max_display_mastering_luminance = static_cast<guint32>(std::lround(levels.display->max_nits * kUnitsPerNit)),
        .min_display_mastering_luminance = static_cast<guint32>(std::lround(levels.display->min_nits * kUnitsPerNit))};
    gst_video_mastering_display_info_add_to_caps(&display, caps);
  }
  if (levels.content && !gst_structure_has_field(fields, "content-light-level")) {
    const GstVideoContentLightLevel content{static_cast<guint16>(levels.content->max_nits),
                                            static_cast<guint16>(levels.content->max_average_nits)};
    gst_video_content_light_level_add_to_caps(&content, caps);
  }
}

}  // namespace tonemap::gst
