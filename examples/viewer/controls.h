// A column of widgets that steer the element's properties.
#pragma once

#include <gst/gst.h>
#include <gtk/gtk.h>

namespace viewer {

GtkWidget* make_controls(GstElement* filter);

}  // namespace viewer
