// A buffer mapped for GStreamer's own video functions.
#pragma once

#include <gst/video/video.h>

#include "gst/messages.h"

namespace tonemap::gst {

class VideoFrame {
 public:
  VideoFrame(GstBuffer* buffer, const GstVideoInfo& info, GstMapFlags access) {
    if (!gst_video_frame_map(&frame_, &info, buffer,
                             static_cast<GstMapFlags>(access | static_cast<int>(GST_VIDEO_FRAME_MAP_FLAG_NO_REF)))) {
      throw Failure(GST_STREAM_ERROR_FORMAT, "A buffer is too short for its caps, or cannot be mapped");
    }
  }
  VideoFrame(const VideoFrame&) = delete;
  VideoFrame& operator=(const VideoFrame&) = delete;
  ~VideoFrame() { gst_video_frame_unmap(&frame_); }

  GstVideoFrame* get() { return &frame_; }

 private:
  GstVideoFrame frame_{};
};

}  // namespace tonemap::gst
