#include "gst/dolby/dolby_meta.h"

#include <array>
#include <utility>

namespace tonemap::gst {
namespace {

struct DolbyMeta {
  GstMeta meta;
  SharedDolby metadata;
};

SharedDolby& metadata_of(GstMeta* meta) { return reinterpret_cast<DolbyMeta*>(meta)->metadata; }

gboolean construct(GstMeta* meta, gpointer /*params*/, GstBuffer* /*buffer*/) {
  std::construct_at(&metadata_of(meta));
  return TRUE;
}

void destroy(GstMeta* meta, GstBuffer* /*buffer*/) { std::destroy_at(&metadata_of(meta)); }

// The metadata is valid for any crop or scale of the frame, so it is always copied.
gboolean transform(GstBuffer* to, GstMeta* meta, GstBuffer* /*from*/, GQuark /*type*/, gpointer /*data*/) {
  attach_dolby(to, metadata_of(meta));
  return TRUE;
}

}  // namespace

GType dolby_meta_api() {
  // Parsers and decoders copy only metas that have no tags.
  std::array<const gchar*, 1> tags{};
  static const GType kApi = gst_meta_api_type_register("GstCudaTonemapDolbyMetaAPI", tags.data());
  return kApi;
}

void attach_dolby(GstBuffer* buffer, SharedDolby metadata) {
  static const GstMetaInfo* const kInfo =
      gst_meta_register(dolby_meta_api(), "GstCudaTonemapDolbyMeta", sizeof(DolbyMeta), construct, destroy, transform);
  GstMeta* meta = gst_buffer_get_meta(buffer, dolby_meta_api());
  metadata_of(meta != nullptr ? meta : gst_buffer_add_meta(buffer, kInfo, nullptr)) = std::move(metadata);
}

SharedDolby dolby_of(GstBuffer* buffer) {
  GstMeta* meta = gst_buffer_get_meta(buffer, dolby_meta_api());
  return meta != nullptr ? metadata_of(meta) : nullptr;
}

}  // namespace tonemap::gst
