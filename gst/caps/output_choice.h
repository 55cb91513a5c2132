// The best of the output caps that downstream allows.
#pragma once

#include "gst/caps/light_levels.h"
#include "gst/handles.h"

namespace tonemap::gst {

// Chooses HDR output only if downstream accepts nothing else. Throws on input caps that cannot work.
Caps choose_output_caps(const GstCaps* input_caps, const GstCaps* allowed, const CapsOptions& options,
                        const Settings& settings);

}  // namespace tonemap::gst
