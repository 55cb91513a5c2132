#include "gst/caps/output_choice.h"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <tuple>
#include <vector>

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

// Narrows the caps to one HDR format. The input's transfer function is preferred, as it needs the least conversion.
const PixelFormat& narrow_to_hdr(Caps& caps, const Reading& input) {
  caps = those_if_any(
      caps.get(), [&](const GstCaps* all, guint index) { return tags_at(all, index).transfer == input.tags.transfer; });
  const Family family = tags_at(caps.get(), 0).matrix == h273::kRgbMatrix ? Family::kRgb : Family::kYuv;
  const PixelFormat& format = narrow_to_one_format(
      caps, [&](const PixelFormat& candidate) { return hdr_cost(candidate, *input.format.pixels, family); });
  caps = those_if_any(caps.get(), [&](const GstCaps* all, guint index) {
    return (tags_at(all, index).matrix == h273::kRgbMatrix) == (format.family == Family::kRgb);
  });
  return format;
}

bool prefer_tags(Caps& caps, const ColorTags& tags) {
  // Caps compare colorimetries as text, so the numbers are replaced by their name if they have one.
  GstVideoColorimetry colorimetry{};
  gst_video_colorimetry_from_string(&colorimetry, numbered_text(tags).c_str());
  return prefer(caps, "colorimetry", Text(gst_video_colorimetry_to_string(&colorimetry)).get());
}

const PixelFormat& narrow_to_sdr(Caps& caps, const OutputWish& wish) {
  const PixelFormat& pixels = *wish.reading.format.pixels;
  const bool colors_gray = wish.wants_color && pixels.family == Family::kGray;
  const PixelFormat& ideal = *find_pixel_format(colors_gray ? "RGBx" : pixels.free_output);
  const PixelFormat& format =
      narrow_to_one_format(caps, [&](const PixelFormat& candidate) { return sdr_cost(candidate, ideal, pixels); });
  const std::optional<ColorTags> kept = code_keeping_tags(wish.reading, format);
  if (!(kept && prefer_tags(caps, *kept)) && !prefer_tags(caps, free_tags(wish.reading, {&format}))) {
    prefer(caps, "colorimetry",
           format.family == Family::kRgb ? GST_VIDEO_COLORIMETRY_SRGB : GST_VIDEO_COLORIMETRY_BT709);
  }
  return format;
}

const char* name_of(ChromaSiting siting) {
  if (siting.cosited_y) return siting.cosited_x ? "cosited" : "v-cosited";
  return siting.cosited_x ? "mpeg2" : "jpeg";
}

void follow_field_order(GstStructure* fields, Framing framing) {
  if (!gst_structure_get_int(fields, "height", &framing.placement.height) || !framing.swaps_fields()) return;
  const char* order = gst_structure_get_string(fields, "field-order");
  if (g_strcmp0(order, "top-field-first") == 0) {
    gst_structure_set(fields, "field-order", G_TYPE_STRING, "bottom-field-first", nullptr);
  } else if (g_strcmp0(order, "bottom-field-first") == 0) {
    gst_structure_set(fields, "field-order", G_TYPE_STRING, "top-field-first", nullptr);
  }
}

bool is_hdr_at(const GstCaps* caps, guint index) { return h273::is_hdr(tags_at(caps, index).transfer); }

}  // namespace

Caps choose_output_caps(const GstCaps* input_caps, const VideoCaps& input, const GstCaps* allowed,
                        const OutputWish& wish, const Framing& framing) {
  if (wish.may_pass && gst_caps_can_intersect(input_caps, allowed)) return Caps(gst_caps_copy(input_caps));
  // NVMM output needs DeepStream's library, so other input gets it only if downstream takes nothing else.
  const Caps possible = those_if_any(by_colorimetry(allowed).get(), [&](const GstCaps* caps, guint index) {
    return input.memory == Memory::kNvmm || memory_of(caps, index) != Memory::kNvmm;
  });
  const Caps unscaled = of_natural_size(possible.get(), input, framing);
  const bool scales = gst_caps_is_empty(unscaled.get());
  Caps output = those_if_any((scales ? possible : unscaled).get(), std::not_fn(is_hdr_at));
  const bool is_hdr_output = !gst_caps_is_empty(output.get()) && is_hdr_at(output.get(), 0);
  for (const Memory memory : {input.memory, input.on_device ? Memory::kCuda : Memory::kSystem}) {
    output =
        those_if_any(output.get(), [&](const GstCaps* caps, guint index) { return memory_of(caps, index) == memory; });
  }
  // A sink with ANY caps also accepts the overlay feature, so caps without it are preferred. The allocation query
  // decides who draws overlays.
  output = those_if_any(output.get(), std::not_fn(has_overlay_feature));
  if (gst_caps_is_empty(output.get())) return output;
  const PixelFormat& format = is_hdr_output ? narrow_to_hdr(output, wish.reading) : narrow_to_sdr(output, wish);
  if (format.chroma_shift_x > 0) {
    prefer(output, "chroma-site", name_of(free_siting(wish.reading, tags_at(output.get()))));
  }
  output.reset(gst_caps_make_writable(gst_caps_truncate(output.release())));
  if (scales) fixate_size(gst_caps_get_structure(output.get(), 0), input, framing, format);
  output.reset(gst_caps_fixate(output.release()));
  follow_field_order(gst_caps_get_structure(output.get(), 0), framing);
  return output;
}

}  // namespace tonemap::gst
