// The best of the output caps that downstream allows.
#pragma once

#include "core/settings/framing.h"
#include "gst/caps/video_caps.h"
#include "gst/handles.h"

namespace tonemap::gst {

// What the choice depends on, besides caps and the options.
struct OutputWish {
  Reading reading;
  bool wants_color = false;  // colour output is needed even for grey input
  bool may_pass = false;     // the input's own buffers will do
  bool operator==(const OutputWish&) const = default;
};

// Chooses HDR output only if downstream accepts nothing else. Of `framing`, the placement is not read.
Caps choose_output_caps(const GstCaps* input_caps, const VideoCaps& input, const GstCaps* allowed,
                        const OutputWish& wish, const Framing& framing);

}  // namespace tonemap::gst
