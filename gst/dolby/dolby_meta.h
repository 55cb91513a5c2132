// Carries what dolbyrpuparse finds in a bitstream through the decoder, to the element.
#pragma once

#include <gst/gst.h>

#include <optional>

#include "mapper/dolby_track.h"
#include "mapper/formats/color_names.h"

namespace tonemap::gst {

struct BitstreamColors {
  SharedDolby dolby;
  int preferred_transfer = h273::kUnspecified;

  bool says_anything() const { return dolby || preferred_transfer != h273::kUnspecified; }
};

GType dolby_meta_api();

// Attaches the meta to a writable buffer, and replaces any that it already has.
void attach_colors(GstBuffer* buffer, const BitstreamColors& colors);

// Says nothing if the buffer has no meta.
BitstreamColors colors_of(GstBuffer* buffer);

// Caps come before the first buffer and its meta. So that the first output caps are right too, the element asks the
// parser what it has seen so far.
BitstreamColors ask_upstream_for_colors(GstPad* sink_pad);

// Returns false if the query is of another kind.
bool answer_colors_query(GstQuery* query, const BitstreamColors& colors);

}  // namespace tonemap::gst
