// PQ and HLG as output. Codes are 10-bit, limited range, unless they are RGB.
#include <cmath>

#include "tests/support/backends.h"

namespace test::hdr_output_test {
namespace {

TEST_BOTH_ENGINES(HdrOutput);

const Video kPqVideo{"P010_10LE", 64, 16, kPq};
const Video kHlgVideo = kPqVideo.as("P010_10LE", kHlg);

Picture grey_codes(const Video& video, double code) {
  Picture codes = video.encode(flat(video, 0));
  std::ranges::fill(codes[0].cells, code);
  return codes;
}

double pq_code(double nits) { return 64 + (876 * reference::pq_signal(nits)); }

TEST_P(HdrOutput, SdrWhiteIsReferenceWhite) {
  const Video sdr = kPqVideo.as("NV12");
  EXPECT_NEAR(mean(render(grey_codes(sdr, 235), sdr, kPqVideo, "method=none")[0]), 573, 1);
  EXPECT_NEAR(mean(render(grey_codes(sdr, 235), sdr, kHlgVideo, "method=none")[0]), 721, 1);
  EXPECT_NEAR(mean(render(grey_codes(sdr, 235), sdr, kPqVideo, "method=none reference-white=100")[0]), 509, 1);
  EXPECT_NEAR(mean(render(grey_codes(sdr, 235), sdr, kPqVideo)[0]), 573, 1);
}

TEST_P(HdrOutput, SdrIsOnlyConvertedUnlessAdaptiveIsAskedFor) {
  const Video sdr = kPqVideo.as("P010_10LE");
  EXPECT_NEAR(mean(render(grey_codes(sdr, 239), sdr, kPqVideo)[0]), 271, 1);
  EXPECT_NEAR(mean(render(grey_codes(sdr, 239), sdr, kPqVideo, "dehaze=1")[0]), 271, 1);
  EXPECT_GE(mean(render(grey_codes(sdr, 239), sdr, kPqVideo, "method=adaptive")[0]), 300);
}

TEST_P(HdrOutput, HlgThatIsOnlyConvertedKeepsItsSignalForAnyDisplay) {
  for (const std::string peak : {"400", "1000", "4000"}) {
    EXPECT_NEAR(mean(render(grey_codes(kHlgVideo, 721), kHlgVideo, kHlgVideo, "method=none target-peak=" + peak)[0]),
                721, 1);
  }
}

TEST_P(HdrOutput, HlgAndPqMeanTheSameLight) {
  EXPECT_NEAR(mean(render(grey_codes(kHlgVideo, 721), kHlgVideo, kPqVideo)[0]), 573, 1);
  EXPECT_NEAR(mean(render(grey_codes(kPqVideo, 509), kPqVideo, kHlgVideo)[0]), 616, 1);
}

TEST_P(HdrOutput, HlgComesBackFromPqInColour) {
  const Video hlg{"Y444_10LE", 160, 90, kHlg};
  const Video pq = hlg.as("Y444_10LE", kPq);
  Image nits = landscape(160, 90);
  for (Rgb& pixel : nits.cells) pixel = reference::scaled(pixel, std::min(1.0, 900 / std::ranges::max(pixel)));
  const Picture codes = hlg.encode(nits);
  EXPECT_LE(largest_difference(render(render(codes, hlg, pq), pq, hlg), codes), 2);
}

TEST_P(HdrOutput, ARampKeepsItsLightUpToAKneeAndEndsAtThePeak) {
  const Video video{"P010_10LE", 400, 16, kPq};
  std::vector<double> nits(400);
  for (std::size_t x = 0; x < nits.size(); ++x) nits[x] = 10.0 * static_cast<double>(x + 1);
  const Picture codes = video.encode(greys(video, nits));
  const Plane shown = render(codes, video, video, "target-peak=1000")[0];
  for (int x = 0; x < 40; ++x) EXPECT_EQ(shown.at(x, 0), codes[0].at(x, 0)) << x;
  for (int x = 1; x < 400; ++x) EXPECT_GE(shown.at(x, 0), shown.at(x - 1, 0)) << x;
  for (int x = 50; x < 400; x += 50) EXPECT_GT(shown.at(x + 49, 0), shown.at(x - 1, 0)) << x;
  EXPECT_NEAR(shown.at(399, 0), 723, 1);
}

TEST_P(HdrOutput, NoChannelPassesThePeak) {
  const Video input{"P010_10LE", 160, 90, kPq};
  for (const std::string& method : method_names()) {
    for (const int peak_nits : {100, 600}) {
      const Picture shown = render(dimmed(landscape(160, 90), 3), input, input.as("RGB10A2_LE", kPqRgb),
                                   "saturation=1.5 target-peak=" + std::to_string(peak_nits) + " method=" + method);
      for (int channel = 0; channel < 3; ++channel) {
        EXPECT_LE(percentile(shown[channel], 100), std::ceil(1023 * reference::pq_signal(peak_nits))) << method;
      }
    }
  }
}

TEST_P(HdrOutput, FloatsKeepTheirHighlights) {
  const Video floats = kPqVideo.as("RGBA_F16LE", kLinearRgb);
  const Plane shown = render(greys(floats, {20, 203, 500, 900}), floats, kPqVideo)[0];
  for (int x = 8; const double nits : {20, 203, 500, 900}) {
    EXPECT_NEAR(shown.at(std::exchange(x, x + 16), 8), pq_code(nits), 1);
  }
}

TEST_P(HdrOutput, RawCamerasKeepTheirHighlights) {
  const Video sensor{"rggb12le", 160, 90, ""};
  const Image light = with_patch(with_patch(dimmed(landscape(160, 90), 1e-4), {0, 0, 8, 8}, 0.5), {20, 0, 8, 8}, 0.9);
  const Plane shown = render(recorded(light, sensor), sensor, sensor.as("P010_10LE", kPq), "black-level=0")[0];
  EXPECT_GT(shown.at(4, 4), pq_code(kWhiteNits) + 30);
  EXPECT_GT(shown.at(24, 4), shown.at(4, 4) + 20);
}

TEST_P(HdrOutput, EveryMethodMatchesTheReference) {
  for (const std::string& method : method_names()) {
    for (const Video& input : {Video{"P010_10LE", 96, 54, kPq, "dv"}, Video{"I420_10LE", 96, 54, kHlg, "mpeg2"},
                               Video{"NV12", 96, 54}, Video{"RGBA_F32LE", 75, 41, kLinearRgb}}) {
      const Picture codes = input.encode(landscape(input.width, input.height));
      for (const Video& output : {input.as("P010_10LE", kHlg), input.as("BGR10A2_LE", "1:1:14:11")}) {
        const std::string properties = with("target-peak=800 method=" + method);
        EXPECT_TRUE(
            matches_reference(Direct(properties, input, output).process(codes), codes, input, output, properties))
            << method << " " << input.format << " " << output.format;
      }
    }
  }
}

}  // namespace
}  // namespace test::hdr_output_test
