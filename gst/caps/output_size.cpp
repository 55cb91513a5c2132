#include "gst/caps/output_size.h"

#include <algorithm>
#include <cmath>

namespace tonemap::gst {
namespace {

constexpr const char* kPixelAspect = "pixel-aspect-ratio";

struct NaturalShape {
  NaturalShape(const VideoCaps& input, const Framing& framing)
      : size(framing.crop.size().transposed_if(framing.turn.transposes)),
        pixel(Size{input.info.par_n, input.info.par_d}.transposed_if(framing.turn.transposes && input.info.par_n > 0)) {
  }

  Size size;
  Size pixel;  // the pixel aspect, as a fraction
};

double aspect_of(Size size) {
  return size.width > 0 && size.height > 0 ? static_cast<double>(size.width) / size.height : 1;
}

// The allowed value of a side that is nearest to `wanted`, once that is rounded to a multiple of `block`.
int nearest_side(const GstStructure* fields, const char* side, double wanted, int block) {
  const Structure trial(gst_structure_copy(fields));
  auto pixels = static_cast<int>(std::clamp(std::round(wanted / block), 1.0, double{G_MAXINT / 2})) * block;
  gst_structure_fixate_field_nearest_int(trial.get(), side, pixels);
  gst_structure_fixate_field(trial.get(), side);
  gst_structure_get_int(trial.get(), side, &pixels);
  return pixels;
}

// The allowed pixel aspect that is nearest to `wanted`.
Size nearest_pixel(const GstStructure* fields, Size wanted) {
  const Structure trial(gst_structure_copy(fields));
  if (!gst_structure_has_field(trial.get(), kPixelAspect)) return wanted;
  gst_structure_fixate_field_nearest_fraction(trial.get(), kPixelAspect, wanted.width, wanted.height);
  gst_structure_fixate_field(trial.get(), kPixelAspect);
  gst_structure_get_fraction(trial.get(), kPixelAspect, &wanted.width, &wanted.height);
  return wanted;
}

}  // namespace

Caps of_natural_size(GstCaps* allowed, const VideoCaps& input, const Framing& framing) {
  const NaturalShape natural(input, framing);
  const Caps wish(gst_caps_new_simple("video/x-raw", "width", G_TYPE_INT, natural.size.width, "height", G_TYPE_INT,
                                      natural.size.height, nullptr));
  if (input.pixel_aspect > 0) {
    gst_caps_set_simple(wish.get(), kPixelAspect, GST_TYPE_FRACTION, natural.pixel.width, natural.pixel.height,
                        nullptr);
  }
  gst_caps_set_features_simple(wish.get(), gst_caps_features_new_any());
  return Caps(gst_caps_intersect_full(allowed, wish.get(), GST_CAPS_INTERSECT_FIRST));
}

void fixate_size(GstStructure* fields, const VideoCaps& input, const Framing& framing, const PixelFormat& format) {
  const NaturalShape natural(input, framing);
  const double shape = aspect_of(natural.size) * aspect_of(natural.pixel);
  Size pixel = nearest_pixel(fields, natural.pixel);
  const double aspect = shape / aspect_of(pixel);
  // A side that follows the other is made of whole chroma blocks, as encoders need.
  const int block = 1 << format.chroma_shift_x;
  Size size{0, nearest_side(fields, "height", natural.size.height, 1)};
  size.width = nearest_side(fields, "width", size.height * aspect, block);
  size.height = nearest_side(fields, "height", size.width / aspect, block);
  if (!has_shape(size, aspect)) {
    gst_util_double_to_fraction(shape / aspect_of(size), &pixel.width, &pixel.height);
    pixel = nearest_pixel(fields, pixel);
  }
  gst_structure_set(fields, "width", G_TYPE_INT, size.width, "height", G_TYPE_INT, size.height, kPixelAspect,
                    GST_TYPE_FRACTION, pixel.width, pixel.height, nullptr);
}

}  // namespace tonemap::gst
