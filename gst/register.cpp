#include "gst/register.h"

#include "gst/dolby/rpu_element.h"
#include "gst/element/element.h"
#include "gst/exr/exr_decoder.h"
#include "gst/handles.h"
#include "gst/messages.h"

namespace tonemap::gst {
namespace {

// This is too low to be plugged, so a process without a cudatonemap is unchanged. It is not 0, so that it can be told
// from a rank of 0 that the user has set.
constexpr guint kDormantRank = GST_RANK_NONE + 1;
constexpr guint kAheadOfH265parseRank = 300;

}  // namespace

void plug_dolby_parser() {
  const ObjectRef<GstPluginFeature> parser(gst_registry_lookup_feature(gst_registry_get(), "dolbyrpuparse"));
  if (parser && gst_plugin_feature_get_rank(parser.get()) == kDormantRank) {
    gst_plugin_feature_set_rank(parser.get(), kAheadOfH265parseRank);
  }
}

gboolean register_elements(GstPlugin* plugin) {
  GST_DEBUG_CATEGORY_INIT(cudatonemap_debug, "cudatonemap", 0, "Tone mapping");
#if TONEMAP_HAS_DOLBY
  if (!gst_element_register(plugin, "dolbyrpuparse", kDormantRank, gst_dolby_rpu_parse_get_type())) return FALSE;
#endif
#if TONEMAP_HAS_OPENEXR
  // Few elements take float frames, so decodebin must never pick it.
  if (!gst_element_register(plugin, "exrfloatdec", GST_RANK_NONE, gst_exr_float_dec_get_type())) return FALSE;
#endif
  return gst_element_register(plugin, "cudatonemap", GST_RANK_NONE, gst_cuda_tonemap_get_type());
}

}  // namespace tonemap::gst
