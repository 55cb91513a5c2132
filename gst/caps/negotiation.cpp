#include "gst/caps/negotiation.h"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "gst/nvmm/nvmm_caps.h"

namespace tonemap::gst {
namespace {

// GStreamer's CUDA allocator aborts on a format that it does not know.
constexpr auto kCudaFormats = std::to_array<std::string_view>({
    "P010_10LE", "I420_10LE", "NV12",      "I420",      "P016_LE",    "NV21",       "YV12", "YUY2", "UYVY",
    "Y42B",      "I422_10LE", "I422_12LE", "Y444",      "Y444_16LE",  "RGBA",       "BGRA", "ARGB", "ABGR",
    "RGBx",      "BGRx",      "RGB",       "BGR",       "RGB10A2_LE", "BGR10A2_LE", "GBR",  "RGBP", "BGRP",
#if GST_CHECK_VERSION(1, 24, 0)
    "P012_LE",   "I420_12LE", "Y444_10LE", "Y444_12LE",
#endif
});

// Those whose NVMM surfaces are laid out as their names say. DeepStream's I420_12LE, for one, has interleaved chroma.
constexpr auto kNvmmFormats = std::to_array<std::string_view>(
    {"P010_10LE", "NV12", "I420", "UYVY", "Y444", "RGBA", "BGRx", "RGB", "BGR", "GRAY8", "GRAY16_LE"});

// The size is unlimited here, so that a frame that is too large gives a clear error and not a failure to link.
constexpr const char* kAnyGeometry =
    ",width=" GST_VIDEO_SIZE_RANGE ",height=" GST_VIDEO_SIZE_RANGE ",framerate=" GST_VIDEO_FPS_RANGE ";";

std::string bayer_video() {
  std::string formats;
  for (const PixelFormat& format : bayer_formats()) formats += (formats.empty() ? "" : ",") + std::string(format.name);
  return kBayerMediaType + (",format={" + formats + "}") + kAnyGeometry;
}

std::string raw_video(GstPadDirection pad, const std::string& features) {
  std::string formats;
  for (const PixelFormat& format : pixel_formats()) {
    if (pad == GST_PAD_SRC && !format.is_writable()) continue;
    if (features == kCudaMemoryFeature && std::ranges::count(kCudaFormats, format.name) == 0) continue;
    if (features == kNvmmMemoryFeature && std::ranges::count(kNvmmFormats, format.name) == 0) continue;
    formats += (formats.empty() ? "" : ",") + std::string(format.name);
  }
  return "video/x-raw(" + features + "),format={" + formats + "}" + kAnyGeometry;
}

// All that the other pad can do without scaling.
Caps with_any_colors(GstPadDirection pad, const GstCaps* caps) {
  const Caps freed = without_hdr_metadata(caps);
  for (guint index = 0; index < gst_caps_get_size(freed.get()); ++index) {
    gst_structure_remove_fields(gst_caps_get_structure(freed.get(), index), "format", "colorimetry", "chroma-site",
                                kWasPremultipliedField, nullptr);
    if (memory_of(freed.get(), index) == Memory::kNvmm) {
      remove_surface_fields(gst_caps_get_structure(freed.get(), index));
    }
  }
  // Bayer can become raw video, so each structure is offered with both media types.
  for (guint index = 0, count = gst_caps_get_size(freed.get()); index < count; ++index) {
    GstStructure* other = gst_structure_copy(gst_caps_get_structure(freed.get(), index));
    gst_structure_set_name(other, gst_structure_has_name(other, kBayerMediaType) ? "video/x-raw" : kBayerMediaType);
    gst_caps_append_structure(freed.get(), other);
  }
  gst_caps_set_features_simple(freed.get(), gst_caps_features_new_any());
  const Caps possible = template_caps(pad == GST_PAD_SINK ? GST_PAD_SRC : GST_PAD_SINK);
  return Caps(gst_caps_intersect_full(possible.get(), freed.get(), GST_CAPS_INTERSECT_FIRST));
}

Caps of_any_size(const GstCaps* caps) {
  Caps freed(gst_caps_copy(caps));
  for (guint index = 0; index < gst_caps_get_size(freed.get()); ++index) {
    gst_structure_remove_fields(gst_caps_get_structure(freed.get(), index), "width", "height", "pixel-aspect-ratio",
                                nullptr);
  }
  return freed;
}

Caps transposed(const GstCaps* caps) {
  Caps turned = of_any_size(caps);
  for (guint index = 0; index < gst_caps_get_size(caps); ++index) {
    const GstStructure* from = gst_caps_get_structure(caps, index);
    GstStructure* to = gst_caps_get_structure(turned.get(), index);
    if (const GValue* width = gst_structure_get_value(from, "width")) gst_structure_set_value(to, "height", width);
    if (const GValue* height = gst_structure_get_value(from, "height")) gst_structure_set_value(to, "width", height);
    gint wide = 0;
    gint high = 0;
    if (gst_structure_get_fraction(from, "pixel-aspect-ratio", &wide, &high) && wide != 0) {
      gst_structure_set(to, "pixel-aspect-ratio", GST_TYPE_FRACTION, high, wide, nullptr);
    }
  }
  return turned;
}

// The part of `caps` that is in `filter`, in the order of the filter, which may be null.
Caps filtered(Caps caps, GstCaps* filter) {
  return filter == nullptr ? std::move(caps)
                           : Caps(gst_caps_intersect_full(filter, caps.get(), GST_CAPS_INTERSECT_FIRST));
}

}  // namespace

Caps template_caps(GstPadDirection pad) {
  // Overlays are drawn by the CPU, so they are not offered with CUDA memory. GStreamer writes the overlay feature both
  // with and without memory:SystemMemory, so both forms are listed.
  const std::string system = GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY;
  const std::string overlays = GST_CAPS_FEATURE_META_GST_VIDEO_OVERLAY_COMPOSITION;
  const std::string caps = (TONEMAP_HAS_CUDA ? raw_video(pad, kCudaMemoryFeature) : "") + raw_video(pad, system) +
                           raw_video(pad, system + "," + overlays) + raw_video(pad, overlays) +
                           (pad == GST_PAD_SINK ? bayer_video() : "") +
                           (TONEMAP_HAS_CUDA ? raw_video(pad, kNvmmMemoryFeature) : "");
  return Caps(gst_caps_from_string(caps.c_str()));
}

Caps without_hdr_metadata(const GstCaps* caps) {
  Caps plain(gst_caps_copy(caps));
  for (guint index = 0; index < gst_caps_get_size(plain.get()); ++index) {
    gst_structure_remove_fields(gst_caps_get_structure(plain.get(), index), "mastering-display-info",
                                "content-light-level", "hdr-format", nullptr);
  }
  return plain;
}

Caps opposite_caps(GstPadDirection pad, const GstCaps* caps, GstCaps* filter) {
  // Each is filtered by itself, or the order of the filter would win. A scaler upstream would then leave its work to
  // us.
  Caps unscaled = filtered(with_any_colors(pad, caps), filter);
  Caps scaled = filtered(with_any_colors(pad, of_any_size(caps).get()), filter);
  return Caps(gst_caps_merge(unscaled.release(), scaled.release()));
}

void offer_size_before_geometry(GstQuery* answered, bool crops, bool transposes) {
  if (!crops && !transposes) return;
  GstCaps* filter = nullptr;
  GstCaps* answer = nullptr;
  gst_query_parse_caps(answered, &filter);
  gst_query_parse_caps_result(answered, &answer);
  const Caps sized = crops ? of_any_size(answer) : transposed(answer);
  Caps first = filtered(template_caps(GST_PAD_SINK), sized.get());
  if (filter != nullptr) first = filtered(Caps(gst_caps_ref(filter)), first.get());
  gst_query_set_caps_result(answered, Caps(gst_caps_merge(first.release(), gst_caps_ref(answer))).get());
}

}  // namespace tonemap::gst
