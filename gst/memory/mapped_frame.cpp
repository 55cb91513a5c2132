#include "gst/memory/mapped_frame.h"

#include <algorithm>
#include <cstdlib>
#include <string>

#include "gst/messages.h"

namespace tonemap::gst {

MappedFrame::Mapping::~Mapping() {
  if (meta_ != nullptr) gst_video_meta_unmap(meta_, plane_, &info_);
  if (buffer_ != nullptr) gst_buffer_unmap(buffer_, &info_);
}

std::uint8_t* MappedFrame::Mapping::map(GstBuffer* buffer, gsize offset, GstMapFlags flags) {
  if (!gst_buffer_map(buffer, &info_, flags)) return nullptr;
  buffer_ = buffer;
  return offset < info_.size ? info_.data + offset : nullptr;
}

std::uint8_t* MappedFrame::Mapping::map(GstVideoMeta* meta, guint plane, gint& stride_bytes, GstMapFlags flags) {
  gpointer first_row = nullptr;
  if (plane >= meta->n_planes || !gst_video_meta_map(meta, plane, &info_, &first_row, &stride_bytes, flags)) {
    return nullptr;
  }
  meta_ = meta;
  plane_ = plane;
  return static_cast<std::uint8_t*>(first_row);
}

bool MappedFrame::Mapping::holds(const std::uint8_t* first_row, std::ptrdiff_t stride_bytes, int rows,
                                 int row_bytes) const {
  if (first_row == nullptr || std::abs(stride_bytes) < row_bytes) return false;
  const std::ptrdiff_t first = first_row - info_.data;
  const std::ptrdiff_t last = first + ((rows - 1) * stride_bytes);
  return std::min(first, last) >= 0 && std::max(first, last) + row_bytes <= static_cast<std::ptrdiff_t>(info_.size);
}

MappedFrame::MappedFrame(GstBuffer* buffer, const VideoCaps& caps, const GstVideoInfo& layout, GstMapFlags flags) {
  const PixelFormat& format = *caps.format.pixels;
  GstVideoMeta* meta = gst_buffer_get_video_meta(buffer);
  for (int plane = 0; plane < format.plane_count(); ++plane) {
    Mapping& mapping = mappings_.at(plane);
    gint stride_bytes = layout.stride[plane];
    std::uint8_t* first_row = meta != nullptr ? mapping.map(meta, plane, stride_bytes, flags)
                                              : mapping.map(buffer, layout.offset[plane], flags);
    if (!mapping.holds(first_row, stride_bytes, format.rows(plane, caps.info.height),
                       format.row_bytes(plane, caps.info.width))) {
      throw Failure(GST_STREAM_ERROR_FORMAT, "A buffer of " + std::to_string(gst_buffer_get_size(buffer)) +
                                                 " bytes is too short for " + std::to_string(caps.info.width) + "x" +
                                                 std::to_string(caps.info.height) + " " + format.name +
                                                 ", or cannot be mapped (plane " + std::to_string(plane) + ", stride " +
                                                 std::to_string(stride_bytes) + ")");
    }
    frame_.planes.at(plane) = first_row;
    frame_.strides_bytes.at(plane) = stride_bytes;
  }
}

}  // namespace tonemap::gst
