#include "gst/memory/mapped_frame.h"

#include <algorithm>
#include <cstdlib>
#include <string>
#include <utility>

#include "gst/memory/row_stride.h"
#include "gst/memory/video_frame.h"

namespace tonemap::gst {

namespace {

// The offset of the cropped picture within a plane. The crop must start on a whole chroma block.
std::ptrdiff_t crop_offset_bytes(const GstVideoCropMeta* crop, const PixelFormat& format, int plane,
                                 std::ptrdiff_t stride_bytes) {
  if (crop == nullptr) return 0;
  const auto left = static_cast<int>(std::min<guint>(crop->x, kMaxSidePixels));
  const auto top = static_cast<int>(std::min<guint>(crop->y, kMaxSidePixels));
  if (format.storage == Storage::kV210 && left % 6 != 0) {
    throw Failure(GST_STREAM_ERROR_FORMAT, "v210 can only be cropped at a multiple of 6 pixels");
  }
  if (format.family == Family::kBayer) return format.row_bytes(0, left & ~1) + ((top & ~1) * stride_bytes);
  const bool is_luma_alone = !is_chroma(format.family, plane) && format.plane_count() > 1;
  const int shift_x = is_luma_alone ? 0 : format.chroma_shift_x;
  return format.row_bytes(plane, left >> shift_x << shift_x) +
         ((top >> (is_luma_alone ? 0 : format.chroma_shift_y)) * stride_bytes);
}

}  // namespace

Failure too_short(gsize size_bytes, const VideoCaps& caps, const std::string& details) {
  return {GST_STREAM_ERROR_FORMAT, "A buffer of " + std::to_string(size_bytes) + " bytes is too short for " +
                                       std::to_string(caps.info.width) + "x" + std::to_string(caps.info.height) + " " +
                                       caps.format.pixels->name + details};
}

const GstVideoCropMeta* pending_crop(GstBuffer* buffer, const GstVideoInfo& info) {
  const GstVideoCropMeta* crop = gst_buffer_get_video_crop_meta(buffer);
  const bool fits =
      crop != nullptr && std::cmp_equal(crop->width, info.width) && std::cmp_equal(crop->height, info.height);
  return fits && layout_meta(buffer) != nullptr ? crop : nullptr;
}

void fill_spare_chroma_row(GstBuffer* output, const VideoCaps& caps) {
  const PixelFormat& format = caps.pixels();
  const int rows = format.rows(1, caps.info.height);
  const bool has_spare_row = GST_VIDEO_INFO_IS_INTERLACED(&caps.info) && format.chroma_shift_y != 0 && rows % 2 != 0;
  if (!has_spare_row || caps.memory != Memory::kSystem) return;
  VideoFrame frame(output, caps.info, GST_MAP_READWRITE);
  const GstVideoInfo& layout = frame.get()->info;
  for (int plane = 1; plane < format.plane_count(); ++plane) {
    // A pool with a layout of its own may have left no room for the row.
    const gsize end = plane + 1 < format.plane_count() ? layout.offset[plane + 1] : gst_buffer_get_size(output);
    const std::ptrdiff_t stride_bytes = layout.stride[plane];
    if (stride_bytes < 0 || layout.offset[plane] + ((rows + 1) * stride_bytes) > end) continue;
    auto* first_row = static_cast<std::uint8_t*>(frame.get()->data[plane]);
    std::copy_n(first_row + (std::max(rows - 2, 0) * stride_bytes), format.row_bytes(plane, caps.info.width),
                first_row + (rows * stride_bytes));
  }
}

void MappedFrame::Mapping::unmap() {
  if (meta_ != nullptr) gst_video_meta_unmap(std::exchange(meta_, nullptr), plane_, &info_);
  if (buffer_ != nullptr) gst_buffer_unmap(std::exchange(buffer_, nullptr), &info_);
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
  // A meta with its own map function, such as VA-API's, does not report the size of the memory, so it cannot be
  // checked.
  if (info_.data == nullptr) return true;
  const std::ptrdiff_t first = first_row - info_.data;
  const std::ptrdiff_t last = first + ((rows - 1) * stride_bytes);
  return std::min(first, last) >= 0 && std::max(first, last) + row_bytes <= static_cast<std::ptrdiff_t>(info_.size);
}

MappedFrame::MappedFrame(GstBuffer* buffer, const VideoCaps& caps, const GstVideoInfo& layout, GstMapFlags flags) {
  const PixelFormat& format = *caps.format.pixels;
  GstVideoMeta* meta = layout_meta(buffer);
  const GstVideoCropMeta* crop = pending_crop(buffer, caps.info);
  for (int plane = 0; plane < format.plane_count(); ++plane) {
    Mapping& mapping = mappings_.at(plane);
    gint stride_bytes = layout.stride[plane];
    std::uint8_t* first_row = nullptr;
    const auto fits = [&](std::uint8_t* mapped) {
      first_row = mapped == nullptr ? nullptr : mapped + crop_offset_bytes(crop, format, plane, stride_bytes);
      return mapping.holds(first_row, stride_bytes, format.rows(plane, caps.info.height),
                           format.row_bytes(plane, caps.info.width));
    };
    bool mapped = fits(meta != nullptr ? mapping.map(meta, plane, stride_bytes, flags)
                                       : mapping.map(buffer, layout.offset[plane], flags));
    // The meta maps only the memory in which a plane starts. If the plane spans several, mapping the whole buffer joins
    // them.
    if (!mapped && meta != nullptr && gst_buffer_n_memory(buffer) > 1 && std::cmp_less(plane, meta->n_planes)) {
      mapping.unmap();
      mapped = fits(mapping.map(buffer, meta->offset[plane], flags));
    }
    if (!mapped) {
      throw too_short(
          gst_buffer_get_size(buffer), caps,
          ", or cannot be mapped (plane " + std::to_string(plane) + ", stride " + std::to_string(stride_bytes) + ")");
    }
    frame_.planes.at(plane) = first_row;
    frame_.strides_bytes.at(plane) = stride_bytes;
  }
}

}  // namespace tonemap::gst
