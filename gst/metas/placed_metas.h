// Metas that name places in the picture, and so must follow it when it is cropped, scaled or turned.
#pragma once

#include "core/settings/framing.h"
#include "gst/caps/video_caps.h"

namespace tonemap::gst {

// Moves the regions and overlays that were copied to `output`, and removes those outside the crop. Any other meta with
// places in it is asked to scale itself if the picture was only scaled, and is dropped otherwise.
// `turns_upright` says that the turn only undoes how the frame is stored. Overlays are upright already, so they stay
// so.
void move_placed_metas(GstBuffer* input, const VideoCaps& input_caps, GstBuffer* output, const VideoCaps& output_caps,
                       const Framing& framing, bool turns_upright);

}  // namespace tonemap::gst
