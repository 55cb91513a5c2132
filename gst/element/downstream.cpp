#include "gst/element/downstream.h"

#include <algorithm>
#include <cstring>

#include "gst/memory/mapped_frame.h"
#include "gst/metas/overlays.h"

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

// The buffer, or if its planes are not where the caps say, a copy in which they are.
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

// Whether upstream may leave cropping to a crop meta. A frame cannot start inside the pixel pair of a packed format,
// and device memory could not be cropped if passthrough began.
bool can_skip_to_any_pixel(const VideoCaps& input) {
  const PixelFormat& pixels = input.pixels();
  return !input.on_device && pixels.family != Family::kBayer &&
         (pixels.chroma_shift_x == 0 || pixels.plane_count() > 1);
}

bool has_overlays(GstBuffer* buffer) { return gst_buffer_get_video_overlay_composition_meta(buffer) != nullptr; }

}  // namespace

void Downstream::note_allocation(GstQuery* answered) {
  const auto takes = [&](GType api) { return gst_query_find_allocation_meta(answered, api, nullptr) != FALSE; };
  takes_layouts_ = takes(GST_VIDEO_META_API_TYPE);
  takes_overlays_ = takes(GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE);
  takes_crops_ = takes(GST_VIDEO_CROP_META_API_TYPE);
}

void Downstream::offer_metas(GstQuery* query, const VideoCaps& input, const VideoCaps& output) {
  GstCaps* caps = nullptr;
  gst_query_parse_allocation(query, &caps, nullptr);
  if (caps == nullptr) return;
  if (can_skip_to_any_pixel(input)) gst_query_add_allocation_meta(query, GST_VIDEO_CROP_META_API_TYPE, nullptr);
  // Overlays cannot be drawn on NVMM output, so upstream is left to draw them.
  if (!has_overlay_feature(caps) || output.memory == Memory::kNvmm) return;
  gst_query_add_allocation_meta(query, GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE, nullptr);
  has_offered_overlays_ = true;
}

// Overlays are passed on if downstream draws them, or if this element never offered to.
bool Downstream::leaves_overlays(GstBuffer* buffer, const VideoCaps& input, const VideoCaps& output) const {
  return has_overlays(buffer) && !takes_overlays_ && !output.has_overlays &&
         (has_offered_overlays_ || input.has_overlays);
}

Buffer Downstream::pass(Buffer buffer, const VideoCaps& caps) const {
  if (caps.on_device || gst_buffer_get_size(buffer.get()) == 0) return buffer;
  if (!takes_layouts_ || (!takes_crops_ && pending_crop(buffer.get(), caps.info) != nullptr)) {
    buffer = with_default_layout(std::move(buffer), caps);
  }
  if (has_overlays(buffer.get()) && !takes_overlays_ && has_offered_overlays_) {
    buffer.reset(gst_buffer_make_writable(buffer.release()));
    draw_overlays(buffer.get(), caps, {}, {});
  }
  return buffer;
}

}  // namespace tonemap::gst
