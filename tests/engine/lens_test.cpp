// The correction of a lens. tests/python/test_lens.py compares it with OpenCV's.
#include <cmath>
#include <random>

#include "core/format/pixel_format.h"
#include "tests/reference/geometry/lens.h"
#include "tests/support/backends.h"

namespace test::lens_test {
namespace {

TEST_BOTH_ENGINES(Lenses);

const Video kCamera{"NV12", 240, 160};
const Video kGrey = kCamera.as("GRAY8", kFullRange709);
const std::string kFisheye = "lens-model=fisheye lens-matrix=<50,50,119.5,79.5> lens-distortion=<0,0,0,0> ";

struct Drawn {
  Video output;
  std::string geometry;
};

Drawn draw_case(const Video& input, unsigned seed) {
  std::mt19937 random(seed);
  const auto pick = [&](const std::vector<std::string>& choices) { return choices[random() % choices.size()]; };
  std::vector<tonemap::PixelFormat> formats;
  std::ranges::copy_if(tonemap::pixel_formats(), std::back_inserter(formats), &tonemap::PixelFormat::is_writable);
  const tonemap::PixelFormat& format = formats[seed % formats.size()];
  Video output = input.as(format.name, format.family == tonemap::Family::kRgb ? "sRGB" : "bt709");
  output.chroma_site = pick({"jpeg", "mpeg2", "dv"});
  if (random() % 2 == 0) {
    output = output.sized(
        20 + static_cast<int>(random() % 150),
        (4 * (5 + static_cast<int>(random() % 30))) - (input.interlaced ? 0 : static_cast<int>(random() % 2)));
  }
  return {output, pick({"lens-model=fisheye lens-distortion=<-0.04,0.02,-0.026,0.008>",
                        "lens-model=radial lens-distortion=<-0.25,0.06,0.002,-0.001>",
                        "lens-model=radial lens-distortion=<0.3,0.1,0,0.003,0.01,0.2,0.05,0.002>"}) +
                      " lens-matrix=<70,73,52.3,33.8> lens-zoom=" + pick({"1", "0.6", "2"}) + " lens-view=" +
                      pick({"<>", "<>", "<12,-7,33>"}) + " fill-color=" + pick({"<>", "<0.45,0.2,0.9>"}) +
                      pick({"", "", " crop=<11,5,70,52>"}) + " video-direction=" +
                      pick({"identity", "identity", "180", "horiz",
                            input.interlaced ? "vert" : pick({"90r", "90l", "ul-lr", "ur-ll"})})};
}

TEST_P(Lenses, RandomCasesMatchTheReferenceAndKeepToTheirPlanes) {
  const int first_seed = from_environment("TONEMAP_RANDOM_SEED", 1);
  for (int seed = first_seed; seed < first_seed + (from_environment("TONEMAP_RANDOM_CASES", 300) / 3); ++seed) {
    const Video input{"P010_10LE", 101 + (seed % 4), 72, kPq, "mpeg2", seed % 7 == 0};
    const auto [output, geometry] = draw_case(input, seed);
    SCOPED_TRACE("seed " + std::to_string(seed) + ": " + geometry + "\n" + output.caps());
    const std::string curve =
        with(seed % 5 == 0 ? "method=hable source-peak=1000 sharpen=1 " : "method=hable source-peak=1000 ");
    const Picture codes = input.encode(with_noise(landscape(input.width, input.height, seed), 0.1, seed));
    const Layout input_layout(input);
    const Layout output_layout(output, 4 * (1 + (seed % 5)));
    Bytes bytes = pack(codes, input, input_layout);
    Bytes written(output_layout.size_bytes, Layout::kGuardByte);
    Direct(curve + geometry, input, output, [&](tonemap::StreamConfig& config) {
      config.uses_quick_paths = seed % 6 != 0;
    }).process(bytes, input_layout, written, output_layout);
    EXPECT_EQ(damaged_guard_bytes(written, output, output_layout), 0);
    const Picture rendered =
        Direct(curve, input, output.sized(input.width, input.height), [&](tonemap::StreamConfig& config) {
          config.uses_quick_paths = seed % 6 != 0;
        }).process(codes);
    const Picture shown = unpack(written, output, output_layout);
    Picture wanted = reference::through_lens(rendered, output.encoding(), reference::Options(geometry));
    wanted[3] = Plane(shown[3].width, shown[3].height, rendered[3].cells.empty() ? 0 : rendered[3].at(0, 0));
    EXPECT_TRUE(matches(shown, {wanted}, output, 1));
  }
}

TEST_P(Lenses, ALensThatBendsNothingKeepsThePicture) {
  const Video mosaic = kCamera.as("rggb12le", "");
  const Picture counts = recorded(room({0.2, 0.3, 0.1}), mosaic, {{2, 1, 1.5}, 240});
  for (const Video& output : {kCamera, kCamera.as("RGB", "sRGB")}) {
    EXPECT_EQ(largest_difference(render(counts, mosaic, output, "lens-model=radial lens-matrix=<200,200,100,90>"),
                                 render(counts, mosaic, output)),
              0);
  }
}

TEST_P(Lenses, WhatShrinksDoesNotAlias) {
  const Video input = kGrey.sized(1200, 800);
  const Picture grating{
      Plane::of(1200, 800, [](int x, int y) { return std::round(128 + (100 * std::sin((2.2 * x) + (0.7 * y)))); })};
  const std::string lens = "method=none lens-model=radial lens-matrix=<900,900,600,400> lens-distortion=<-0.1,0,0,0> ";
  for (const auto& [output, more] :
       {std::pair<Video, std::string>{input, "lens-zoom=0.3"}, {kGrey, ""}, {kGrey.sized(48, 32), ""}}) {
    const Plane shown = render(grating, input, output, lens + more)[0];
    EXPECT_LE(
        deviation(crop(shown, {output.width * 2 / 5, output.height * 2 / 5, output.width / 5, output.height / 5})), 3)
        << output.width;
  }
}

TEST_P(Lenses, BeyondTheFoldThereIsTheFillColor) {
  // This model folds back at 0.82 focal lengths, which is 41 pixels here.
  const Plane shown = render(Picture{Plane(240, 160, 200)}, kGrey, kGrey,
                             "method=none lens-model=radial lens-matrix=<50,50,119.5,79.5> "
                             "lens-distortion=<-0.5,0,0,0> fill-color=<0.2,0.2,0.2>")[0];
  shown.each([&](int x, int y) {
    const double radius = std::hypot(x - 119.5, y - 79.5);
    if (std::abs(radius - 40.8) > 0.5) {
      ASSERT_EQ(shown.at(x, y), radius < 40.8 ? 200 : 51) << x << " " << y;
    }
  });
}

TEST_P(Lenses, TheDarkCornersOfAFisheyeAreNotMetered) {
  const Picture circle{
      Plane::of(240, 160, [](int x, int y) { return std::hypot(x - 119.5, y - 79.5) < 76 ? 150 : 20; })};
  for (const char* view : {"", "lens-zoom=0.2", "lens-view=<60,30,0>"}) {
    Direct engine(with(kFisheye + "post-messages=true " + view), kGrey, kGrey);
    const Picture shown = engine.process(circle);
    EXPECT_EQ(shown[0].at(120, 80), render(Picture{Plane(240, 160, 150)}, kGrey, kGrey)[0].at(120, 80)) << view;
  }
}

TEST_P(Lenses, TransparentColorsDoNotBleed) {
  const Video rgba = kCamera.as("RGBA", "sRGB");
  const auto halves = [](double left, double right) {
    return Plane::of(240, 160, [&](int x, int) { return x < 100 ? left : right; });
  };
  const Picture shown = render(Picture{halves(0, 255), halves(200, 0), halves(0, 0), halves(255, 0)}, rgba, rgba,
                               kFisheye + "method=none");
  shown[3].each([&](int x, int y) { ASSERT_LE(shown[3].at(x, y) > 10 ? shown[0].at(x, y) : 0, 1); });
}

TEST_BOTH_BACKENDS(LensElement);

TEST_P(LensElement, RegionsAndThePointerFollowAViewThatChanges) {
  Rig rig(with(kFisheye), kCamera, kCamera, Source::kFile);
  for (const char* view : {"lens-view=<>", "lens-view=<25,-10,40>"}) {
    rig.set(view);
    Buffer input = to_buffer(kCamera.encode(with_patch(flat(kCamera, 1), {130, 84, 20, 16}, 200)), kCamera);
    gst_buffer_add_video_region_of_interest_meta(input.get(), "lamp", 130, 84, 20, 16);
    gst_buffer_add_video_region_of_interest_meta(input.get(), "unseen", 0, 0, 20, 20);
    const Buffer output = rig.push(std::move(input));
    ASSERT_EQ(gst_buffer_get_n_meta(output.get(), GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE), 1);
    const auto* lamp = gst_buffer_get_video_region_of_interest_meta_id(output.get(), 0);
    const Plane luma = to_picture(output.get(), kCamera)[0];
    tonemap::Bounds bright;
    luma.each([&](int x, int y) {
      if (luma.at(x, y) > 140) bright.add({x + 0.5, y + 0.5});
    });
    const tonemap::Rect wanted = bright.within({0, 0, 240, 160});
    EXPECT_NEAR(lamp->x, wanted.x, 2);
    EXPECT_NEAR(lamp->y, wanted.y, 2);
    EXPECT_NEAR(lamp->x + lamp->w, wanted.right(), 2);
    EXPECT_NEAR(lamp->y + lamp->h, wanted.bottom(), 2);

    while (GstEvent* earlier = gst_harness_try_pull_upstream_event(rig.harness())) gst_event_unref(earlier);
    gst_harness_push_upstream_event(rig.harness(), gst_navigation_event_new_mouse_move(wanted.x + (wanted.width / 2.0),
                                                                                       wanted.y + (wanted.height / 2.0),
                                                                                       GST_NAVIGATION_MODIFIER_NONE));
    const tonemap::gst::MiniRef<GstEvent> event(gst_harness_pull_upstream_event(rig.harness()));
    tonemap::Position pointer;
    ASSERT_TRUE(gst_navigation_event_get_coordinates(event.get(), &pointer.x, &pointer.y));
    EXPECT_LE(std::hypot(pointer.x - 140, pointer.y - 92), 3);
  }
}

TEST_P(LensElement, HdrOnlyKeepsTheLens) {
  const Picture codes = kCamera.encode(dimmed(room({0.2, 0.3, 0.1}), kWhiteNits));
  EXPECT_EQ(largest_difference(render(codes, kCamera, kCamera, kFisheye + "hdr-only=true"),
                               render(codes, kCamera, kCamera, kFisheye + "method=none")),
            0);
}

}  // namespace
}  // namespace test::lens_test
