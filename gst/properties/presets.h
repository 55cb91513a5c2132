// The element's side of GstPreset.
#pragma once

#include <gst/gst.h>

namespace tonemap::gst {

void preset_init(GstPresetInterface* preset);

}  // namespace tonemap::gst
