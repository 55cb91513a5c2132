// Finds the stride of buffers that do not state it.
//
// No video meta can describe Bayer, so v4l2src, libcamerasrc and pylonsrc all drop its stride, and older libcamerasrc
// drops that of every format. Spare bytes in such a buffer may pad each row or follow the last one. The size cannot
// always tell which, but the picture can: only at the true stride does a row resemble the rows below it.
#pragma once

#include <gst/video/video.h>

#include "gst/caps/video_caps.h"

namespace tonemap::gst {

// The buffer's video meta, unless it describes no plane.
GstVideoMeta* layout_meta(GstBuffer* buffer);

struct StrideGuess {
  int stride_bytes = 0;
  bool is_certain = false;  // else the picture has too little detail to confirm it
};

// The stride of the first plane. It is `expected_bytes` unless the picture clearly fits another one better. The
// stride of the stream's earlier buffers is tried even if this one is too short for it.
StrideGuess guess_stride(GstBuffer* buffer, const VideoCaps& caps, int expected_bytes, int earlier_bytes = 0);

// Follows the buffers of one stream.
class RowStride {
 public:
  // The offsets and strides to use for a buffer that has no layout_meta(). Throws if they cannot be right.
  GstVideoInfo layout_of(GstBuffer* buffer, const VideoCaps& caps);

 private:
  int expected_stride_bytes(gsize size_bytes, const VideoCaps& caps) const;

  gsize size_bytes_ = 0;  // the buffer size that the guess was made for
  StrideGuess guess_;
};

}  // namespace tonemap::gst
