// Log footage: camera-log, and a maker's table in its place.
#include <cmath>
#include <random>

#include "tests/support/backends.h"

namespace test::camera_log_test {
namespace {

TEST_BOTH_BACKENDS(CameraLog);

const Video kLog{"I422_10LE", 512, 16, kFullRange709, "mpeg2"};
const Video kSdr = kLog.as("NV12");
const Video kHdr = kLog.as("P010_10LE", kPq);
const std::string kSony = "camera-log=slog3-cine ";

// The full-range code of S-Log3 for scene light above its toe.
double s_log3(double light) { return 420 + (261.5 * std::log10((light + 0.01) / 0.19)); }

// The left half has one code, and the right half another.
Picture greys(double left, double right, const Video& video = kLog) {
  Picture codes = video.encode(flat(video, 0));
  codes[0].each([&](int x, int y) { codes[0].at(x, y) = std::round(x < video.width / 2 ? left : right); });
  return codes;
}

double signal_at(const Picture& codes, const Video& video, int x) {
  return reference::values_of(codes, video.encoding())[0].at(x, 4);
}

TEST_P(CameraLog, TheMakersCodesGiveTheirLight) {
  struct Published {
    const char* curve;
    double black;  // 10-bit codes of a reflectance of 0, 18% and 90%
    double grey;
    double white;
  };
  for (const auto& [curve, black, grey, white] : std::vector<Published>{{"apple-log", 154, 500, 697},
                                                                        {"apple-log2", 154, 500, 697},
                                                                        {"slog2", 90, 347, 582},
                                                                        {"slog3", 95, 420, 598},
                                                                        {"slog3-cine", 95, 420, 598},
                                                                        {"logc3", 95, 400, 572},
                                                                        {"logc4", 95, 285, 428},
                                                                        {"vlog", 128, 433, 602},
                                                                        {"clog2", 95, 407, 575},
                                                                        {"clog3", 128, 351, 577},
                                                                        {"dlog", 95, 408, 586},
                                                                        {"nlog", 127, 372, 603},
                                                                        {"flog", 95, 470, 705},
                                                                        {"flog2", 95, 400, 570},
                                                                        {"log3g10", 94, 341, 494}}) {
    const std::string property = std::string("camera-log=") + curve;
    const Picture lit = render(greys(grey, white), kLog, kHdr, property);
    EXPECT_NEAR(reference::pq_nits(signal_at(lit, kHdr, 8)), 25.9, 0.4) << curve;
    EXPECT_NEAR(reference::pq_nits(signal_at(lit, kHdr, 500)), 178.9, 2.5) << curve;
    const Picture dark = render(greys(black, 0), kLog, kHdr, property);
    EXPECT_LE(reference::pq_nits(signal_at(dark, kHdr, 8)), 0.005) << curve;
    EXPECT_EQ(signal_at(dark, kHdr, 500), 0) << curve;
  }
}

TEST_P(CameraLog, AGreyCardStaysWhereItWasExposedWhileHighlightsAdapt) {
  const Video hlg = kHdr.as(kHdr.format, kHlg);
  for (const double around : {0.003, 0.18, 4.0, 30.0}) {
    Picture codes = greys(s_log3(around), s_log3(around));
    codes[0].each([&](int x, int y) {
      if (x < 32) codes[0].at(x, y) = 420;
      if (x >= 480) codes[0].at(x, y) = std::round(s_log3(around / 2));
    });
    const Picture sdr = render(codes, kLog, kSdr, kSony);
    EXPECT_NEAR(signal_at(sdr, kSdr, 8), 0.42, 0.04) << around;
    EXPECT_GE(sdr[0].at(200, 4) - sdr[0].at(500, 4), 3) << around;
    EXPECT_NEAR(reference::pq_nits(signal_at(render(codes, kLog, kHdr, kSony), kHdr, 8)), 26, 0.5) << around;
    EXPECT_NEAR(signal_at(render(codes, kLog, hlg, kSony), hlg, 8), 0.38, 0.005) << around;
  }
}

TEST_P(CameraLog, AStopOfExposureIsAStopInTheScene) {
  for (const Video& output : {kSdr, kHdr}) {
    for (const double stops : {-2, 1}) {
      const double gain = std::exp2(stops);
      const Picture pushed = render(greys(420, s_log3(3)), kLog, output, kSony + "exposure=" + std::to_string(stops));
      const Picture reshot = render(greys(s_log3(0.18 * gain), s_log3(3 * gain)), kLog, output, kSony);
      EXPECT_LE(largest_difference(pushed, reshot), 2) << stops;
    }
    EXPECT_EQ(signal_at(render(greys(95, 420), kLog, output, kSony + "exposure=2"), output, 8), 0);
  }
}

TEST_P(CameraLog, OnlyTheRangeAndTheMatrixTagsCount) {
  const Picture wanted = render(greys(420, 700), kLog, kSdr, kSony);
  for (const char* tags : {"1:3:14:7", "1:3:15:7", "1:3:10:4", "1:3:0:0"}) {
    EXPECT_EQ(render(greys(420, 700), kLog.as(kLog.format, tags), kSdr, kSony + "hdr-only=true"), wanted) << tags;
  }
  const Video limited = kLog.as(kLog.format, "bt709");
  const auto code = [](double full) { return 64 + (876 * full / 1023); };
  EXPECT_LE(largest_difference(render(greys(code(420), code(700)), limited, kSdr, kSony), wanted), 1);
}

// In a camera's gamut, such a colour has a luminance below 0.
TEST_P(CameraLog, ABlueLedKeepsItsShading) {
  for (const Video& input : {kLog, kLog.as("P010_10LE", kFullRange709)}) {
    const Image signals = Image::of(input.width, input.height, [](int x, int) {
      const double blue = 0.3 * std::exp2(x / 128.0);
      return Rgb{s_log3(0.04 * blue) / 1023, s_log3(0.1 * blue) / 1023, s_log3(blue) / 1023};
    });
    Picture codes = reference::codes_of(reference::values_of(signals, input.encoding()), input.encoding());
    for (Plane& plane : codes) std::ranges::for_each(plane.cells, [](double& code) { code = std::round(code); });
    for (const Video& output : {kSdr, kSdr.as("RGBA", kVideoRgb), kSdr.sized(128, 4)}) {
      const Image shown = reference::signals_of(
          reference::values_of(render(codes, input, output, kSony), output.encoding()), output.encoding());
      Rgb before{};
      for (int x = output.width / 16; x < output.width; x += output.width / 4) {
        const Rgb& rgb = shown.at(x, 2);
        EXPECT_GE(rgb[0] + rgb[1] + rgb[2], before[0] + before[1] + before[2] + 0.04) << x << output.format;
        EXPECT_GE(rgb[2], std::max(rgb[0], rgb[1]) + 0.15) << x << output.format;
        before = rgb;
      }
    }
  }
}

TEST_P(CameraLog, NoiseAroundBlackStaysBlackAndNeutral) {
  std::mt19937 random(from_environment("TONEMAP_SEED", 1));
  std::normal_distribution<double> noise(0, 4);
  Picture codes = greys(95, s_log3(4));
  for (Plane& plane : codes) {
    std::ranges::for_each(plane.cells, [&](double& code) { code += std::round(noise(random)); });
  }
  const Video output = kSdr.as("RGBA", kVideoRgb);
  const Picture shown = render(codes, kLog, output, kSony);
  const auto channel = [&](int index) { return mean(crop(shown[index], {0, 0, 240, 16})); };
  EXPECT_LE(channel(1), 3);
  EXPECT_NEAR(channel(0), channel(1), 1.5);
  EXPECT_NEAR(channel(2), channel(1), 1.5);
}

TEST_P(CameraLog, AMakersTableGetsTheClipsCodesAndGivesSdr) {
  const Scratch scratch;
  const std::string table = "method=none lut-file=" + scratch.write("a.cube", "LUT_1D_SIZE 2\n0 0 0\n1 1 1\n");
  for (const std::string tags : {"", " input-colorimetry=bt709"}) {
    const Picture shown = render(greys(95, 900), kLog, kSdr, table + tags);
    EXPECT_NEAR(signal_at(shown, kSdr, 8), 95.0 / 1023, 0.004) << tags;
    EXPECT_NEAR(signal_at(shown, kSdr, 500), 900.0 / 1023, 0.004) << tags;
  }
  const std::string to_white =
      "method=none lut-file=" + scratch.write("b.cube", "LUT_1D_SIZE 3\n0 0 0\n1 1 1\n1 1 1\n");
  const Picture hdr = render(greys(256, 700), kLog, kHdr, to_white);
  EXPECT_NEAR(reference::pq_nits(signal_at(hdr, kHdr, 8)), kWhiteNits * std::pow(0.5, 2.4), 0.5);
  EXPECT_NEAR(reference::pq_nits(signal_at(hdr, kHdr, 500)), kWhiteNits, 2);
}

}  // namespace
}  // namespace test::camera_log_test
