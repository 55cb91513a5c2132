#include <algorithm>
#include <map>
#include <random>

#include "tests/bench/bench.h"
#include "tests/support/scenes.h"

namespace bench {
namespace {

// The scene is slow to draw, so it is drawn small, once, and enlarged.
const test::Picture& small_photo(const Video& video) {
  static std::map<std::string, test::Picture> photos;
  test::Picture& photo = photos[video.format + video.colorimetry];
  if (photo[0].cells.empty()) {
    photo = Video{video.format, 1280, 720, video.colorimetry}.encode(test::landscape(1280, 720));
  }
  return photo;
}

}  // namespace

Bytes make_frame(const Video& video, Content content, int index) {
  GstVideoInfo info;
  gst_video_info_set_format(&info, gst_video_format_from_string(video.format.c_str()), video.width, video.height);
  Bytes bytes(info.size);
  const tonemap::PixelFormat& format = *tonemap::find_pixel_format(video.format);
  const unsigned scale = 1U << (format.depth_bits - 8);
  std::minstd_rand random(index + 1);
  for (int component = 0; component < 3; ++component) {
    const test::Plane& photo = small_photo(video)[component];
    const tonemap::ComponentLayout& layout = format.components.at(component);
    const int width = GST_VIDEO_INFO_COMP_WIDTH(&info, component);
    const int height = GST_VIDEO_INFO_COMP_HEIGHT(&info, component);
    for (int y = 0; y < height; ++y) {
      std::uint8_t* sample =
          &bytes[info.offset[layout.plane] + (static_cast<std::size_t>(y) * info.stride[layout.plane]) + layout.offset];
      for (int x = 0; x < width; ++x, sample += layout.step) {
        unsigned code = 120 * scale;
        if (content == Content::kNoise) code = (16 * scale) + (random() % (220UL * scale));
        if (content == Content::kPhoto) {
          // With the grain of a camera.
          code = static_cast<unsigned>(photo.at(std::min((x + index) * photo.width / width, photo.width - 1),
                                                y * photo.height / height)) +
                 (random() % (scale + 2));
        }
        sample[0] = code << layout.shift_bits;
        if (scale > 1) sample[1] = (code << layout.shift_bits) >> 8U;
      }
    }
  }
  return bytes;
}

}  // namespace bench
