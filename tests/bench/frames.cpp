#include <algorithm>
#include <map>
#include <mutex>
#include <random>

#include "tests/bench/bench.h"
#include "tests/support/scenes.h"

namespace bench {
namespace {

constexpr int kPhotoWidth = 1280;
constexpr int kPhotoHeight = 720;

test::Picture draw_photo(Video video) {
  static const test::Image kScene = test::landscape(kPhotoWidth, kPhotoHeight);
  video.width = kPhotoWidth;
  video.height = kPhotoHeight;
  if (video.is_bayer()) {
    return test::recorded(test::dimmed(kScene, 1e-3), video, {.gains = {2, 1, 1.6}, .black_counts = 64});
  }
  if (video.format.starts_with("GRAY16")) return test::thermal_scene(kPhotoWidth, kPhotoHeight, 7000, 9000);
  return video.encode(kScene);
}

// The scene is slow to draw, so it is drawn small, once, and enlarged.
const test::Picture& small_photo(const Video& video) {
  static std::mutex mutex;
  static std::map<std::string, test::Picture> photos;
  const std::scoped_lock lock(mutex);
  test::Picture& photo = photos[video.format + video.colorimetry];
  if (photo[0].cells.empty()) photo = draw_photo(video);
  return photo;
}

}  // namespace

Bytes make_frame(const Video& video, const test::Layout& layout, Content content, int index) {
  const tonemap::PixelFormat& format = *tonemap::find_pixel_format(video.format);
  const unsigned scale = format.color_components() == 1 ? 4 : 1U << (std::min(format.depth_bits, 16) - 8);
  const double top = std::exp2(format.depth_bits) - 1;
  const int block = video.is_bayer() ? 2 : 1;  // enlarged together, so that each sample keeps its colour
  std::minstd_rand random(index + 1);
  test::Picture codes;
  for (std::size_t component = 0; component < codes.size(); ++component) {
    const test::Plane& photo = small_photo(video)[component];
    if (photo.cells.empty()) continue;
    const int width = video.width * photo.width / kPhotoWidth;
    const int height = video.height * photo.height / kPhotoHeight;
    const auto place = [&](int at, int from, int to) {
      return (std::min(at * to / from, to - 1) / block * block) + (at % block);
    };
    codes[component] = test::Plane::of(width, height, [&](int x, int y) -> double {
      if (content == Content::kFlat) return 120 * scale;
      if (content == Content::kNoise) return static_cast<double>((16UL * scale) + (random() % (220UL * scale)));
      const double code = photo.at(place(x + (block * index), width, photo.width), place(y, height, photo.height));
      // With the grain of a camera.
      const auto grain = static_cast<double>(random() % (scale + 2));
      return format.is_float() ? code * (1 + (grain / top)) : std::min(code + grain, top);
    });
  }
  return test::pack(codes, video, layout);
}

tonemap::Settings with_probes(const Video& video, int count, int size_pixels) {
  tonemap::Settings settings{.report = true};
  settings.probe_size_pixels = size_pixels;
  for (int& index = settings.probes.count; index < count; ++index) {
    settings.probes.centres.at(index) = {((2 * index) + 1) * video.width / (2 * count),
                                         ((2 * (index * 7 % count)) + 1) * video.height / (2 * count)};
  }
  return settings;
}

}  // namespace bench
