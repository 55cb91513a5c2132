#pragma once

#include <gst/gst.h>

namespace tonemap::gst {

// `plugin` is null in a program that has the elements linked in.
gboolean register_elements(GstPlugin* plugin);

// Makes decodebin and playbin put dolbyrpuparse before their HEVC decoders, unless the user has given it a rank.
void plug_dolby_parser();

}  // namespace tonemap::gst
