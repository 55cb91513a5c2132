// Records which metas downstream supports, and converts buffers that rely on others.
#pragma once

#include "gst/caps/video_caps.h"
#include "gst/handles.h"

namespace tonemap::gst {

struct Downstream {
  bool takes_layouts = false;
  bool takes_overlays = false;
  bool takes_crops = false;

  static Downstream from_allocation(GstQuery* answered);
};

// The buffer, or if its planes are not where the caps say, a copy in which they are.
Buffer with_default_layout(Buffer buffer, const VideoCaps& caps);

}  // namespace tonemap::gst
