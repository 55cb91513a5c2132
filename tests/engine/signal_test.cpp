// Signals at and beyond the ends of their range, and chroma that has to be subsampled.
#include <algorithm>
#include <cmath>

#include "tests/support/backends.h"

namespace test::signal_test {
namespace {

TEST_BOTH_ENGINES(Signal);

// Stripes of these luma codes, 8 pixels wide.
Picture luma_stripes(const Video& video, const std::vector<double>& codes) {
  Picture picture = video.encode(flat(video, 0));
  picture[0] = Plane::of(video.width, video.height, [&](int x, int) { return codes.at(x / 8); });
  return picture;
}

TEST_P(Signal, SuperWhitesReachTheCurve) {
  const Video sdr{"NV12", 24, 8};
  const Video hlg{"P010_10LE", 24, 8, kHlg};
  for (const std::string method : {"auto", "none", "hable"}) {
    for (const Plane& luma : {render(luma_stripes(sdr, {235, 245, 254}), sdr, sdr, "exposure=-1 method=" + method)[0],
                              render(luma_stripes(hlg, {940, 980, 1019}), hlg, hlg.as("P010_10LE"),
                                     method == "none" ? "method=none exposure=-4" : "method=" + method)[0]}) {
      EXPECT_LT(luma.at(0, 0), luma.at(8, 0)) << method;
      EXPECT_LT(luma.at(8, 0), luma.at(16, 0)) << method;
    }
  }
}

TEST_P(Signal, WithNoEffectCodesBeyondBlackAndWhiteComeThrough) {
  const Video input{"NV12", 16, 8};
  for (const char* idle : {"strength=0", "method=none"}) {
    for (const Video& output : {input, input.as("YUY2"), input.as("I420", "2:4:5:1")}) {
      const Plane luma = render(luma_stripes(input, {250, 4}), input, output, idle)[0];
      EXPECT_EQ(luma.at(0, 0), 250) << idle << " " << output.caps();
      EXPECT_EQ(luma.at(8, 0), 4) << idle << " " << output.caps();
    }
  }
}

TEST_P(Signal, LightWithANegativeLuminanceKeepsItsColour) {
  const Video input{"RGBA_F32LE", 32, 32, kLinearRgb};
  Image scene = flat(input, 40);
  scene.at(16, 16) = reference::scaled({-0.32, -0.32, 4}, kWhiteNits);
  for (const std::string method : {"auto", "natural", "bt2390"}) {
    const Picture output = render(scene, input, input.as("RGBA", "sRGB"), "method=" + method);
    EXPECT_GE(output[2].at(16, 16), 220) << method;
    EXPECT_LE(std::max(output[0].at(16, 16), output[1].at(16, 16)), 110) << method;
  }
}

TEST_P(Signal, SubnormalHalfFloatsAreLight) {
  const Video input{"RGBA_F16LE", 16, 8, kLinearRgb};
  EXPECT_EQ(mean(render(flat(input, 3e-5 * kWhiteNits), input, input.as("RGBA", "sRGB"), "method=none exposure=10")[1]),
            49);
}

TEST_P(Signal, SubsamplingLosesNoColumnOrRow) {
  const Video input{"RGB", 16, 16, kVideoRgb};
  for (const char* site : {"jpeg", "mpeg2", "dv"}) {
    for (const int across : {0, 1}) {
      const Image stripes = Image::of(16, 16, [&](int x, int y) {
        return (across == 1 ? x : y) % 2 == 0 ? Rgb{kWhiteNits, 0, 0} : Rgb{0, 0, kWhiteNits};
      });
      Video output = input.as("NV12");
      output.chroma_site = site;
      const Picture result = render(stripes, input, output, "method=linear");
      EXPECT_NEAR(mean(result[1]), (102 + 240) / 2.0, 1) << site;
      EXPECT_NEAR(mean(result[2]), (240 + 118) / 2.0, 1) << site;
    }
  }
}

}  // namespace
}  // namespace test::signal_test
