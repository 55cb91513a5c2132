#include "gst/metas/overlays.h"

#include <array>
#include <string>

#include "core/pixel/lanes.h"
#include "core/plan/output_plan.h"
#include "gst/handles.h"
#include "gst/memory/video_frame.h"

namespace tonemap::gst {
namespace {

using Composition = MiniRef<GstVideoOverlayComposition>;

// Converts an overlay's SDR codes to the output's HDR codes. GStreamer blends codes directly, and in PQ an overlay's
// white would be 10,000 nits.
MiniRef<GstVideoOverlayRectangle> in_hdr_codes(GstVideoOverlayRectangle* rectangle, const Colorimetry& output,
                                               const Settings& settings) {
  const Buffer pixels(gst_buffer_copy_deep(
      gst_video_overlay_rectangle_get_pixels_unscaled_argb(rectangle, GST_VIDEO_OVERLAY_FORMAT_FLAG_NONE)));
  const GstVideoMeta* layout = gst_buffer_get_video_meta(pixels.get());
  GstVideoInfo info;
  gst_video_info_set_format(&info, layout->format, layout->width, layout->height);
  const EncodeParams encoding = plan_encoding(settings, output, OutputRange::kSdrInHdr, false);
  const std::array<Weights, 3> to_output = narrowed(convert_primaries(kRec709, output.primaries));
  {
    VideoFrame frame(pixels.get(), info, GST_MAP_READWRITE);
    const auto code = [&](int channel, int x, int y) -> std::uint8_t& {
      return GST_VIDEO_FRAME_COMP_DATA(frame.get(), channel)[(y * frame.get()->info.stride[0]) + (4 * x)];
    };
    for (int index = 0; index < info.width * info.height; ++index) {
      const int x = index % info.width;
      const int y = index / info.width;
      if (code(3, x, y) == 0) continue;
      const auto light = [&](int channel) { return code_to_light(static_cast<float>(code(channel, x, y)) / 255); };
      const auto [red, green, blue] = lanes::encode(
          encoding, lanes::clipped_transform(to_output, Weights{}, lanes::Triple<float>{light(0), light(1), light(2)}));
      for (int channel = 0; const float value : {red, green, blue}) {
        code(channel++, x, y) = static_cast<std::uint8_t>(nearest(value * 255));
      }
    }
  }
  gint x = 0;
  gint y = 0;
  guint width = 0;
  guint height = 0;
  gst_video_overlay_rectangle_get_render_rectangle(rectangle, &x, &y, &width, &height);
  return MiniRef<GstVideoOverlayRectangle>(
      gst_video_overlay_rectangle_new_raw(pixels.get(), x, y, width, height, GST_VIDEO_OVERLAY_FORMAT_FLAG_NONE));
}

Composition for_output(GstVideoOverlayComposition* overlay, const Colorimetry& output, const Settings& settings) {
  if (!output.function().is_hdr()) return Composition(gst_video_overlay_composition_ref(overlay));
  Composition converted(gst_video_overlay_composition_new(nullptr));
  for (guint index = 0; index < gst_video_overlay_composition_n_rectangles(overlay); ++index) {
    gst_video_overlay_composition_add_rectangle(
        converted.get(),
        in_hdr_codes(gst_video_overlay_composition_get_rectangle(overlay, index), output, settings).get());
  }
  return converted;
}

}  // namespace

void draw_overlays(GstBuffer* buffer, const VideoCaps& caps, const Colorimetry& colorimetry, const Settings& settings) {
  if (caps.memory == Memory::kNvmm) {
    throw Failure(GST_STREAM_ERROR_FORMAT, "An overlay cannot be drawn on NVMM memory; draw it on system memory first");
  }
  while (GstVideoOverlayCompositionMeta* meta = gst_buffer_get_video_overlay_composition_meta(buffer)) {
    const Composition overlay = for_output(meta->overlay, colorimetry, settings);
    if (!gst_video_overlay_composition_blend(overlay.get(), VideoFrame(buffer, caps.info, GST_MAP_READWRITE).get())) {
      throw Failure(GST_STREAM_ERROR_FORMAT, std::string("An overlay cannot be drawn on ") + caps.info.finfo->name);
    }
    gst_buffer_remove_video_overlay_composition_meta(buffer, meta);
  }
}

}  // namespace tonemap::gst
