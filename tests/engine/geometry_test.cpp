// A render that is a window of the input, and an output that is the input's own memory.
#include <random>

#include "tests/support/backends.h"

namespace test::geometry_test {
namespace {

TEST_BOTH_ENGINES(Geometry);

Direct::Tweak window_at(const tonemap::Rect& window) {
  return [=](tonemap::StreamConfig& config) { config.window = window; };
}

TEST_P(Geometry, AWindowIsThatPartOfTheWholePicture) {
  std::mt19937 random(from_environment("TONEMAP_SEED", 1));
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  constexpr int kMargin = 2;  // chroma and the demosaic treat the window's edge as the frame's
  for (const Video& input : {Video{"P010_10LE", 528, 48, kPq}, Video{"v210", 528, 48, kHlg}, Video{"YUY2", 528, 48},
                             Video{"rggb12le", 528, 48, ""}, Video{"I420", 528, 48, "bt709", "jpeg", true}}) {
    const Image nits = with_noise(landscape(528, 48), 0.2, 1);
    const Picture codes = input.is_bayer() ? recorded(dimmed(nits, 1.0 / 500), input) : input.encode(nits);
    const Picture whole = render(codes, input, input.as("RGBA"), "method=adaptive");
    for (int round = 0; round < 3; ++round) {
      const tonemap::Rect window{24 * below(12), 4 * below(5), 16 + below(200), 12 + (4 * below(4))};
      Video output = input.as("RGBA");
      output.width = window.width;
      output.height = window.height;
      const Picture part = Direct(with("method=adaptive"), input, output, window_at(window)).process(codes);
      const reference::Region inner{kMargin, kMargin, window.width - (2 * kMargin), window.height - (2 * kMargin)};
      const Plane wanted = crop(whole[1], {window.x + kMargin, window.y + kMargin, inner.width, inner.height});
      EXPECT_LE(percentile(difference(crop(part[1], inner), wanted), 100), 1) << input.format << " at " << window.x;
    }
  }
}

TEST_P(Geometry, AWindowOutsideTheInputOrInsideAChromaBlockIsRefused) {
  const Video input{"NV12", 64, 36};
  const Video output{"NV12", 16, 16};
  for (const tonemap::Rect& window : {tonemap::Rect{56, 0, 16, 16}, {-2, 0, 16, 16}, {1, 0, 16, 16}, {0, 3, 16, 16}}) {
    Direct engine(with(), input, output, window_at(window));
    EXPECT_THROW(engine.process(landscape(64, 36)), std::runtime_error);
  }
}

TEST_P(Geometry, AFrameMayBeProcessedInPlace) {
  for (Video video :
       {Video{"P010_10LE", 530, 40, kPq, "cosited"}, Video{"RGBA", 67, 33, "sRGB"}, Video{"UYVY", 64, 36}}) {
    video.on_device = GetParam() == "cuda";
    const Video output = video.as(video.format, video.format == "RGBA" ? "sRGB" : "bt709");
    const std::string properties = "method=adaptive post-messages=true probe-points=<<9,9>>";
    const Picture codes = video.encode(with_noise(landscape(video.width, video.height), 0.2, 1));
    Direct apart(with(properties), video, output);
    const Picture wanted = apart.process(codes);

    const Layout layout(video);
    Bytes bytes = pack(codes, video, layout);
    Direct in_place(with(properties), video, output);
    in_place.process(bytes, layout, bytes, layout);
    EXPECT_EQ(in_place.engine().latest_path().stages().front(), "copy");
    EXPECT_EQ(unpack(bytes, output, layout), wanted) << video.format;
    EXPECT_EQ(in_place.reports().at(0).probes[0].input_level, apart.reports().at(0).probes[0].input_level);
  }
}

}  // namespace
}  // namespace test::geometry_test
