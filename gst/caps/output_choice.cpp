#include "gst/caps/output_choice.h"

#include <algorithm>
#include <cstdlib>
#include <string_view>
#include <tuple>
#include <vector>

#include "gst/caps/colorimetry.h"
#include "gst/caps/output_size.h"

namespace tonemap::gst {
namespace {

int chroma_distance(const PixelFormat& candidate, const PixelFormat& ideal) {
  // Grey has no chroma to lose, and every encoder and player takes 4:2:0.
  const int ideal_shift = ideal.family == Family::kGray ? 2 : ideal.chroma_shift_x + ideal.chroma_shift_y;
  return std::abs(candidate.chroma_shift_x + candidate.chroma_shift_y - ideal_shift);
}

// Ranks an SDR output format; lower is better. Few elements accept RGB10A2, and planar RGB is only for those that ask
// for nothing else, so they come last.
auto sdr_cost(const PixelFormat& candidate, const PixelFormat& ideal, const PixelFormat& input) {
  // YUV with alpha ideally becomes RGBA, but without its alpha it is best left as it is.
  const PixelFormat& kin = input.family == Family::kYuv ? input : ideal;
  const bool loses_color = candidate.family == Family::kGray && ideal.family != Family::kGray;
  const bool loses_alpha = ideal.fourth == Fourth::kAlpha && candidate.fourth != Fourth::kAlpha;
  return std::tuple(&candidate != &ideal, candidate.is_planar_rgb(), candidate.storage == Storage::kU32, loses_color,
                    candidate.depth_bits, loses_alpha, candidate.family != kin.family, chroma_distance(candidate, kin));
}

// Ranks an HDR output format; lower is better. `family` is the colour model that the output's matrix tag implies.
auto hdr_cost(const PixelFormat& candidate, const PixelFormat& input, Family family) {
  const bool loses_alpha =
      input.fourth == Fourth::kAlpha && (candidate.fourth != Fourth::kAlpha || candidate.storage == Storage::kU32);
  return std::tuple(candidate.depth_bits < kLeastHdrBits, candidate.family == Family::kGray, candidate.family != family,
                    &candidate != &input, loses_alpha,
                    chroma_distance(candidate, input.family == Family::kYuv ? input : pixel_formats()[0]),
                    candidate.depth_bits);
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

// The structures for which `is_wanted(caps, index)` is true, or all of them if there are none.
Caps those_if_any(const GstCaps* allowed, const auto& is_wanted) {
  Caps matching(gst_caps_new_empty());
  for (guint index = 0; index < gst_caps_get_size(allowed); ++index) {
    if (is_wanted(allowed, index)) {
      gst_caps_append(matching.get(), gst_caps_copy_nth(allowed, index));
    }
  }
  return gst_caps_is_empty(matching.get()) ? Caps(gst_caps_copy(allowed)) : std::move(matching);
}

const PixelFormat& narrow_to_one_format(Caps& caps, const auto& cost) {
  std::vector<const PixelFormat*> candidates;
  for (const PixelFormat& format : pixel_formats()) candidates.push_back(&format);
  std::ranges::stable_sort(candidates, {}, [&](const PixelFormat* format) { return cost(*format); });
  for (const PixelFormat* format : candidates) {
    if (prefer(caps, "format", format->name)) return *format;
  }
  return *candidates.front();
}

// Splits lists of colorimetries, so that each structure has at most one.
Caps by_colorimetry(const GstCaps* allowed) {
  Caps split(gst_caps_new_empty());
  for (guint index = 0; index < gst_caps_get_size(allowed); ++index) {
    const GValue* list = gst_structure_get_value(gst_caps_get_structure(allowed, index), "colorimetry");
    const bool is_list = list != nullptr && GST_VALUE_HOLDS_LIST(list);
    for (guint entry = 0; entry < (is_list ? gst_value_list_get_size(list) : 1); ++entry) {
      GstCaps* one = gst_caps_copy_nth(allowed, index);
      if (is_list) gst_caps_set_value(one, "colorimetry", gst_value_list_get_value(list, entry));
      gst_caps_append(split.get(), one);
    }
  }
  return split;
}

// The colorimetry of a structure, or all-unknown tags if it has none. Invalid text is reported later, if it is chosen.
GstVideoColorimetry tags_at(const GstCaps* caps, guint index) {
  return try_color_tags(gst_structure_get_string(gst_caps_get_structure(caps, index), "colorimetry"))
      .value_or(GstVideoColorimetry{});
}

// Narrows the caps to one HDR format. The input's transfer function is preferred, as it needs the least conversion.
const PixelFormat& narrow_to_hdr(Caps& caps, const VideoCaps& input) {
  caps = those_if_any(
      caps.get(), [&](const GstCaps* all, guint index) { return tags_at(all, index).transfer == input.tags.transfer; });
  const Family family = tags_at(caps.get(), 0).matrix == GST_VIDEO_COLOR_MATRIX_RGB ? Family::kRgb : Family::kYuv;
  const PixelFormat& format = narrow_to_one_format(
      caps, [&](const PixelFormat& candidate) { return hdr_cost(candidate, *input.format.pixels, family); });
  caps = those_if_any(caps.get(), [&](const GstCaps* all, guint index) {
    return (tags_at(all, index).matrix == GST_VIDEO_COLOR_MATRIX_RGB) == (format.family == Family::kRgb);
  });
  return format;
}

// The transfer tag to use when downstream accepts any. Most sinks ignore the tag, so it follows the input and not the
// output format, and all sinks then show the same picture.
GstVideoTransferFunction free_transfer(const VideoCaps& input, Family family) {
  const Colorimetry& colorimetry = input.format.colorimetry;
  // The codes of untagged input pass through unchanged under either tag.
  if (!input.has_transfer) return family == Family::kYuv ? GST_VIDEO_TRANSFER_BT709 : GST_VIDEO_TRANSFER_SRGB;
  if (is_hdr(colorimetry.transfer)) return GST_VIDEO_TRANSFER_BT709;
  if (colorimetry.transfer != Transfer::kGamma) return GST_VIDEO_TRANSFER_SRGB;
  return colorimetry.gamma == kDisplayGamma ? GST_VIDEO_TRANSFER_BT709 : input.tags.transfer;
}

// Prefers the colorimetry that suits the input. `keeps_primaries` is set for video that is converted but not tone
// mapped.
void prefer_colorimetry(Caps& caps, const VideoCaps& input, Family family, bool keeps_primaries) {
  const bool has_primaries = keeps_primaries && input.tags.primaries != GST_VIDEO_COLOR_PRIMARIES_UNKNOWN;
  const GstVideoColorimetry tags{
      family == Family::kYuv ? GST_VIDEO_COLOR_RANGE_16_235 : GST_VIDEO_COLOR_RANGE_0_255,
      family == Family::kRgb ? GST_VIDEO_COLOR_MATRIX_RGB : GST_VIDEO_COLOR_MATRIX_BT709, free_transfer(input, family),
      has_primaries && family == Family::kRgb ? input.tags.primaries : GST_VIDEO_COLOR_PRIMARIES_BT709};
  if (prefer(caps, "colorimetry", Text(gst_video_colorimetry_to_string(&tags)).get())) return;
  prefer(caps, "colorimetry", family == Family::kRgb ? GST_VIDEO_COLORIMETRY_SRGB : GST_VIDEO_COLORIMETRY_BT709);
}

const PixelFormat& narrow_to_sdr(Caps& caps, const VideoCaps& input, const CapsOptions& options) {
  const PixelFormat& pixels = *input.format.pixels;
  const bool colors_gray = options.wants_color && pixels.family == Family::kGray;
  const PixelFormat& ideal = *find_pixel_format(colors_gray ? "RGBx" : pixels.free_output);
  const PixelFormat& format =
      narrow_to_one_format(caps, [&](const PixelFormat& candidate) { return sdr_cost(candidate, ideal, pixels); });
  prefer_colorimetry(caps, input, format.family, options.hdr_only && input.is_sdr());
  return format;
}

// The chroma siting to use when downstream accepts any. The input's siting needs no resampling, but SDR players ignore
// the top-left siting of HDR10.
const char* free_chroma_site(const VideoCaps& input, const GstVideoColorimetry& output) {
  const Colorimetry& colorimetry = input.format.colorimetry;
  // Encoders seldom write the siting, and a decoder then assumes that of its standard: JPEG's, or that of MPEG video.
  const bool is_jpeg = output.range == GST_VIDEO_COLOR_RANGE_0_255 && output.matrix == GST_VIDEO_COLOR_MATRIX_BT601;
  if (input.format.pixels->chroma_shift_x == 0) return is_jpeg ? "jpeg" : "mpeg2";
  if (!colorimetry.cosited_y) return colorimetry.cosited_x ? "mpeg2" : "jpeg";
  if (!input.is_sdr()) return "mpeg2";
  return colorimetry.cosited_x ? "cosited" : "v-cosited";
}

void follow_field_order(GstStructure* fields, const Turn& turn) {
  if (gint height = 0; !gst_structure_get_int(fields, "height", &height) || !turn.swaps_fields(height)) return;
  const char* order = gst_structure_get_string(fields, "field-order");
  if (g_strcmp0(order, "top-field-first") == 0) {
    gst_structure_set(fields, "field-order", G_TYPE_STRING, "bottom-field-first", nullptr);
  } else if (g_strcmp0(order, "bottom-field-first") == 0) {
    gst_structure_set(fields, "field-order", G_TYPE_STRING, "top-field-first", nullptr);
  }
}

}  // namespace

Caps choose_output_caps(const GstCaps* input_caps, const GstCaps* allowed, const CapsOptions& options,
                        const Settings& settings) {
  const VideoCaps input = parse_input_caps(input_caps, options);
  if (options.hdr_only && input.is_sdr() && !options.asks_geometry && gst_caps_can_intersect(input_caps, allowed)) {
    return Caps(gst_caps_copy(input_caps));
  }
  // NVMM output needs DeepStream's library, so other input gets it only if downstream takes nothing else.
  const Caps possible = those_if_any(by_colorimetry(allowed).get(), [&](const GstCaps* caps, guint index) {
    return input.memory == Memory::kNvmm || memory_of(caps, index) != Memory::kNvmm;
  });
  const Caps unscaled = of_natural_size(possible.get(), input, options);
  const bool scales = gst_caps_is_empty(unscaled.get());
  Caps output = those_if_any((scales ? possible : unscaled).get(),
                             [](const GstCaps* caps, guint index) { return !is_hdr(tags_at(caps, index).transfer); });
  const bool is_hdr_output = !gst_caps_is_empty(output.get()) && is_hdr(tags_at(output.get(), 0).transfer);
  for (const Memory memory : {input.memory, input.on_device() ? Memory::kCuda : Memory::kSystem}) {
    output =
        those_if_any(output.get(), [&](const GstCaps* caps, guint index) { return memory_of(caps, index) == memory; });
  }
  // A sink with ANY caps also accepts the overlay feature, so caps without it are preferred. The allocation query
  // decides who draws overlays.
  output =
      those_if_any(output.get(), [](const GstCaps* caps, guint index) { return !has_overlay_feature(caps, index); });
  const PixelFormat& format = is_hdr_output ? narrow_to_hdr(output, input) : narrow_to_sdr(output, input, options);
  if (format.chroma_shift_x > 0) prefer(output, "chroma-site", free_chroma_site(input, tags_at(output.get(), 0)));
  if (gst_caps_is_empty(output.get())) return output;
  output.reset(gst_caps_make_writable(gst_caps_truncate(output.release())));
  if (scales) fixate_size(gst_caps_get_structure(output.get(), 0), input, options, format);
  output.reset(gst_caps_fixate(output.release()));
  follow_field_order(gst_caps_get_structure(output.get(), 0), options.turn);
  if (is_hdr_output) add_light_levels(output.get(), light_levels_of(settings, input), input_caps, input);
  return output;
}

}  // namespace tonemap::gst
