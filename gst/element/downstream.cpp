#include "gst/element/downstream.h"

#include <algorithm>

#include "gst/memory/video_frame.h"

namespace tonemap::gst {

Downstream Downstream::from_allocation(GstQuery* answered) {
  return {gst_query_find_allocation_meta(answered, GST_VIDEO_META_API_TYPE, nullptr) != FALSE,
          gst_query_find_allocation_meta(answered, GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE, nullptr) != FALSE};
}

Buffer with_default_layout(Buffer buffer, const GstVideoInfo& info) {
  const GstVideoMeta* meta = gst_buffer_get_video_meta(buffer.get());
  if (meta == nullptr || (std::equal(meta->offset, meta->offset + meta->n_planes, info.offset) &&
                          std::equal(meta->stride, meta->stride + meta->n_planes, info.stride) &&
                          gst_buffer_get_size(buffer.get()) == info.size)) {
    return buffer;
  }
  Buffer copy(gst_buffer_new_allocate(nullptr, info.size, nullptr));
  gst_buffer_memset(copy.get(), 0, 0, info.size);
  gst_video_frame_copy(VideoFrame(copy.get(), info, GST_MAP_WRITE).get(),
                       VideoFrame(buffer.get(), info, GST_MAP_READ).get());
  // Copying without the memory also skips the metas that describe the memory.
  gst_buffer_copy_into(copy.get(), buffer.get(), GST_BUFFER_COPY_METADATA, 0, -1);
  if (GstVideoMeta* stale = gst_buffer_get_video_meta(copy.get())) gst_buffer_remove_meta(copy.get(), &stale->meta);
  return copy;
}

}  // namespace tonemap::gst
