#include "gst/nvmm/nvmm_caps.h"

#include "gst/caps/negotiation.h"
#include "gst/caps/video_caps.h"

namespace tonemap::gst {
namespace {

Caps part_where_nvmm_is(bool wanted, const GstCaps* caps) {
  Caps rest(gst_caps_copy(caps));
  for (guint index = gst_caps_get_size(caps); index-- > 0;) {
    if ((memory_of(caps, index) == Memory::kNvmm) != wanted) gst_caps_remove_structure(rest.get(), index);
  }
  return rest;
}

}  // namespace

void remove_surface_fields(GstStructure* fields) {
  gst_structure_remove_fields(fields, kNvmmMemoryTypeField, kNvmmDeviceField, "block-linear", nullptr);
}

Caps with_peers_nvmm(const GstCaps* allowed, GstPad* source_pad, const GstCaps* input_caps) {
  Caps all(gst_caps_copy(allowed));
  if (memory_of(input_caps, 0) != Memory::kNvmm) return all;
  const Caps any_nvmm(gst_caps_new_empty_simple("video/x-raw"));
  gst_caps_set_features_simple(any_nvmm.get(), gst_caps_features_new_single(kNvmmMemoryFeature));
  const Caps offer = opposite_caps(GST_PAD_SINK, input_caps, any_nvmm.get());
  const Caps answer(gst_pad_peer_query_caps(source_pad, offer.get()));
  gst_caps_append(all.get(), gst_caps_intersect_full(answer.get(), offer.get(), GST_CAPS_INTERSECT_FIRST));
  return all;
}

Caps nvmm_if_peer_refuses(GstCaps* chosen, const GstCaps* possible, GstPad* source_pad) {
  Caps surfaces = part_where_nvmm_is(true, possible);
  const ObjectRef<GstPad> peer(gst_pad_get_peer(source_pad));
  if (!peer || memory_of(chosen) == Memory::kNvmm || gst_caps_is_empty(surfaces.get())) return nullptr;
  const bool is_taken = gst_caps_can_intersect(chosen, Caps(gst_pad_get_pad_template_caps(peer.get())).get()) &&
                        gst_pad_query_accept_caps(peer.get(), chosen);
  return is_taken ? nullptr : std::move(surfaces);
}

void offer_nvmm_only_if_needed(GstQuery* answered) {
  GstCaps* filter = nullptr;
  GstCaps* answer = nullptr;
  gst_query_parse_caps(answered, &filter);
  gst_query_parse_caps_result(answered, &answer);
  if (filter == nullptr || gst_caps_is_empty(part_where_nvmm_is(true, filter).get())) return;
  const Caps others = part_where_nvmm_is(false, answer);
  if (!gst_caps_is_empty(others.get())) gst_query_set_caps_result(answered, others.get());
}

void prefer_device_surfaces(GstCaps* caps, int device_id) {
  for (guint index = 0; index < gst_caps_get_size(caps); ++index) {
    if (memory_of(caps, index) != Memory::kNvmm) continue;
    GstStructure* fields = gst_caps_get_structure(caps, index);
    if (gst_structure_has_field(fields, kNvmmMemoryTypeField)) {
      gst_structure_fixate_field_string(fields, kNvmmMemoryTypeField, "nvbuf-mem-cuda-device");
    }
    if (gst_structure_has_field(fields, kNvmmDeviceField)) {
      gst_structure_fixate_field_nearest_int(fields, kNvmmDeviceField, device_id);
    }
  }
}

}  // namespace tonemap::gst
