// Passes HEVC through, and gives each frame of Dolby Vision profile 5 or 8.4 its metadata. It also passes on the
// alternative transfer characteristics SEI, which stock parsers leave out of their caps.
#include "gst/dolby/rpu_element.h"

#include <gst/base/gstbasetransform.h>

#include <mutex>
#include <string>

#include "gst/caps/video_caps.h"
#include "gst/dolby/dolby_meta.h"
#include "gst/handles.h"
#include "gst/memory/mapped_buffer.h"
#include "gst/messages.h"

namespace tonemap::gst {
namespace rpu_element {
namespace {

struct Parts {
  int length_bytes = 0;
  bool has_pq_base_layer = false;
  DolbyTrack track;
  int preferred_transfer = h273::kUnspecified;  // only key frames carry it
  std::mutex mutex;
  BitstreamColors latest;  // under the mutex, as another thread may ask for it
};

struct GstDolbyRpuParse {
  GstBaseTransform parent;
  Parts* parts;
};

struct GstDolbyRpuParseClass {
  GstBaseTransformClass parent;
};

G_DEFINE_TYPE(GstDolbyRpuParse, rpu_parse, GST_TYPE_BASE_TRANSFORM)

Parts& parts_of(gpointer element) { return *static_cast<GstDolbyRpuParse*>(element)->parts; }

// The size of each NAL unit's length prefix, or 0 if the stream uses start codes.
int length_bytes_of(const GstStructure* fields) {
  constexpr gsize kLengthSizeOffset = 21;  // in ISO/IEC 14496-15's HEVCDecoderConfigurationRecord
  const char* format = gst_structure_get_string(fields, "stream-format");
  const GValue* record = gst_structure_get_value(fields, "codec_data");
  if (format != nullptr ? g_str_equal(format, "byte-stream") : record == nullptr) return 0;
  std::uint8_t size_minus_one = 3;
  if (GST_VALUE_HOLDS_BUFFER(record)) {
    gst_buffer_extract(gst_value_get_buffer(record), kLengthSizeOffset, &size_minus_one, 1);
  }
  return 1 + (size_minus_one & 3);
}

void follow_frame(GstElement* element, ByteSpan frame) {
  Parts& parts = parts_of(element);
  if (frame.empty()) return;
  const ColorUnits units = find_color_units(frame, parts.length_bytes);
  parts.preferred_transfer = units.preferred_transfer.value_or(parts.preferred_transfer);
  if (const std::optional<std::string> fault = parts.track.follow(units.rpu, parts.has_pq_base_layer)) {
    post_warning(element, Failure(GST_STREAM_ERROR_DECODE, *fault));
  }
}

GstFlowReturn transform_ip(GstBaseTransform* base, GstBuffer* buffer) {
  const bool fine = guarded(GST_ELEMENT(base), [&] { follow_frame(GST_ELEMENT(base), MappedBuffer(buffer).bytes()); });
  Parts& parts = parts_of(base);
  const std::scoped_lock lock(parts.mutex);
  parts.latest = {parts.track.latest(), parts.preferred_transfer};
  if (parts.latest.says_anything()) attach_colors(buffer, parts.latest);
  return fine ? GST_FLOW_OK : GST_FLOW_ERROR;
}

gboolean query(GstBaseTransform* base, GstPadDirection pad, GstQuery* query) {
  if (GST_QUERY_TYPE(query) == GST_QUERY_CUSTOM) {
    const std::scoped_lock lock(parts_of(base).mutex);
    if (answer_colors_query(query, parts_of(base).latest)) return TRUE;
  }
  return GST_BASE_TRANSFORM_CLASS(rpu_parse_parent_class)->query(base, pad, query);
}

gboolean set_caps(GstBaseTransform* base, GstCaps* input, GstCaps* /*output*/) {
  Parts& parts = parts_of(base);
  parts.length_bytes = length_bytes_of(gst_caps_get_structure(input, 0));
  parts.has_pq_base_layer = tags_at(input).transfer == h273::kPq;
  return TRUE;
}

gboolean sink_event(GstBaseTransform* base, GstEvent* event) {
  Parts& parts = parts_of(base);
  if (GST_EVENT_TYPE(event) == GST_EVENT_STREAM_START) parts.track = {};
  // New caps drop what is held, because an adaptive stream may switch to a variant of another kind.
  if (GST_EVENT_TYPE(event) == GST_EVENT_STREAM_START || GST_EVENT_TYPE(event) == GST_EVENT_CAPS) {
    parts.track.stop_holding();
    parts.preferred_transfer = h273::kUnspecified;
  }
  return GST_BASE_TRANSFORM_CLASS(rpu_parse_parent_class)->sink_event(base, event);
}

void finalize(GObject* object) {
  delete &parts_of(object);
  G_OBJECT_CLASS(rpu_parse_parent_class)->finalize(object);
}

void rpu_parse_class_init(GstDolbyRpuParseClass* klass) {
  G_OBJECT_CLASS(klass)->finalize = finalize;
  GstElementClass* element = GST_ELEMENT_CLASS(klass);
  // decodebin plugs parsers by rank, so raising this one's rank is enough. Requiring parsed=true in the caps would
  // break decodebin3.
  gst_element_class_set_static_metadata(
      element, "Dolby Vision RPU parser", "Codec/Parser/Video",
      "Attaches the metadata of Dolby Vision profiles 5 and 8.4 to each frame, for cudatonemap",
      "The gst-cuda-tonemap authors");
  static GstStaticPadTemplate sink =
      GST_STATIC_PAD_TEMPLATE("sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS("video/x-h265,alignment=au"));
  static GstStaticPadTemplate source =
      GST_STATIC_PAD_TEMPLATE("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS("video/x-h265,alignment=au"));
  gst_element_class_add_static_pad_template(element, &sink);
  gst_element_class_add_static_pad_template(element, &source);
  klass->parent.query = query;
  klass->parent.set_caps = set_caps;
  klass->parent.sink_event = sink_event;
  klass->parent.transform_ip = transform_ip;
}

void rpu_parse_init(GstDolbyRpuParse* self) { self->parts = new Parts; }

}  // namespace
}  // namespace rpu_element

GType gst_dolby_rpu_parse_get_type() { return rpu_element::rpu_parse_get_type(); }

}  // namespace tonemap::gst
