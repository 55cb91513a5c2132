#include "gst/metas/placed_metas.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "gst/handles.h"
#include "gst/memory/video_frame.h"

namespace tonemap::gst {
namespace {

using OverlayRectangle = MiniRef<GstVideoOverlayRectangle>;

// Limits the numbers of a meta, so that no sum of them overflows.
Rect rect_within_reach(gint64 x, gint64 y, gint64 width, gint64 height) {
  constexpr gint64 kFarPixels = 1 << 20;
  const auto near = [](gint64 pixels) { return static_cast<int>(std::clamp(pixels, -kFarPixels, +kFarPixels)); };
  return {near(x), near(y), near(width), near(height)};
}

// Returns false if nothing of the region is left.
bool move_region(GstVideoRegionOfInterestMeta& region, const Framing& framing) {
  const Rect shown = framing.shown_at(rect_within_reach(region.x, region.y, region.w, region.h));
  region.x = shown.x;
  region.y = shown.y;
  region.w = shown.width;
  region.h = shown.height;
  return !shown.empty();
}

// The pixels of the part `visible` of an overlay that covers `place`, turned.
Buffer visible_pixels(GstVideoOverlayRectangle* overlay, const Rect& place, const Rect& visible, const Turn& turn) {
  constexpr std::ptrdiff_t kPixelBytes = 4;
  GstBuffer* pixels = gst_video_overlay_rectangle_get_pixels_unscaled_argb(overlay, GST_VIDEO_OVERLAY_FORMAT_FLAG_NONE);
  const GstVideoMeta* layout = gst_buffer_get_video_meta(pixels);
  GstVideoInfo info;
  gst_video_info_set_format(&info, layout->format, layout->width, layout->height);
  const Framing to_pixels{place, {}, {0, 0, info.width, info.height}};
  const Rect part = to_pixels.shown_at(visible);
  const Size size = part.size().transposed_if(turn.transposes);
  Buffer turned(gst_buffer_new_allocate(nullptr, kPixelBytes * size.width * size.height, nullptr));
  gst_buffer_add_video_meta(turned.get(), GST_VIDEO_FRAME_FLAG_NONE, layout->format, size.width, size.height);
  VideoFrame from(pixels, info, GST_MAP_READ);
  gst_video_info_set_format(&info, layout->format, size.width, size.height);
  VideoFrame to(turned.get(), info, GST_MAP_WRITE);
  const auto pixel = [](VideoFrame& frame, std::ptrdiff_t x, std::ptrdiff_t y) {
    return static_cast<guint8*>(frame.get()->data[0]) + (y * frame.get()->info.stride[0]) + (x * kPixelBytes);
  };
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      const Point source = turn.source_of({x, y}, part.size());
      std::memcpy(pixel(to, x, y), pixel(from, part.x + source.x, part.y + source.y), kPixelBytes);
    }
  }
  return turned;
}

// Where an overlay goes that is not turned with the picture. It is scaled to fit whatever the picture's new shape, and
// keeps its share of the room around it, so a subtitle stays centred at the bottom.
Rect upright_place(const Rect& place, const Framing& framing) {
  const Rect& from = framing.crop;
  const Rect& to = framing.placement;
  const double scale =
      std::min(static_cast<double>(to.width) / from.width, static_cast<double>(to.height) / from.height);
  const auto scaled = [&](int pixels) { return std::max(static_cast<int>(std::lround(pixels * scale)), 1); };
  const auto start = [](int old_start, int old_room, int new_room) {
    return old_room > 0 ? static_cast<int>(std::int64_t{old_start} * new_room / old_room) : new_room / 2;
  };
  const Size size{scaled(place.width), scaled(place.height)};
  return {to.x + start(place.x - from.x, from.width - place.width, to.width - size.width),
          to.y + start(place.y - from.y, from.height - place.height, to.height - size.height), size.width, size.height};
}

struct Move {
  Framing framing;
  bool keeps_overlays_upright;
};

// Null if nothing of the overlay is left.
OverlayRectangle moved_overlay(GstVideoOverlayRectangle* overlay, const Move& move) {
  // Overlays are mostly subtitles, which no lens has bent.
  Framing framing = move.framing;
  framing.lens.reset();
  gint x = 0;
  gint y = 0;
  guint width = 0;
  guint height = 0;
  gst_video_overlay_rectangle_get_render_rectangle(overlay, &x, &y, &width, &height);
  const Rect place = rect_within_reach(x, y, width, height);
  const Rect visible = place.clipped_to(framing.crop);
  if (visible.empty()) return nullptr;
  const Rect shown = move.keeps_overlays_upright ? upright_place(visible, framing) : framing.shown_at(visible);
  const Turn turn = move.keeps_overlays_upright ? Turn{} : framing.turn;
  if (visible != place || turn != Turn{}) {
    return OverlayRectangle(gst_video_overlay_rectangle_new_raw(visible_pixels(overlay, place, visible, turn).get(),
                                                                shown.x, shown.y, shown.width, shown.height,
                                                                GST_VIDEO_OVERLAY_FORMAT_FLAG_NONE));
  }
  OverlayRectangle moved(gst_video_overlay_rectangle_copy(overlay));
  gst_video_overlay_rectangle_set_render_rectangle(moved.get(), shown.x, shown.y, shown.width, shown.height);
  return moved;
}

// Returns false if none of the composition's overlays is left.
bool move_overlays(GstVideoOverlayCompositionMeta& meta, const Move& move) {
  const MiniRef<GstVideoOverlayComposition> before(
      std::exchange(meta.overlay, gst_video_overlay_composition_new(nullptr)));
  for (guint index = 0; index < gst_video_overlay_composition_n_rectangles(before.get()); ++index) {
    const OverlayRectangle moved =
        moved_overlay(gst_video_overlay_composition_get_rectangle(before.get(), index), move);
    if (moved) gst_video_overlay_composition_add_rectangle(meta.overlay, moved.get());
  }
  return gst_video_overlay_composition_n_rectangles(meta.overlay) > 0;
}

bool has_other_places(GType api) {
  const auto has = [&](const char* tag) { return gst_meta_api_type_has_tag(api, g_quark_from_static_string(tag)); };
  const bool is_known = api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE || api == GST_VIDEO_CROP_META_API_TYPE ||
                        api == GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE;
  return !is_known && !has(GST_META_TAG_MEMORY_STR) && !has(GST_META_TAG_VIDEO_COLORSPACE_STR) &&
         (has(GST_META_TAG_VIDEO_SIZE_STR) || has(GST_META_TAG_VIDEO_ORIENTATION_STR));
}

gboolean move_or_remove(GstBuffer* /*buffer*/, GstMeta** meta, gpointer data) {
  const auto& move = *static_cast<const Move*>(data);
  const GType api = (*meta)->info->api;
  bool stays = !has_other_places(api) || GST_META_FLAG_IS_SET(*meta, GST_META_FLAG_LOCKED);
  if (api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE) {
    stays = move_region(*reinterpret_cast<GstVideoRegionOfInterestMeta*>(*meta), move.framing);
  } else if (api == GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE) {
    stays = move_overlays(*reinterpret_cast<GstVideoOverlayCompositionMeta*>(*meta), move);
  }
  if (!stays) *meta = nullptr;
  return TRUE;
}

}  // namespace

void move_placed_metas(GstBuffer* input, const VideoCaps& input_caps, GstBuffer* output, const VideoCaps& output_caps,
                       const Framing& framing, bool turns_upright) {
  const bool only_scales = framing.crop.size() == input_caps.size && !framing.moves_picture(output_caps.size);
  if (only_scales && input_caps.size == output_caps.size) return;
  Move move{framing, turns_upright && framing.turn != Turn{}};
  gst_buffer_foreach_meta(output, move_or_remove, &move);
  if (!only_scales) return;
  GstVideoInfo from = input_caps.info;
  GstVideoInfo to = output_caps.info;
  GstVideoMetaTransform scaling{&from, &to};
  gpointer state = nullptr;
  while (GstMeta* meta = gst_buffer_iterate_meta(input, &state)) {
    if (!has_other_places(meta->info->api) || meta->info->transform_func == nullptr) continue;
    meta->info->transform_func(output, meta, input, gst_video_meta_transform_scale_get_quark(), &scaling);
  }
}

}  // namespace tonemap::gst
