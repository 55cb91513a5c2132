// The element's GObject type and virtual functions. Each calls into C++ and catches every exception.
#include "gst/element/element.h"

#include <gst/base/gstbasetransform.h>

#include <array>
#include <cstring>
#include <memory>
#include <optional>
#include <utility>

#include "gst/caps/negotiation.h"
#include "gst/element/transformer.h"
#include "gst/messages.h"
#include "gst/nvmm/nvmm_caps.h"
#include "gst/properties/presets.h"
#include "gst/properties/properties.h"
#include "gst/register.h"

namespace tonemap::gst {
namespace {

enum PropertyId : std::uint8_t { kActiveBackend = 1, kStats, kFirstWritable };

struct Parts {
  explicit Parts(GstElement* element) : sharing(make_gpu_sharing(element)) {}

  PropertyStore store;
  std::unique_ptr<GpuSharing> sharing;
  std::unique_ptr<Transformer> transformer;  // exists between start() and stop()
  bool has_failed = false;                   // an error has been posted since the last good frame
};

struct GstCudaTonemap {
  GstBaseTransform parent;
  Parts* parts;
};

struct GstCudaTonemapClass {
  GstBaseTransformClass parent;
};

G_DEFINE_TYPE_WITH_CODE(GstCudaTonemap, element, GST_TYPE_BASE_TRANSFORM,
                        G_IMPLEMENT_INTERFACE(GST_TYPE_PRESET, preset_init)
                            G_IMPLEMENT_INTERFACE(GST_TYPE_VIDEO_DIRECTION, nullptr))

Parts& parts_of(gpointer element) { return *static_cast<GstCudaTonemap*>(element)->parts; }
GstBaseTransformClass& base_class() { return *GST_BASE_TRANSFORM_CLASS(element_parent_class); }

// Runs `body` on the streaming thread and posts any exception as an error. GStreamer retries a failed negotiation, so
// the error is posted only once.
bool with_transformer(GstBaseTransform* base, const auto& body) {
  Parts& parts = parts_of(base);
  try {
    if (parts.transformer) body(*parts.transformer);
    return parts.transformer != nullptr;
  } catch (const std::exception& cause) {
    if (!std::exchange(parts.has_failed, true)) post_error(GST_ELEMENT(base), cause);
    return false;
  }
}

void set_property(GObject* object, guint id, const GValue* value, GParamSpec* /*spec*/) {
  try {
    const Property& property = properties()[id - kFirstWritable];
    parts_of(object).store.change(property.name, [&](Options& options) { write_property(property, value, options); });
  } catch (const std::exception& cause) {
    post_warning(GST_ELEMENT(object), cause);  // the stream goes on, so it is no error
  }
}

void get_property(GObject* object, guint id, GValue* value, GParamSpec* /*spec*/) {
  const PropertyStore& store = parts_of(object).store;
  if (id == kActiveBackend) {
    g_value_set_enum(value, static_cast<gint>(store.facts().active_backend));
  } else if (id == kStats) {
    const std::optional<Report> report = store.latest_report();
    g_value_take_boxed(value, report ? stats_structure(*report).release() : nullptr);
  } else {
    read_property(properties()[id - kFirstWritable], store.options(), value);
  }
}

void finalize(GObject* object) {
  delete &parts_of(object);
  G_OBJECT_CLASS(element_parent_class)->finalize(object);
}

void set_context(GstElement* element, GstContext* context) {
  parts_of(element).sharing->set_context(context);
  GST_ELEMENT_CLASS(element_parent_class)->set_context(element, context);
}

gboolean stop(GstBaseTransform* base) {
  Parts& parts = parts_of(base);
  parts.transformer.reset();
  parts.sharing->close();
  parts.store.stop();
  parts.has_failed = false;
  gst_base_transform_set_passthrough(base, FALSE);
  return TRUE;
}

gboolean start(GstBaseTransform* base) {
  Parts& parts = parts_of(base);
  if (guarded(GST_ELEMENT(base),
              [&] { parts.transformer = std::make_unique<Transformer>(base, parts.store, *parts.sharing); })) {
    g_object_notify(G_OBJECT(base), "active-backend");
    return TRUE;
  }
  stop(base);
  return FALSE;
}

GstCaps* transform_caps(GstBaseTransform* base, GstPadDirection pad, GstCaps* caps, GstCaps* filter) {
  Caps result;
  if (!guarded(GST_ELEMENT(base), [&] { result = opposite_caps(pad, caps, filter); })) return gst_caps_new_empty();
  return result.release();
}

GstCaps* fixate_caps(GstBaseTransform* base, GstPadDirection pad, GstCaps* caps, GstCaps* other_caps) {
  if (pad == GST_PAD_SRC) return gst_caps_fixate(other_caps);
  const Caps allowed(other_caps);
  Caps chosen;
  with_transformer(base, [&](Transformer& transformer) { chosen = transformer.choose_output(caps, allowed.get()); });
  return chosen ? chosen.release() : gst_caps_new_empty();
}

// Posts the reason for refusing caps, because upstream's own error would only say "not negotiated".
gboolean accept_caps(GstBaseTransform* base, GstPadDirection pad, GstCaps* caps) {
  if (base_class().accept_caps(base, pad, caps)) return TRUE;
  if (pad == GST_PAD_SINK && gst_caps_is_fixed(caps)) {
    try {
      parse_caps(caps, "frame");
    } catch (const std::exception& cause) {
      post_warning(GST_ELEMENT(base), cause);
    }
  }
  return FALSE;
}

gboolean set_caps(GstBaseTransform* base, GstCaps* input, GstCaps* output) {
  return with_transformer(base, [&](Transformer& transformer) { transformer.configure(input, output); });
}

gboolean propose_allocation(GstBaseTransform* base, GstQuery* decided, GstQuery* query) {
  const bool passes_through = decided == nullptr;
  if (passes_through) {
    const gboolean answered = base_class().propose_allocation(base, decided, query);
    with_transformer(base, [&](Transformer& transformer) { transformer.note_downstream(query); });
    return answered;
  }
  return with_transformer(base, [&](Transformer& transformer) { transformer.propose_allocation(query); });
}

gboolean decide_allocation(GstBaseTransform* base, GstQuery* query) {
  return with_transformer(base, [&](Transformer& transformer) { transformer.decide_allocation(query); });
}

gboolean query(GstBaseTransform* base, GstPadDirection pad, GstQuery* query) {
  if (GST_QUERY_TYPE(query) == GST_QUERY_CONTEXT && parts_of(base).sharing->answer_context_query(query)) return TRUE;
  if (GST_QUERY_TYPE(query) == GST_QUERY_DRAIN) {
    with_transformer(base, [](Transformer& transformer) { transformer.drain(); });
  }
  if (!base_class().query(base, pad, query)) return FALSE;
  if (GST_QUERY_TYPE(query) == GST_QUERY_CAPS && pad == GST_PAD_SINK) {
    const Options options = parts_of(base).store.options();
    const Direction direction = direction_of({.orientation = parts_of(base).store.facts().orientation}, options);
    offer_size_before_geometry(query, !options.crop.empty(), turn_of(direction).transposes);
    offer_nvmm_only_if_needed(query);
  }
  return TRUE;
}

// Takes a segment event, and returns it or the one that replaces it.
GstEvent* with_parsed_segment(GstBaseTransform* base, GstEvent* event) {
  const GstSegment* segment = nullptr;
  gst_event_parse_segment(event, &segment);
  std::optional<GstSegment> parsed;
  with_transformer(base, [&](Transformer& transformer) { parsed = transformer.start_segment(*segment); });
  if (!parsed) return event;
  const MiniRef<GstEvent> replaced(event);
  GstEvent* timed = gst_event_new_segment(&*parsed);
  gst_event_set_seqnum(timed, gst_event_get_seqnum(event));
  return timed;
}

gboolean sink_event(GstBaseTransform* base, GstEvent* event) {
  const GstEventType type = GST_EVENT_TYPE(event);
  if (type == GST_EVENT_CAPS || type == GST_EVENT_STREAM_START) {
    with_transformer(base, [&](Transformer& transformer) { transformer.start_over(type == GST_EVENT_STREAM_START); });
  }
  if (type == GST_EVENT_TAG && parts_of(base).transformer) {
    event = parts_of(base).transformer->follow_tags(Event(event)).release();
  }
  if (type == GST_EVENT_CAPS && parts_of(base).transformer) {
    GstCaps* caps = nullptr;
    gst_event_parse_caps(event, &caps);
    // Caps that differ only in HDR metadata are dropped here, because the base class would replace the output pool.
    if (parts_of(base).transformer->can_ignore(caps)) {
      gst_event_unref(event);
      return TRUE;
    }
  }
  if (type == GST_EVENT_SEGMENT) event = with_parsed_segment(base, event);
  if (type == GST_EVENT_EOS || type == GST_EVENT_SEGMENT_DONE || type == GST_EVENT_FLUSH_STOP) {
    with_transformer(base, [&](Transformer& transformer) {
      if (type == GST_EVENT_FLUSH_STOP) transformer.forget_scene();
      transformer.drain();
      if (type == GST_EVENT_EOS && transformer.parser() != nullptr) transformer.parser()->finish();
    });
  }
  return base_class().sink_event(base, event);
}

// Takes a pointer's place from the output's picture to the input's.
gboolean src_event(GstBaseTransform* base, GstEvent* event) {
  Position pointer;
  if (GST_EVENT_TYPE(event) == GST_EVENT_NAVIGATION &&
      gst_navigation_event_get_coordinates(event, &pointer.x, &pointer.y)) {
    if (const std::optional<Framing> framing = parts_of(base).store.facts().framing) {
      pointer = framing->to_source(pointer);
      if (std::isnan(pointer.x)) pointer = {-1, -1};  // like a place on a bar, it is outside the picture
      event = gst_event_make_writable(event);
      gst_navigation_event_set_coordinates(event, pointer.x, pointer.y);
    }
  }
  return base_class().src_event(base, event);
}

// Updates controlled properties for a buffer. appsrc and filesrc use byte segments by default, and then the timestamp
// is used as it is.
void follow_controllers(GstBaseTransform* base, const GstBuffer* buffer) {
  GstClockTime time = GST_BUFFER_PTS(buffer);
  if (base->segment.format == GST_FORMAT_TIME) time = gst_segment_to_stream_time(&base->segment, GST_FORMAT_TIME, time);
  if (GST_CLOCK_TIME_IS_VALID(time)) gst_object_sync_values(GST_OBJECT(base), time);
}

GstFlowReturn submit_frame(GstBaseTransform* base, gboolean is_discont, Buffer frame) {
  const std::unique_ptr<Transformer>& running = parts_of(base).transformer;
  if (running && running->drops_as_lost(frame.get())) return GST_BASE_TRANSFORM_FLOW_DROPPED;
  follow_controllers(base, frame.get());
  if (!with_transformer(base, [&](Transformer& transformer) { transformer.prepare_for(frame.get()); })) {
    return GST_FLOW_ERROR;
  }
  const GstFlowReturn flow = base_class().submit_input_buffer(base, is_discont, frame.release());
  if (flow < GST_FLOW_OK) return flow;
  const bool fine = with_transformer(base, [&](Transformer& transformer) {
    transformer.finish_reconfiguring();
    if (base->queued_buf == nullptr || !gst_base_transform_is_passthrough(base)) return;
    base->queued_buf = transformer.pass(Buffer(std::exchange(base->queued_buf, nullptr))).release();
  });
  return fine ? flow : GST_FLOW_ERROR;
}

BayerParser* parser_of(GstBaseTransform* base) {
  const std::unique_ptr<Transformer>& transformer = parts_of(base).transformer;
  return transformer ? transformer->parser() : nullptr;
}

GstFlowReturn submit_input_buffer(GstBaseTransform* base, gboolean is_discont, GstBuffer* buffer) {
  Buffer input(buffer);
  BayerParser* parser = parser_of(base);
  if (parser == nullptr) return submit_frame(base, is_discont, std::move(input));
  return with_transformer(base, [&](Transformer&) { parser->push(std::move(input)); }) ? GST_FLOW_OK : GST_FLOW_ERROR;
}

// The base class calls this until it gives no buffer, so one piece of a byte stream may yield several frames.
GstFlowReturn generate_output(GstBaseTransform* base, GstBuffer** output) {
  while (base->queued_buf == nullptr && parser_of(base) != nullptr) {
    Buffer frame = parser_of(base)->next_frame();
    if (!frame) break;
    const GstFlowReturn flow = submit_frame(base, FALSE, std::move(frame));
    if (flow < GST_FLOW_OK) return flow;
  }
  return base_class().generate_output(base, output);
}

// Whether this is an empty buffer with the GAP flag, which a source sends in place of a lost frame.
bool is_empty_gap(GstBuffer* buffer) {
  return GST_BUFFER_FLAG_IS_SET(buffer, GST_BUFFER_FLAG_GAP) && gst_buffer_get_size(buffer) == 0;
}

GstFlowReturn prepare_output_buffer(GstBaseTransform* base, GstBuffer* input, GstBuffer** output) {
  if (is_empty_gap(input)) {
    *output = gst_buffer_copy_region(
        input, static_cast<GstBufferCopyFlags>(GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS), 0, 0);
    return GST_FLOW_OK;
  }
  // The base class posts no error when a pool runs out of memory, so it is posted here.
  const GstFlowReturn flow = base_class().prepare_output_buffer(base, input, output);
  if (flow == GST_FLOW_ERROR) {
    with_transformer(base, [](Transformer&) {
      throw Failure(GST_RESOURCE_ERROR_NO_SPACE_LEFT, "Out of device or host memory for an output frame");
    });
  }
  return flow;
}

GstFlowReturn transform(GstBaseTransform* base, GstBuffer* input, GstBuffer* output) {
  if (is_empty_gap(input)) return GST_FLOW_OK;
  if (!with_transformer(base, [&](Transformer& transformer) { transformer.transform(input, output); })) {
    return GST_FLOW_ERROR;
  }
  parts_of(base).has_failed = false;
  return GST_FLOW_OK;
}

// A meta is copied unless it describes colour, memory or a crop. move_placed_metas() then adjusts those that hold
// coordinates.
gboolean transform_meta(GstBaseTransform* /*base*/, GstBuffer* /*output*/, GstMeta* meta, GstBuffer* /*input*/) {
  if (std::strstr(g_type_name(meta->info->api), "HDR") != nullptr || meta->info->api == dolby_meta_api() ||
      meta->info->api == GST_VIDEO_CROP_META_API_TYPE) {
    return FALSE;
  }
  // The last two are the tags of DeepStream's metas.
  constexpr auto kHarmless =
      std::to_array<const char*>({GST_META_TAG_VIDEO_STR, GST_META_TAG_VIDEO_SIZE_STR,
                                  GST_META_TAG_VIDEO_ORIENTATION_STR, "nvdsmeta", "nvdssei", nullptr});
  for (const gchar* const* tag = gst_meta_api_type_get_tags(meta->info->api); tag != nullptr && *tag != nullptr;
       ++tag) {
    if (!g_strv_contains(kHarmless.data(), *tag)) return FALSE;
  }
  return TRUE;
}

void install_properties(GObjectClass* object) {
  constexpr auto kReadOnly = static_cast<GParamFlags>(G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  g_object_class_install_property(
      object, kActiveBackend,
      g_param_spec_enum("active-backend", "Active backend", "The backend in use; auto until the element has started",
                        backend_type(), static_cast<gint>(Backend::kAuto), kReadOnly));
  g_object_class_install_property(
      object, kStats,
      g_param_spec_boxed("stats", "Statistics",
                         "The structure of the latest cudatonemap-stats message; needs post-messages",
                         GST_TYPE_STRUCTURE, kReadOnly));
  for (guint id = kFirstWritable; GParamSpec* spec : param_specs()) g_object_class_install_property(object, id++, spec);
}

void element_class_init(GstCudaTonemapClass* klass) {
  GObjectClass* object = G_OBJECT_CLASS(klass);
  object->set_property = set_property;
  object->get_property = get_property;
  object->finalize = finalize;
  install_properties(object);

  GstElementClass* element = GST_ELEMENT_CLASS(klass);
  element->set_context = set_context;
  gst_element_class_set_static_metadata(
      element, "Tone mapper", "Filter/Effect/Converter/Video",
      "Maps and scales HDR, camera and sensor video to SDR or HDR, on CUDA or the CPU", "The gst-cuda-tonemap authors");
  for (const GstPadDirection pad : {GST_PAD_SINK, GST_PAD_SRC}) {
    const Caps caps = template_caps(pad);
    GST_MINI_OBJECT_FLAG_SET(caps.get(), GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
    gst_element_class_add_pad_template(
        element, gst_pad_template_new(pad == GST_PAD_SINK ? "sink" : "src", pad, GST_PAD_ALWAYS, caps.get()));
  }

  GstBaseTransformClass& base = klass->parent;
  base.start = start;
  base.stop = stop;
  base.transform_caps = transform_caps;
  base.fixate_caps = fixate_caps;
  base.accept_caps = accept_caps;
  base.set_caps = set_caps;
  base.propose_allocation = propose_allocation;
  base.decide_allocation = decide_allocation;
  base.query = query;
  base.sink_event = sink_event;
  base.src_event = src_event;
  base.submit_input_buffer = submit_input_buffer;
  base.generate_output = generate_output;
  base.prepare_output_buffer = prepare_output_buffer;
  base.transform = transform;
  base.transform_meta = transform_meta;
}

void element_init(GstCudaTonemap* self) {
  self->parts = new Parts(GST_ELEMENT(self));
  gst_base_transform_set_qos_enabled(&self->parent, TRUE);
  plug_dolby_parser();
}

}  // namespace

PropertyStore& store_of(GstPreset* element) { return parts_of(element).store; }

GType gst_cuda_tonemap_get_type() { return element_get_type(); }

}  // namespace tonemap::gst
