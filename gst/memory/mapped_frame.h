// A buffer's planes, mapped and checked against its caps.
#pragma once

#include <gst/video/video.h>

#include <array>
#include <string>

#include "core/engine.h"
#include "gst/caps/video_caps.h"
#include "gst/messages.h"

namespace tonemap::gst {

// The error for a buffer that does not hold a frame.
Failure too_short(gsize size_bytes, const VideoCaps& caps, const std::string& details = "");

// The buffer's crop meta, if its caps are those of the cropped picture.
const GstVideoCropMeta* pending_crop(GstBuffer* buffer, const GstVideoInfo& info);

// GStreamer gives interlaced 4:2:0 an even number of chroma rows, so that both fields have as many. The engines write
// only those of a progressive frame. This fills the row that is left over, with the one before it in its field.
void fill_spare_chroma_row(GstBuffer* output, const VideoCaps& caps);

// Maps a buffer's planes. If the buffer has a pending crop, the frame is the cropped part.
class MappedFrame {
 public:
  // `layout` gives the offsets and strides unless the buffer has a layout_meta(). Throws if a plane does not fit.
  MappedFrame(GstBuffer* buffer, const VideoCaps& caps, const GstVideoInfo& layout, GstMapFlags flags);

  const Frame& frame() const { return frame_; }

 private:
  // The mapping of one plane. GstVideoFrame is not used, because it knows no float format and does not check that a
  // plane fits its memory.
  class Mapping {
   public:
    Mapping() = default;
    Mapping(const Mapping&) = delete;
    Mapping& operator=(const Mapping&) = delete;
    ~Mapping() { unmap(); }

    void unmap();

    // Both give the plane's first row, or null.
    std::uint8_t* map(GstBuffer* buffer, gsize offset, GstMapFlags flags);
    std::uint8_t* map(GstVideoMeta* meta, guint plane, gint& stride_bytes, GstMapFlags flags);

    bool holds(const std::uint8_t* first_row, std::ptrdiff_t stride_bytes, int rows, int row_bytes) const;

   private:
    GstMapInfo info_{};
    GstBuffer* buffer_ = nullptr;
    GstVideoMeta* meta_ = nullptr;
    guint plane_ = 0;
  };

  std::array<Mapping, kMaxPlanes> mappings_;
  Frame frame_;
};

}  // namespace tonemap::gst
