// From GStreamer's colour tags to the engines' description.
#pragma once

#include <gst/video/video.h>

#include <optional>

#include "core/format/colorimetry.h"
#include "core/format/pixel_format.h"

namespace tonemap::gst {

// Null is all unknown. Nothing if the text is not in the notation of caps.
std::optional<GstVideoColorimetry> try_color_tags(const char* text);

// The same, but it throws on such text.
GstVideoColorimetry parse_color_tags(const char* text);

using tonemap::is_hdr;
bool is_hdr(GstVideoTransferFunction transfer);

// What `tags` leave unknown is guessed from the format and from `usual`, GStreamer's default for it. An unknown
// transfer is left as Colorimetry's default. Throws on tags that cannot be honoured.
Colorimetry to_colorimetry(const GstVideoColorimetry& tags, const GstVideoColorimetry& usual, GstVideoChromaSite site,
                           const PixelFormat& format);

}  // namespace tonemap::gst
