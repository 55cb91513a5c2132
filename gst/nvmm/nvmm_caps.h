// How DeepStream's memory takes part in negotiation.
#pragma once

#include "gst/handles.h"

namespace tonemap::gst {

inline constexpr const char* kNvmmMemoryTypeField = "nvbuf-memory-type";
inline constexpr const char* kNvmmDeviceField = "gpu-id";

// Removes the fields that describe the surfaces of one pad, and say nothing of the other's.
void remove_surface_fields(GstStructure* fields);

// The allowed output caps and, for NVMM input, the NVMM that downstream takes. That needs a query of its own, because
// nvvideoconvert answers in only one kind of memory when it is offered several.
Caps with_peers_nvmm(const GstCaps* allowed, GstPad* source_pad, const GstCaps* input_caps);

// The NVMM part of `possible`, if downstream would refuse the `chosen` caps of another memory. Otherwise null.
// nvstreammux answers a caps query with system memory too, but takes only NVMM.
Caps nvmm_if_peer_refuses(GstCaps* chosen, const GstCaps* possible, GstPad* source_pad);

// Amends the answer to upstream's caps query. An element that offers NVMM beside another memory, as nvvideoconvert
// does, would prefer NVMM. Pipelines that were written before the element took NVMM count on the other memory.
void offer_nvmm_only_if_needed(GstQuery* answered);

// Narrows the NVMM structures to surfaces on this GPU, and in its device memory, wherever they leave a choice.
void prefer_device_surfaces(GstCaps* caps, int device_id);

}  // namespace tonemap::gst
