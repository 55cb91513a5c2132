// Subtitles and other overlays that downstream does not draw itself.
#pragma once

#include "gst/caps/video_caps.h"

namespace tonemap::gst {

// Draws the buffer's overlay compositions on it, and removes them. In HDR, their white is reference white.
void draw_overlays(GstBuffer* buffer, const VideoCaps& caps, const Colorimetry& colorimetry, const Settings& settings);

}  // namespace tonemap::gst
