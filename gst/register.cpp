#include "gst/register.h"

#include "gst/dolby/rpu_element.h"
#include "gst/element/element.h"
#include "gst/exr/exr_decoder.h"
#include "gst/messages.h"

namespace tonemap::gst {

gboolean register_elements(GstPlugin* plugin) {
  GST_DEBUG_CATEGORY_INIT(cudatonemap_debug, "cudatonemap", 0, "Tone mapping");
#if TONEMAP_HAS_DOLBY
  // The rank is none, so that installing the plugin does not change what decodebin plugs.
  if (!gst_element_register(plugin, "dolbyrpuparse", GST_RANK_NONE, gst_dolby_rpu_parse_get_type())) return FALSE;
#endif
#if TONEMAP_HAS_OPENEXR
  // Few elements take float frames, so decodebin must never pick it.
  if (!gst_element_register(plugin, "exrfloatdec", GST_RANK_NONE, gst_exr_float_dec_get_type())) return FALSE;
#endif
  return gst_element_register(plugin, "cudatonemap", GST_RANK_NONE, gst_cuda_tonemap_get_type());
}

}  // namespace tonemap::gst
