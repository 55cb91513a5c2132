// Which caps the element offers, and which it picks.
#pragma once

#include "gst/caps/video_caps.h"
#include "gst/handles.h"

namespace tonemap::gst {

// The pad template's caps. They must not depend on the machine, because the registry caches them.
Caps template_caps(GstPadDirection pad);

Caps without_hdr_metadata(const GstCaps* caps);

// All of `filter` that the other pad can do while `pad` has `caps`. Caps of the same size come first.
Caps opposite_caps(GstPadDirection pad, const GstCaps* caps, GstCaps* filter);

// Amends the answer to upstream's caps query. The size that downstream asks for says nothing about a frame that is to
// be cropped, and its sides change places in a quarter turn.
void offer_size_before_geometry(GstQuery* answered, bool crops, bool transposes);

}  // namespace tonemap::gst
