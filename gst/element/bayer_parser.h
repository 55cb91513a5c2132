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

  // Before new caps take effect. Throws if part of a frame is left.
  void set_caps(const VideoCaps& caps);

  // Takes a whole frame or any piece of the stream. Throws if it shows that an earlier frame was cut short.
  void push(Buffer input);

  // Null if there is no whole frame.
  Buffer next_frame();

  // Throws if part of a frame is left.
  void finish();

 private:
  gsize tight_frame_bytes() const;
  bool is_padded_frame(GstBuffer* input) const;
  GstClockTime time_of(guint64 frames) const;

  GstPad* sink_;
  VideoCaps caps_;
  std::unique_ptr<GstAdapter, Free<g_object_unref>> pieces_{gst_adapter_new()};
  Buffer whole_frame_;
  gsize whole_frame_bytes_ = 0;  // of the latest buffer that was one frame; 0 if none has been
  guint64 buffers_ = 0;
  GstClockTime caps_start_time_ = 0;
  guint64 frames_ = 0;  // since caps_start_time_
};

}  // namespace tonemap::gst
