// The element's side of GstPreset: the mapper's stock presets, and those that GStreamer stores in files.
#pragma once

#include <gst/gst.h>

#include "gst/properties/property_store.h"

namespace tonemap::gst {

void preset_init(GstPresetInterface* preset);

// The element defines this.
PropertyStore& store_of(GstPreset* element);

}  // namespace tonemap::gst
