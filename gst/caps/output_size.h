// The output's size and pixel aspect, where downstream leaves a choice.
#pragma once

#include "core/settings/framing.h"
#include "gst/caps/video_caps.h"
#include "gst/handles.h"

namespace tonemap::gst {

// Those of the allowed caps that need no scaling after the crop and the turn. They may be empty.
Caps of_natural_size(GstCaps* allowed, const VideoCaps& input, const Framing& framing);

// Fixes the size and pixel aspect of `fields`, and keeps the picture's shape if they allow it. A side that is free
// follows the other. Only if both are given does the pixel aspect change, as with videoscale.
void fixate_size(GstStructure* fields, const VideoCaps& input, const Framing& framing, const PixelFormat& format);

}  // namespace tonemap::gst
