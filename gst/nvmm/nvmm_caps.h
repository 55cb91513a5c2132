// How DeepStream's memory takes part in negotiation.
#pragma once

#include "gst/handles.h"

namespace tonemap::gst {

inline constexpr const char* kNvmmMemoryTypeField = "nvbuf-memory-type";
inline constexpr const char* kNvmmDeviceField = "gpu-id";

// Removes the fields that describe the surfaces of one pad, and say nothing of the other's.
void remove_surface_fields(GstStructure* fields);

// nvvideoconvert answers a caps query only in the first kind of memory that it is offered.
Caps with_nvmm_first(Caps caps);

// Amends the answer to upstream's caps query. An element that offers NVMM beside another memory, as nvvideoconvert
// does, would prefer NVMM. Pipelines that were written before the element took NVMM count on the other memory.
void offer_nvmm_only_if_needed(GstQuery* answered);

// Narrows the NVMM structures to surfaces on this GPU, and in its device memory, wherever they leave a choice.
void prefer_device_surfaces(GstCaps* caps, int device_id);

}  // namespace tonemap::gst
