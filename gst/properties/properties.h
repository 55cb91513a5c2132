// Translates between the mapper's properties and GObject's.
#pragma once

#include <gst/video/video.h>

#include <span>

#include "mapper/options/table.h"

namespace tonemap::gst {

// One for each of properties(), in their order.
std::span<GParamSpec* const> param_specs();

// Throws std::runtime_error on a bad value, and then changes nothing.
void write_property(const Property& property, const GValue* value, Options& options);
void read_property(const Property& property, const Options& options, GValue* value);

GType backend_type();

}  // namespace tonemap::gst
