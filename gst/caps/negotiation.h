// Which caps the element offers, and which it picks.
#pragma once

#include "gst/caps/video_caps.h"
#include "gst/handles.h"

namespace tonemap::gst {

// The pad template's caps. They must not depend on the machine, because the registry caches them.
Caps template_caps(GstPadDirection pad);

Caps without_hdr_metadata(const GstCaps* caps);

// All that the other pad can do while `pad` has `caps`.
Caps opposite_caps(GstPadDirection pad, const GstCaps* caps);

}  // namespace tonemap::gst
