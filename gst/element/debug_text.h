// Text for the debug log.
#pragma once

#include <string>

#include "gst/caps/video_caps.h"

namespace tonemap::gst {

// How a pad's frames are interpreted, once tags, overrides and defaults have been applied.
std::string describe(const VideoFormat& format, Memory memory);

// The method, the stages or kernels, and the reason if a quick path was not taken.
std::string describe(const FramePath& path);

}  // namespace tonemap::gst
