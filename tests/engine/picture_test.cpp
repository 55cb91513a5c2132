// What single frames must look like.
#include <algorithm>
#include <cmath>
#include <set>

#include "tests/support/backends.h"

namespace test::picture_test {
namespace {

TEST_BOTH_ENGINES(Still);

const Video kHdr{"P010_10LE", 64, 64, kPq};
const Video kSdr = kHdr.as("NV12");

std::set<double> distinct(const Plane& plane) { return {plane.cells.begin(), plane.cells.end()}; }

Image ramp_to(const Video& video, double top_nits) {
  return Image::of(video.width, video.height, [&](int x, int) {
    return reference::scaled({1, 1, 1}, reference::pq_nits(reference::pq_signal(top_nits) * x / (video.width - 1)));
  });
}

TEST_P(Still, BlackStaysBlackAndAConstantStaysUniform) {
  for (const std::string& method : method_names()) {
    for (const Video& input : {kHdr, kHdr.as("P010_10LE", kHlg), kSdr, kHdr.as("RGBA_F32LE", kLinearRgb)}) {
      SCOPED_TRACE(method + " " + input.caps());
      const Picture black = render(flat(input, 0), input, kSdr, "dither=true method=" + method);
      EXPECT_EQ(distinct(black[0]), std::set{16.0});
      EXPECT_EQ(distinct(black[1]), std::set{128.0});
      const Picture constant = render(flat(input, {60, 40, 20}), input, kSdr, "method=" + method);
      EXPECT_EQ(distinct(constant[0]).size() + distinct(constant[1]).size() + distinct(constant[2]).size(), 3U);
      EXPECT_GT(constant[0].at(0, 0), 50);
    }
  }
}

TEST_P(Still, EqualizeGivesAConstantFrameThePlainRendition) {
  EXPECT_TRUE(render(flat(kHdr, 50), kHdr, kSdr, "method=equalize") ==
              render(flat(kHdr, 50), kHdr, kSdr, "method=none"));
}

TEST_P(Still, GreyStaysNeutralExactly) {
  const Video input{"P010_10LE", 1024, 8, kPq};
  for (const std::string& method : method_names()) {
    const Picture output = render(ramp_to(input, 10000), input, input.as("NV12"), "dither=true method=" + method);
    EXPECT_EQ(distinct(output[1]), std::set{128.0}) << method;
    EXPECT_EQ(distinct(output[2]), std::set{128.0}) << method;
  }
}

TEST_P(Still, BlackAndPeakReachTheEndsOfBothRanges) {
  for (const char* dither : {"dither=false", "dither=true"}) {
    for (const double peak_nits : {1000, 10000}) {
      const Image scene = greys(kHdr, {0, peak_nits});
      EXPECT_EQ(distinct(render(scene, kHdr, kSdr, dither)[0]), (std::set{16.0, 235.0}));
      EXPECT_EQ(distinct(render(scene, kHdr, kHdr.as("NV12", kFullRange709), dither)[0]), (std::set{0.0, 255.0}));
      EXPECT_EQ(distinct(render(scene, kHdr, kHdr.as("RGBA", "sRGB"), dither)[1]), (std::set{0.0, 255.0}));
      EXPECT_EQ(distinct(render(scene, kHdr, kHdr.as("P010_10LE"), dither)[0]), (std::set{64.0, 940.0}));
    }
  }
}

TEST_P(Still, FlatFramesOfAnySizeEqualThe64x64Result) {
  for (const std::string stage : {"", "method=adaptive blur=2 sharpen=1"}) {
    const Picture usual = render(flat(kHdr, {90, 50, 20}), kHdr, kSdr, stage);
    for (const auto& [width, height] : {std::pair{1, 1}, {3, 3}, {33, 17}, {6, 6}, {1920, 802}}) {
      for (const bool interlaced : {false, true}) {
        if (interlaced && width > 100) continue;
        const Video input{
            .format = "P010_10LE", .width = width, .height = height, .colorimetry = kPq, .interlaced = interlaced};
        const Picture result = render(flat(input, {90, 50, 20}), input, input.as("NV12"), stage);
        for (int index = 0; index < 3; ++index) {
          EXPECT_EQ(distinct(result[index]), distinct(usual[index])) << input.caps();
        }
      }
    }
  }
}

TEST_P(Still, Bt2390GivesTheCodesOfTheReport) {
  const Video input{"P010_10LE", 56, 8, kPq};
  const Plane luma = render(greys(input, {0, 1, 26, 100, 203, 500, 1000}), input, input.as("NV12"),
                            "method=bt2390 source-peak=1000")[0];
  for (int x = 0; const double code : {16, 40, 109, 179, 214, 233, 235}) EXPECT_NEAR(luma.at(8 * x++, 0), code, 1);
}

TEST_P(Still, HlgReferenceWhiteMatchesPq) {
  const Video hlg = kHdr.as("P010_10LE", kHlg);
  Picture three_quarters = hlg.encode(flat(hlg, 0));
  three_quarters[0] = Plane(64, 64, 64 + (0.75 * 876));
  EXPECT_NEAR(render(three_quarters, hlg, kSdr, "source-peak=1000")[0].at(0, 0),
              render(flat(kHdr, 203), kHdr, kSdr, "source-peak=1000")[0].at(0, 0), 2);
}

TEST_P(Still, SaturatedHighlightsRollOffInsteadOfClipping) {
  const Video input = kHdr.as("RGBA64_LE", kPqRgb);
  const Image reds = Image::of(64, 64, [](int x, int) { return reference::scaled({1, 0.1, 0.05}, 200 << (x / 16)); });
  const Plane luma = render(reds, input, kSdr)[0];
  for (int x = 16; x < 64; x += 16) EXPECT_GT(luma.at(x, 0), luma.at(x - 16, 0));
}

TEST_P(Still, DitherKeepsTheMeanOfASlowRamp) {
  const Video input{"Y444_16LE", 1024, 16};
  Picture codes = input.encode(flat(input, 0));
  codes[0] = Plane::of(1024, 16, [](int x, int) { return (100 * 256) + (4 * x); });
  for (const char* method : {"method=none", "method=linear"}) {
    const Plane means = reduced(render(codes, input, input.as("NV12"), std::string("dither=true ") + method)[0], 16);
    means.each([&](int x, int) {
      EXPECT_NEAR(means.at(x, 0), reduced(crop(codes[0], {16 * x, 0, 16, 16}), 16).at(0, 0) / 256, 0.25);
    });
  }
}

// How far a row ever lies below its highest code so far.
double deepest_fall(const Plane& row) {
  double highest = 0;
  double fall = 0;
  for (const double code : row.cells) {
    highest = std::max(highest, code);
    fall = std::max(fall, highest - code);
  }
  return fall;
}

TEST_P(Still, OutputNeverFallsAsInputRises) {
  for (const std::string& method : method_names()) {
    for (const Video& input : {Video{"P010_10LE", 876, 16, kPq}, Video{"P010_10LE", 876, 16, kHlg},
                               Video{"NV12", 256, 16}, Video{"RGBA_F32LE", 512, 16, kLinearRgb}}) {
      for (const double top_nits : {30, 1000, 10000}) {
        SCOPED_TRACE(testing::Message() << method << " " << input.caps() << " to " << top_nits);
        const auto row_in = [&](const Video& output) {
          return crop(render(ramp_to(input, top_nits), input, output, "method=" + method)[0], {0, 8, input.width, 1});
        };
        EXPECT_EQ(deepest_fall(row_in(input.as("GRAY8", ""))), 0);
        // The quick shaders of HDR video estimate their powers, so where a curve is flat they may round either way.
        const Plane luma = row_in(input.as("NV12"));
        EXPECT_LE(deepest_fall(luma), input.format == "P010_10LE" ? 1 : 0);
        EXPECT_GT(luma.cells.back(), luma.cells.front() + 30);
      }
    }
  }
}

TEST_P(Still, BarsNeitherSteerThePictureNorLeaveBlack) {
  const Video input{"P010_10LE", 320, 136, kPq};
  const Video boxed{"P010_10LE", 320, 184, kPq};
  const Picture picture = input.encode(landscape(320, 136));
  Picture with_bars;
  for (int index = 0; index < 3; ++index) {
    const Plane& plane = picture[index];
    const int bar_rows = index == 0 ? 24 : 12;
    with_bars[index] = Plane::of(plane.width, plane.height + (2 * bar_rows), [&](int x, int y) {
      if (y >= bar_rows && y < bar_rows + plane.height) return plane.at(x, y - bar_rows);
      return index == 0 ? 64.0 + ((x + y) % 5) : 512;
    });
  }
  for (const std::string method : {"natural", "bt2390", "adaptive", "hable"}) {
    const Plane luma = render(with_bars, boxed, boxed.as("NV12"), "method=" + method)[0];
    EXPECT_LE(mean(difference(crop(luma, {0, 24, 320, 136}),
                              render(picture, input, input.as("NV12"), "method=" + method)[0])),
              0.5)
        << method;
    EXPECT_LE(percentile(crop(luma, {0, 0, 320, 24}), 100), 17) << method;
  }
}

TEST_P(Still, WhatTheOutputMakesTransparentIsNotMetered) {
  const Video input = kHdr.as("RGBA64_LE", kPqRgb);
  const Video output = kHdr.as("RGBA", kVideoRgb);
  const auto half_hidden = [&](double hidden_nits) {
    Picture codes = input.encode(greys(input, {100, hidden_nits}));
    codes[3] = Plane::of(64, 64, [](int x, int) { return x < 32 ? 65535 : 0; });
    return codes;
  };
  EXPECT_NEAR(render(half_hidden(4000), input, output)[0].at(8, 8), 189, 1);
  for (const std::string& method : method_names()) {
    EXPECT_EQ(render(half_hidden(4000), input, output, "method=" + method)[0].at(8, 8),
              render(half_hidden(1), input, output, "method=" + method)[0].at(8, 8))
        << method;
  }
  EXPECT_LE(render(half_hidden(4000), input, output.as("RGB", kVideoRgb))[0].at(8, 8), 150)
      << "there all of it is seen";
}

TEST_P(Still, AdaptiveDoesNotMultiplyTheNoiseOfAFlatScene) {
  const Video input{"P010_10LE", 256, 144, kPq};
  const Image scene = with_noise(flat(input, 20), 0.02, 1);
  EXPECT_LE(deviation(render(scene, input, input.as("NV12"), "method=adaptive")[0]),
            1.5 * deviation(render(scene, input, input.as("NV12"), "method=none")[0]));
}

TEST_P(Still, AdaptiveShowsBrighterFlatFramesBrighter) {
  double previous = 0;
  Direct engine(with("method=adaptive adaptation-time=0"), kHdr, kSdr);
  for (int step = 0; step <= 200; ++step) {
    const double luma =
        engine.process(flat(kHdr, reference::pq_nits(reference::pq_signal(1000) * step / 200)))[0].at(32, 32);
    EXPECT_GE(luma, previous) << step;
    previous = luma;
  }
  EXPECT_GE(previous, 200);
}

TEST_P(Still, AdaptiveLeavesNoHaloAtAStep) {
  for (const int width : {256, 258, 260, 262, 1000, 1004, 1012, 1920, 1928}) {
    const Video input{"P010_10LE", width, 64, kPq};
    const Plane row =
        crop(render(greys(input, {5, 80}), input, input.as("NV12"), "method=adaptive")[0], {0, 32, width, 1});
    EXPECT_LE(row.cells.front() - percentile(row, 0), 3);
    EXPECT_LE(percentile(row, 100) - row.cells.back(), 3);
  }
}

TEST_P(Still, AdaptiveKeepsTheSunApartFromItsSky) {
  const Video input{"P010_10LE", 256, 144, kPq};
  const Image scene = with_patch(with_patch(landscape(256, 144), {0, 0, 256, 50}, 1000), {100, 20, 8, 8}, 8000);
  const Plane luma = render(scene, input, input.as("NV12"), "method=adaptive")[0];
  EXPECT_GE(luma.at(104, 24) - luma.at(90, 24), 4);
}

TEST_P(Still, AdaptiveLooksTheSameAtAnySize) {
  const auto at_width = [](int width) {
    const Video input{"P010_10LE", width, width / 10, kPq};
    return reduced(render(landscape(input.width, input.height), input, input.as("NV12"), "method=adaptive")[0],
                   width / 960);
  };
  EXPECT_LE(mean(difference(at_width(960), at_width(3840))), 2);
}

TEST_P(Still, ChromaSitingIsHonoured) {
  for (const auto& [site, second_pixel_share] : {std::pair{"jpeg", 0.0}, {"mpeg2", 0.5}}) {
    const Video input{"NV12", 8, 720, "bt709", site};
    Picture codes = input.encode(flat(input, 40));
    codes[2] = Plane::of(4, 360, [](int x, int) { return x < 2 ? 128 : 168; });
    const Plane red = render(codes, input, input.as("RGBA", kVideoRgb), "method=none")[0];
    EXPECT_NEAR(red.at(3, 0), std::lerp(red.at(2, 0), red.at(4, 0), second_pixel_share), 1) << site;
  }
}

TEST_P(Still, FalseColourDependsOnInputLuminanceAlone) {
  const Video output = kHdr.as("RGBA", "sRGB");
  const Picture colors = render(greys(kHdr, {2, 50, 4000, 50}), kHdr, output, "view=false-color");
  EXPECT_GT(colors[2].at(0, 0), colors[0].at(0, 0) + 100);
  EXPECT_GT(colors[1].at(16, 0), 240);
  EXPECT_GT(colors[0].at(32, 0), colors[2].at(32, 0) + 100);
  EXPECT_TRUE(colors ==
              render(greys(kHdr, {2, 50, 4000, 50}), kHdr, output, "view=false-color method=hable exposure=2"));
}

TEST_P(Still, TheScopeKeepsToItsCorner) {
  const Video input{"P010_10LE", 256, 144, kPq};
  Plane with_scope = render(landscape(256, 144), input, input.as("NV12"), "show-scope=true")[0];
  const Plane plain = render(landscape(256, 144), input, input.as("NV12"))[0];
  const reference::Region corner{0, 108, 64, 36};
  EXPECT_EQ(distinct(crop(with_scope, corner)).size(), 3U) << "panel, histogram and curve";
  plain.each([&](int x, int y) {
    if (corner.holds(x, y)) with_scope.at(x, y) = plain.at(x, y);
  });
  EXPECT_TRUE(with_scope == plain);
}

}  // namespace
}  // namespace test::picture_test
