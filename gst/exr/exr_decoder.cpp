// A parser by descent, since GstVideoDecoder cannot put out a format that GStreamer does not know.
#include "gst/exr/exr_decoder.h"

#include <gst/base/gstbaseparse.h>

#include <span>
#include <string>

#include "gst/exr/exr_extent.h"
#include "gst/exr/exr_image.h"
#include "gst/handles.h"
#include "gst/messages.h"

namespace tonemap::gst {
namespace {

constexpr const char* kOutputCaps = "video/x-raw,format=RGBA_F32LE,colorimetry=(string)1:1:1:1";  // linear Rec.709
constexpr guint kMagicBytes = 4;

struct GstExrFloatDec {
  GstBaseParse parent;
  int fps_numerator;
  int fps_denominator;
};

struct GstExrFloatDecClass {
  GstBaseParseClass parent;
};

G_DEFINE_TYPE(GstExrFloatDec, decoder, GST_TYPE_BASE_PARSE)

GstExrFloatDec& cast(gpointer element) { return *static_cast<GstExrFloatDec*>(element); }

gboolean start(GstBaseParse* parse) {
  cast(parse).fps_numerator = 0;
  cast(parse).fps_denominator = 1;
  gst_base_parse_set_min_frame_size(parse, kMagicBytes);
  gst_base_parse_set_pts_interpolation(parse, TRUE);
  return TRUE;
}

gboolean set_sink_caps(GstBaseParse* parse, GstCaps* caps) {
  GstExrFloatDec& self = cast(parse);
  gst_structure_get_fraction(gst_caps_get_structure(caps, 0), "framerate", &self.fps_numerator, &self.fps_denominator);
  if (self.fps_numerator > 0) gst_base_parse_set_frame_rate(parse, self.fps_numerator, self.fps_denominator, 0, 0);
  return TRUE;
}

void announce(GstBaseParse* parse, const ExrImage& image) {
  int aspect_numerator = 1;
  int aspect_denominator = 1;
  gst_util_double_to_fraction(image.pixel_aspect_ratio, &aspect_numerator, &aspect_denominator);
  const Caps caps(gst_caps_from_string(kOutputCaps));
  gst_caps_set_simple(caps.get(), "width", G_TYPE_INT, image.width, "height", G_TYPE_INT, image.height, "framerate",
                      GST_TYPE_FRACTION, cast(parse).fps_numerator, cast(parse).fps_denominator, "pixel-aspect-ratio",
                      GST_TYPE_FRACTION, aspect_numerator, aspect_denominator, nullptr);
  const Caps current(gst_pad_get_current_caps(parse->srcpad));
  if (!current || !gst_caps_is_equal(current.get(), caps.get())) gst_pad_set_caps(parse->srcpad, caps.get());
}

// The bytes used, or 0 to wait for more.
std::size_t decode_if_complete(GstBaseParse* parse, GstBaseParseFrame* frame, std::span<const std::uint8_t> bytes) {
  const std::size_t file_bytes = exr_file_bytes(bytes);
  if (file_bytes > bytes.size()) {
    if (GST_BASE_PARSE_DRAINING(parse)) {
      throw Failure(GST_STREAM_ERROR_DECODE, "The EXR file is truncated: it has " + std::to_string(bytes.size()) +
                                                 " bytes and needs at least " + std::to_string(file_bytes));
    }
    gst_base_parse_set_min_frame_size(parse, static_cast<guint>(file_bytes));
    return 0;
  }
  gst_base_parse_set_min_frame_size(parse, kMagicBytes);
  ExrImage image = decode_exr(bytes.first(file_bytes));
  announce(parse, image);
  frame->out_buffer = image.pixels.release();
  return file_bytes;
}

GstFlowReturn handle_frame(GstBaseParse* parse, GstBaseParseFrame* frame, gint* /*skip_bytes*/) {
  GstMapInfo input;
  if (!gst_buffer_map(frame->buffer, &input, GST_MAP_READ)) return GST_FLOW_ERROR;
  std::size_t used_bytes = 0;
  const bool fine =
      guarded(GST_ELEMENT(parse), [&] { used_bytes = decode_if_complete(parse, frame, {input.data, input.size}); });
  gst_buffer_unmap(frame->buffer, &input);
  if (!fine) return GST_FLOW_ERROR;
  if (used_bytes == 0) return GST_FLOW_OK;
  if (!GST_BUFFER_PTS_IS_VALID(frame->buffer)) GST_BUFFER_PTS(frame->buffer) = GST_BUFFER_DTS(frame->buffer);
  gst_buffer_copy_into(frame->out_buffer, frame->buffer, GST_BUFFER_COPY_METADATA, 0, -1);
  return gst_base_parse_finish_frame(parse, frame, static_cast<gint>(used_bytes));
}

// Renderers leave empty files in place of unfinished frames. In a stream of bytes they would vanish.
GstPadProbeReturn refuse_empty_file(GstPad* /*pad*/, GstPadProbeInfo* info, gpointer element) {
  GstBuffer* file = GST_PAD_PROBE_INFO_BUFFER(info);
  if (gst_buffer_get_size(file) > 0) return GST_PAD_PROBE_OK;
  gst_buffer_unref(file);
  guarded(GST_ELEMENT(element), [] { throw Failure(GST_STREAM_ERROR_DECODE, "The EXR file is empty"); });
  GST_PAD_PROBE_INFO_FLOW_RETURN(info) = GST_FLOW_ERROR;
  return GST_PAD_PROBE_HANDLED;
}

void decoder_class_init(GstExrFloatDecClass* klass) {
  GstElementClass* element = GST_ELEMENT_CLASS(klass);
  gst_element_class_set_static_metadata(element, "OpenEXR float decoder", "Codec/Decoder/Image",
                                        "Decodes OpenEXR images to linear Rec.709 floats, values above 1.0 included",
                                        "The gst-cuda-tonemap authors");
  static GstStaticPadTemplate sink =
      GST_STATIC_PAD_TEMPLATE("sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS("image/x-exr"));
  static GstStaticPadTemplate source =
      GST_STATIC_PAD_TEMPLATE("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS(kOutputCaps));
  gst_element_class_add_static_pad_template(element, &sink);
  gst_element_class_add_static_pad_template(element, &source);
  klass->parent.start = start;
  klass->parent.set_sink_caps = set_sink_caps;
  klass->parent.handle_frame = handle_frame;
}

void decoder_init(GstExrFloatDec* self) {
  constexpr auto kPushedBuffers = static_cast<GstPadProbeType>(GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_PUSH);
  gst_pad_add_probe(self->parent.sinkpad, kPushedBuffers, refuse_empty_file, self, nullptr);
}

}  // namespace

GType gst_exr_float_dec_get_type() { return decoder_get_type(); }

}  // namespace tonemap::gst
