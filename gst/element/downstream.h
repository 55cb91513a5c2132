// Knows which metas downstream supports, and does the work of those that it does not.
#pragma once

#include "gst/caps/video_caps.h"
#include "gst/handles.h"

namespace tonemap::gst {

class Downstream {
 public:
  void note_allocation(GstQuery* answered);

  // Tells upstream which metas it may use for these pads' caps.
  void offer_metas(GstQuery* query, const VideoCaps& input, const VideoCaps& output);

  // Whether this element must draw the overlays of an output buffer.
  bool leaves_overlays(GstBuffer* buffer, const VideoCaps& input, const VideoCaps& output) const;

  // Prepares a buffer for passthrough. Upstream may have made it before passthrough began, with metas that only this
  // element supports.
  Buffer pass(Buffer buffer, const VideoCaps& caps) const;

 private:
  bool takes_layouts_ = false;
  bool takes_overlays_ = false;
  bool takes_crops_ = false;
  bool has_offered_overlays_ = false;
};

}  // namespace tonemap::gst
