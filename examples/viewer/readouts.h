// What the viewer draws from a cudatonemap-stats structure.
#pragma once

#include <gst/gst.h>
#include <gtk/gtk.h>

namespace viewer {

void draw_histogram(cairo_t* canvas, const GstStructure* stats, int width, int height);

// Outlines `square`, and shows the first probe's colour beside it.
void draw_probe(cairo_t* canvas, const GstStructure* stats, const cairo_rectangle_t& square, int canvas_width);

}  // namespace viewer
