// Text for the debug log.
#pragma once

#include <string>

#include "core/engine.h"

namespace tonemap::gst {

// How a pad's frames are interpreted, once tags, overrides and defaults have been applied.
std::string describe(const VideoFormat& format, bool on_device);

// The method, the stages or kernels, and the reason if a quick path was not taken.
std::string describe(const FramePath& path);

}  // namespace tonemap::gst
