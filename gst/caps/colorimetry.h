// From GStreamer's colour tags to the engines' description.
#pragma once

#include <gst/video/video.h>

#include <optional>

#include "core/format/colorimetry.h"
#include "core/format/pixel_format.h"

namespace tonemap::gst {

// Parses a colorimetry in the notation of caps. Null gives all-unknown tags, and invalid text gives nothing.
std::optional<GstVideoColorimetry> try_color_tags(const char* text);

// Like try_color_tags(), but it throws on invalid text.
GstVideoColorimetry parse_color_tags(const char* text);

using tonemap::is_hdr;
bool is_hdr(GstVideoTransferFunction transfer);

// Unknown tags get the defaults of resolve_colorimetry(). Throws on tags that are not supported.
Colorimetry to_colorimetry(const GstVideoColorimetry& tags, GstVideoChromaSite site, const PixelFormat& format,
                           int height);

}  // namespace tonemap::gst
