#pragma once

#include <gst/gst.h>

namespace tonemap::gst {

// `plugin` is null in a program that has the elements linked in.
gboolean register_elements(GstPlugin* plugin);

}  // namespace tonemap::gst
