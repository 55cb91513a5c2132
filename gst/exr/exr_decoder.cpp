// The EXR decoder. It derives from GstBaseParse, because GstVideoDecoder cannot output a format that GStreamer does not
// know.
#include "gst/exr/exr_decoder.h"

#include <gst/base/gstbaseparse.h>

#include <mutex>
#include <span>
#include <string>
#include <utility>

#include "gst/caps/video_caps.h"
#include "gst/exr/exr_extent.h"
#include "gst/exr/exr_image.h"
#include "gst/handles.h"
#include "gst/messages.h"

namespace tonemap::gst {
namespace exr_decoder {
namespace {

constexpr const char* kOutputCaps = "video/x-raw,format=RGBA_F32LE,colorimetry=(string)1:1:1:1";  // linear Rec.709
constexpr guint kLayerProperty = 1;

struct StreamState {
  int fps_numerator = 0;
  int fps_denominator = 1;
  int files = 0;  // decoded so far
  // Whether the latest buffer from upstream started a file, and how many had been decoded before it.
  bool buffer_started_file = false;
  int files_before_buffer = 0;
  bool warned_of_color = false;
};

struct Parts {
  StreamState stream;
  std::mutex mutex;
  std::string layer;  // under the mutex
};

struct GstExrFloatDec {
  GstBaseParse parent;
  Parts* parts;
};

struct GstExrFloatDecClass {
  GstBaseParseClass parent;
};

G_DEFINE_TYPE(GstExrFloatDec, decoder, GST_TYPE_BASE_PARSE)

Parts& parts_of(gpointer element) { return *static_cast<GstExrFloatDec*>(element)->parts; }
StreamState& stream_of(gpointer element) { return parts_of(element).stream; }

std::string layer_of(gpointer element) {
  const std::scoped_lock lock(parts_of(element).mutex);
  return parts_of(element).layer;
}

void set_property(GObject* object, guint /*id*/, const GValue* value, GParamSpec* /*spec*/) {
  const std::scoped_lock lock(parts_of(object).mutex);
  parts_of(object).layer = g_value_get_string(value) != nullptr ? g_value_get_string(value) : "";
}

void get_property(GObject* object, guint /*id*/, GValue* value, GParamSpec* /*spec*/) {
  const std::string layer = layer_of(object);
  g_value_set_string(value, layer.empty() ? nullptr : layer.c_str());
}

void finalize(GObject* object) {
  delete &parts_of(object);
  G_OBJECT_CLASS(decoder_parent_class)->finalize(object);
}

// Runs `body`, and says which frame an error is in.
bool for_this_frame(gpointer element, const auto& body) {
  return guarded(GST_ELEMENT(element), [&] {
    try {
      body();
    } catch (const Failure& cause) {
      throw cause.with_prefix("Frame " + std::to_string(stream_of(element).files + 1) + ": ");
    }
  });
}

gboolean start(GstBaseParse* parse) {
  stream_of(parse) = {};
  gst_base_parse_set_min_frame_size(parse, 1);
  gst_base_parse_set_pts_interpolation(parse, TRUE);
  return TRUE;
}

gboolean set_sink_caps(GstBaseParse* parse, GstCaps* caps) {
  StreamState& self = stream_of(parse);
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
                      GST_TYPE_FRACTION, stream_of(parse).fps_numerator, stream_of(parse).fps_denominator,
                      "pixel-aspect-ratio", GST_TYPE_FRACTION, aspect_numerator, aspect_denominator, nullptr);
  if (image.has_alpha) gst_caps_set_simple(caps.get(), kWasPremultipliedField, G_TYPE_BOOLEAN, TRUE, nullptr);
  const Caps current(gst_pad_get_current_caps(parse->srcpad));
  if (!current || !gst_caps_is_equal(current.get(), caps.get())) gst_pad_set_caps(parse->srcpad, caps.get());
}

[[noreturn]] void refuse_truncated(std::size_t bytes) {
  throw Failure(GST_STREAM_ERROR_DECODE,
                "The EXR file is truncated: it ends after " + std::to_string(bytes) + " bytes");
}

// The length of the file at the start of `bytes`, or how many bytes to wait for if it is incomplete. A file must end
// before the next signature, or a truncated one would swallow the start of the next.
std::size_t checked_file_bytes(std::span<const std::uint8_t> bytes, bool has_ended) {
  const auto next_start = [&] { return 1 + find_exr_start(bytes.subspan(1)); };
  std::size_t file_bytes = 0;
  try {
    file_bytes = exr_file_bytes(bytes);
  } catch (const Failure&) {
    if (next_start() + kExrSignatureBytes <= bytes.size() &&
        may_start_exr(bytes.first(std::min<std::size_t>(next_start(), 4)))) {
      refuse_truncated(next_start());
    }
    throw;
  }
  if (file_bytes > bytes.size() && !has_ended) return file_bytes;
  const std::size_t next = next_start();
  if (next >= file_bytes) return file_bytes;
  if (next + kExrSignatureBytes <= bytes.size()) refuse_truncated(next);
  if (file_bytes > bytes.size()) refuse_truncated(bytes.size());
  // The last bytes may be the start of the next signature, so more data is needed to decide.
  return has_ended ? file_bytes : bytes.size() + 1;
}

// Decodes the file at the start of `bytes`. Returns the bytes consumed, or 0 to wait for more.
std::size_t decode_if_complete(GstBaseParse* parse, GstBaseParseFrame* frame, std::span<const std::uint8_t> bytes) {
  const std::size_t file_bytes = checked_file_bytes(bytes, GST_BASE_PARSE_DRAINING(parse));
  gst_base_parse_set_min_frame_size(parse, file_bytes > bytes.size() ? static_cast<guint>(file_bytes) : 1);
  if (file_bytes > bytes.size()) return 0;
  ExrImage image = decode_exr(bytes.first(file_bytes), layer_of(parse));
  ++stream_of(parse).files;
  announce(parse, image);
  if (!image.unknown_color_id.empty() && !std::exchange(stream_of(parse).warned_of_color, true)) {
    post_warning(GST_ELEMENT(parse),
                 Failure(GST_STREAM_ERROR_DECODE,
                         "The EXR file's colorInteropID, " + image.unknown_color_id +
                             ", is no linear colour space that is known here, so its colours may be wrong"));
  }
  frame->out_buffer = image.pixels.release();
  return file_bytes;
}

GstFlowReturn handle_frame(GstBaseParse* parse, GstBaseParseFrame* frame, gint* skip_bytes) {
  GstMapInfo input;
  if (!gst_buffer_map(frame->buffer, &input, GST_MAP_READ)) return GST_FLOW_ERROR;
  std::size_t used_bytes = 0;
  const std::span<const std::uint8_t> bytes(input.data, input.size);
  // Some writers pad a file.
  const bool is_padding =
      stream_of(parse).files > 0 && !may_start_exr(bytes.first(std::min<std::size_t>(bytes.size(), 3)));
  if (is_padding) *skip_bytes = static_cast<gint>(find_exr_start(bytes));
  const bool fine = is_padding || for_this_frame(parse, [&] { used_bytes = decode_if_complete(parse, frame, bytes); });
  gst_buffer_unmap(frame->buffer, &input);
  if (!fine) return GST_FLOW_ERROR;
  if (used_bytes == 0) return GST_FLOW_OK;
  if (!GST_BUFFER_PTS_IS_VALID(frame->buffer)) GST_BUFFER_PTS(frame->buffer) = GST_BUFFER_DTS(frame->buffer);
  gst_buffer_copy_into(frame->out_buffer, frame->buffer, GST_BUFFER_COPY_METADATA, 0, -1);
  return gst_base_parse_finish_frame(parse, frame, static_cast<gint>(used_bytes));
}

// Reports empty files, which renderers leave for unfinished frames, and files of zeros, which crashes leave. In a byte
// stream both would go unnoticed. A buffer is treated as a whole file if the previous one was.
GstPadProbeReturn refuse_blank_file(GstPad* /*pad*/, GstPadProbeInfo* info, gpointer element) {
  GstBuffer* buffer = GST_PAD_PROBE_INFO_BUFFER(info);
  StreamState& stream = stream_of(element);
  std::array<std::uint8_t, kExrSignatureBytes> head{};
  const std::size_t head_bytes = gst_buffer_extract(buffer, 0, head.data(), head.size());
  const bool is_file = stream.buffer_started_file && stream.files == stream.files_before_buffer + 1;
  stream.buffer_started_file = may_start_exr(std::span(head).first(head_bytes));
  stream.files_before_buffer = stream.files;
  // A file that ends inside its signature would pass for padding too.
  const bool is_stub = stream.buffer_started_file && head_bytes < head.size();
  if (head_bytes > 0 && (!is_file || (stream.buffer_started_file && !is_stub))) return GST_PAD_PROBE_OK;
  gst_buffer_unref(buffer);
  for_this_frame(element, [&] {
    if (is_stub && head_bytes > 0) refuse_truncated(head_bytes);
    throw Failure(GST_STREAM_ERROR_DECODE, head_bytes == 0 ? "The EXR file is empty" : "The input is not an EXR file");
  });
  GST_PAD_PROBE_INFO_FLOW_RETURN(info) = GST_FLOW_ERROR;
  return GST_PAD_PROBE_HANDLED;
}

void decoder_class_init(GstExrFloatDecClass* klass) {
  GObjectClass* object = G_OBJECT_CLASS(klass);
  object->set_property = set_property;
  object->get_property = get_property;
  object->finalize = finalize;
  g_object_class_install_property(
      object, kLayerProperty,
      g_param_spec_string(
          "layer", "Layer", "The layer to decode; unset is plain RGB, else Combined, else the first with colour",
          nullptr, static_cast<GParamFlags>(G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING)));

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
  self->parts = new Parts;
  constexpr auto kPushedBuffers = static_cast<GstPadProbeType>(GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_PUSH);
  gst_pad_add_probe(self->parent.sinkpad, kPushedBuffers, refuse_blank_file, self, nullptr);
}

}  // namespace
}  // namespace exr_decoder

GType gst_exr_float_dec_get_type() { return exr_decoder::decoder_get_type(); }

}  // namespace tonemap::gst
