#include "gst/element/downstream.h"

#include <algorithm>
#include <cstring>

#include "gst/memory/mapped_frame.h"

namespace tonemap::gst {
namespace {

void copy_rows(const Frame& from, const Frame& to, const VideoCaps& caps) {
  const PixelFormat& format = *caps.format.pixels;
  for (int plane = 0; plane < format.plane_count(); ++plane) {
    for (int row = 0; row < format.rows(plane, caps.info.height); ++row) {
      std::memcpy(to.planes.at(plane) + (row * to.strides_bytes.at(plane)),
                  from.planes.at(plane) + (row * from.strides_bytes.at(plane)),
                  format.row_bytes(plane, caps.info.width));
    }
  }
}

}  // namespace

Downstream Downstream::from_allocation(GstQuery* answered) {
  return {gst_query_find_allocation_meta(answered, GST_VIDEO_META_API_TYPE, nullptr) != FALSE,
          gst_query_find_allocation_meta(answered, GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE, nullptr) != FALSE,
          gst_query_find_allocation_meta(answered, GST_VIDEO_CROP_META_API_TYPE, nullptr) != FALSE};
}

Buffer with_default_layout(Buffer buffer, const VideoCaps& caps) {
  const GstVideoInfo& info = caps.info;
  const GstVideoMeta* meta = gst_buffer_get_video_meta(buffer.get());
  if (meta == nullptr || (std::equal(meta->offset, meta->offset + meta->n_planes, info.offset) &&
                          std::equal(meta->stride, meta->stride + meta->n_planes, info.stride) &&
                          gst_buffer_get_size(buffer.get()) == info.size)) {
    return buffer;
  }
  Buffer copy(gst_buffer_new_allocate(nullptr, info.size, nullptr));
  gst_buffer_memset(copy.get(), 0, 0, info.size);
  copy_rows(MappedFrame(buffer.get(), caps, info, GST_MAP_READ).frame(),
            MappedFrame(copy.get(), caps, info, GST_MAP_WRITE).frame(), caps);
  // Copying without the memory also skips the metas that describe the memory.
  gst_buffer_copy_into(copy.get(), buffer.get(), GST_BUFFER_COPY_METADATA, 0, -1);
  if (GstVideoMeta* stale = gst_buffer_get_video_meta(copy.get())) gst_buffer_remove_meta(copy.get(), &stale->meta);
  GstVideoCropMeta* crop = gst_buffer_get_video_crop_meta(copy.get());
  if (crop != nullptr && pending_crop(buffer.get(), info) != nullptr) gst_buffer_remove_meta(copy.get(), &crop->meta);
  return copy;
}

}  // namespace tonemap::gst
