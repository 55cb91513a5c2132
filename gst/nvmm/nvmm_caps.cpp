#include "gst/nvmm/nvmm_caps.h"

#include "gst/caps/video_caps.h"

namespace tonemap::gst {
namespace {

Caps without_nvmm(const GstCaps* caps) {
  Caps rest(gst_caps_copy(caps));
  for (guint index = gst_caps_get_size(caps); index-- > 0;) {
    if (memory_of(caps, index) == Memory::kNvmm) gst_caps_remove_structure(rest.get(), index);
  }
  return rest;
}

}  // namespace

void remove_surface_fields(GstStructure* fields) {
  gst_structure_remove_fields(fields, kNvmmMemoryTypeField, kNvmmDeviceField, "block-linear", nullptr);
}

Caps with_nvmm_first(Caps caps) {
  Caps nvmm(gst_caps_new_empty());
  for (guint index = 0; index < gst_caps_get_size(caps.get()); ++index) {
    if (memory_of(caps.get(), index) == Memory::kNvmm) {
      gst_caps_append(nvmm.get(), gst_caps_copy_nth(caps.get(), index));
    }
  }
  return Caps(gst_caps_merge(nvmm.release(), caps.release()));
}

void offer_nvmm_only_if_needed(GstQuery* answered) {
  GstCaps* filter = nullptr;
  GstCaps* answer = nullptr;
  gst_query_parse_caps(answered, &filter);
  gst_query_parse_caps_result(answered, &answer);
  if (filter == nullptr || gst_caps_get_size(without_nvmm(filter).get()) == gst_caps_get_size(filter)) return;
  const Caps others = without_nvmm(answer);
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
