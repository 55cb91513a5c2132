// Turns a byte stream of Bayer into timed frames, as rawvideoparse does for the formats that it knows.
#pragma once

#include <gst/base/gstadapter.h>

#include <memory>

#include "gst/caps/video_caps.h"
#include "gst/handles.h"

namespace tonemap::gst {

class BayerParser {
 public:
  // `sink` is the pad that the bytes arrive on. `start_bytes` is where in the stream they start.
  BayerParser(GstPad* sink, const VideoCaps& caps, guint64 start_bytes);

  // The time segment that stands for the stream's byte segment.
  GstSegment time_segment() const;

  // Switches to new caps. Throws if an incomplete frame is still waiting.
  void set_caps(const VideoCaps& caps);

  // Takes a whole frame or any piece of the stream. Throws if it shows that an earlier frame was cut short.
  void push(Buffer input);

  // Returns the next complete frame, or null if there is none yet.
  Buffer next_frame();

  // Ends the stream. Throws if an incomplete frame is still waiting.
  void finish();

 private:
  gsize tight_frame_bytes() const;
  bool is_padded_frame(GstBuffer* input) const;
  GstClockTime time_of(guint64 frames) const;

  GstPad* sink_;
  VideoCaps caps_;
  std::unique_ptr<GstAdapter, Free<g_object_unref>> pieces_{gst_adapter_new()};
  Buffer whole_frame_;
  gsize whole_frame_bytes_ = 0;  // the size of the latest buffer that held exactly one frame, or 0
  guint64 buffers_ = 0;
  GstClockTime caps_start_time_ = 0;
  guint64 frames_ = 0;  // the frames produced since caps_start_time_
};

}  // namespace tonemap::gst
