#include "gst/dolby/dolby_meta.h"

#include <array>

#include "gst/handles.h"

namespace tonemap::gst {
namespace {

constexpr const char* kColorsQuery = "cudatonemap-bitstream-colors";

struct DolbyMeta {
  GstMeta meta;
  BitstreamColors colors;
};

BitstreamColors& metadata_of(GstMeta* meta) { return reinterpret_cast<DolbyMeta*>(meta)->colors; }

gboolean construct(GstMeta* meta, gpointer /*params*/, GstBuffer* /*buffer*/) {
  std::construct_at(&metadata_of(meta));
  return TRUE;
}

void destroy(GstMeta* meta, GstBuffer* /*buffer*/) { std::destroy_at(&metadata_of(meta)); }

// The metadata is valid for any crop or scale of the frame, so it is always copied.
gboolean transform(GstBuffer* to, GstMeta* meta, GstBuffer* /*from*/, GQuark /*type*/, gpointer /*data*/) {
  attach_colors(to, metadata_of(meta));
  return TRUE;
}

}  // namespace

GType dolby_meta_api() {
  // Parsers and decoders copy only metas that have no tags.
  std::array<const gchar*, 1> tags{};
  static const GType kApi = gst_meta_api_type_register("GstCudaTonemapDolbyMetaAPI", tags.data());
  return kApi;
}

void attach_colors(GstBuffer* buffer, const BitstreamColors& colors) {
  static const GstMetaInfo* const kInfo =
      gst_meta_register(dolby_meta_api(), "GstCudaTonemapDolbyMeta", sizeof(DolbyMeta), construct, destroy, transform);
  GstMeta* meta = gst_buffer_get_meta(buffer, dolby_meta_api());
  metadata_of(meta != nullptr ? meta : gst_buffer_add_meta(buffer, kInfo, nullptr)) = colors;
}

BitstreamColors colors_of(GstBuffer* buffer) {
  GstMeta* meta = gst_buffer_get_meta(buffer, dolby_meta_api());
  return meta != nullptr ? metadata_of(meta) : BitstreamColors{};
}

// The answer travels as the meta of an empty buffer.
BitstreamColors ask_upstream_for_colors(GstPad* sink_pad) {
  const MiniRef<GstQuery> query(gst_query_new_custom(GST_QUERY_CUSTOM, gst_structure_new_empty(kColorsQuery)));
  gst_pad_peer_query(sink_pad, query.get());
  const GValue* answer = gst_structure_get_value(gst_query_get_structure(query.get()), "answer");
  return GST_VALUE_HOLDS_BUFFER(answer) ? colors_of(gst_value_get_buffer(answer)) : BitstreamColors{};
}

bool answer_colors_query(GstQuery* query, const BitstreamColors& colors) {
  const GstStructure* fields = gst_query_get_structure(query);
  if (fields == nullptr || !gst_structure_has_name(fields, kColorsQuery)) return false;
  const Buffer answer(gst_buffer_new());
  attach_colors(answer.get(), colors);
  gst_structure_set(gst_query_writable_structure(query), "answer", GST_TYPE_BUFFER, answer.get(), nullptr);
  return true;
}

}  // namespace tonemap::gst
