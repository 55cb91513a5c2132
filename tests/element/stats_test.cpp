// Statistics and probes.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests/reference/filters.h"
#include "tests/reference/tonemapper.h"
#include "tests/support/backends.h"

namespace test::stats_test {
namespace {

TEST_BOTH_BACKENDS(Stats);

const Video kHdr{"P010_10LE", 160, 90, kPq};
const Video kSdr = kHdr.as("NV12");

Plane input_nits(const Picture& codes, const Video& input) {
  Plane levels = reference::Tonemapper(input.encoding(), kSdr.encoding(), reference::Options("")).block_levels(codes);
  for (double& level : levels.cells) level *= kWhiteNits;
  return levels;
}

// Where bin `index` starts, as the manual tells.
double bin_start(const Structure& stats, double index) {
  const double share = index / static_cast<double>(numbers(stats, "histogram").size());
  const double offset = number(stats, "axis-offset");
  const double low = number(stats, "axis-min") + offset;
  const double high = number(stats, "axis-max") + offset;
  const bool logarithmic = std::string(gst_structure_get_string(stats.get(), "axis-scale")) == "log";
  return (logarithmic ? low * std::pow(high / low, share) : std::lerp(low, high, share)) - offset;
}

TEST_P(Stats, RangeAndHistogramMatchTheReference) {
  const Picture codes = kHdr.encode(landscape(160, 90));
  const Plane nits = input_nits(codes, kHdr);
  for (const std::string method : {"auto", "adaptive", "none", "equalize bins=300"}) {
    Rig rig(with("post-messages=true method=" + method), kHdr, kSdr);
    rig.process(codes);
    const Structure stats = std::move(rig.finish().at(0));
    EXPECT_NEAR(number(stats, "min") / percentile(nits, 0), 1, 1e-3) << method;
    EXPECT_NEAR(number(stats, "max") / percentile(nits, 100), 1, 1e-3) << method;
    EXPECT_NEAR(number(stats, "mean") / mean(nits), 1, 1e-3) << method;
    const std::vector<double> histogram = numbers(stats, "histogram");
    EXPECT_EQ(std::reduce(histogram.begin(), histogram.end()), 160 * 90);
    for (int bin = 10; bin < std::ssize(histogram); bin += 37) {
      const double edge = bin_start(stats, bin);
      EXPECT_NEAR(std::reduce(histogram.begin(), histogram.begin() + bin),
                  std::ranges::count_if(nits.cells, [&](double value) { return value < edge; }), 12)
          << method;
    }
  }
}

TEST_P(Stats, TheCurveIsWhatGreysBecome) {
  const Video input{"RGBA_F32LE", 64, 8, kLinearRgb};
  Rig rig(with("post-messages=true method=hable source-peak=2000"), input, input.as("RGBA", "sRGB"));
  rig.process(flat(input, 10));
  const Structure stats = std::move(rig.finish().at(0));
  for (const int bin : {200, 400, 566, 650}) {
    const Picture grey =
        render(flat(input, bin_start(stats, bin)), input, input.as("RGBA", "sRGB"), "method=hable source-peak=2000");
    EXPECT_NEAR(255 * numbers(stats, "curve").at(bin), grey[0].at(0, 0), 0.6);
  }
}

TEST_P(Stats, SensorsReportCounts) {
  const Video sensor{"GRAY16_LE", 160, 120, ""};
  const Picture counts = thermal_scene(160, 120, 7000, 7500);
  Rig rig(with("post-messages=true probe-points=<<50,50>> probe-size=1"), sensor, sensor.as("GRAY8"));
  rig.process(counts);
  const Structure stats = std::move(rig.finish().at(0));
  EXPECT_STREQ(gst_structure_get_string(stats.get(), "unit"), "counts");
  EXPECT_NEAR(number(stats, "min"), percentile(counts[0], 0), 0.01);
  EXPECT_NEAR(number(stats, "mean"), mean(counts[0]), 0.01);
  EXPECT_NEAR(number(stats, "probe-luminance"), counts[0].at(50, 50), 0.01);
}

TEST_P(Stats, ProbesAndSharpnessMatchTheReference) {
  const Picture codes = kHdr.encode(landscape(160, 90));
  for (const Video& output : {kSdr, kHdr.as("BGRA", "sRGB"), kHdr.as("GRAY8")}) {
    Rig rig(with("post-messages=true sharpen=1 probe-points=<<80,45>,<3,85>,<159,0>>"), kHdr, output);
    const Picture values = reference::values_of(rig.process(codes), output.encoding());
    const Structure stats = std::move(rig.finish().at(0));
    const double codes_per_value = output.encoding().full_range ? 255 : 219;
    EXPECT_NEAR(number(stats, "sharpness"),
                codes_per_value * mean(reference::gradient_magnitude(reference::luma_of(values, output.encoding()))),
                0.01);

    const Image rgb = reference::signals_of(values, output.encoding(), false);
    for (std::size_t probe = 0;
         const reference::Region& square : {reference::Region{70, 35, 20, 20}, {0, 75, 13, 15}, {149, 0, 11, 10}}) {
      for (std::size_t channel = 0; channel < 3; ++channel) {
        const Plane plane = Plane::of(160, 90, [&](int x, int y) { return reference::clipped(rgb.at(x, y))[channel]; });
        EXPECT_NEAR(numbers(stats, "probe-colors").at((3 * probe) + channel), mean(crop(plane, square)), 1e-4);
      }
      EXPECT_NEAR(numbers(stats, "probe-luminance").at(probe++) / mean(crop(input_nits(codes, kHdr), square)), 1, 1e-3);
    }
    EXPECT_TRUE(rig.log().warnings().empty());
  }
}

TEST_P(Stats, SampledSharpnessOfALargeFrameIsCloseToTheWhole) {
  const Video video{"GRAY8", 1280, 720, kFullRange709};
  const Picture codes{Plane::of(1280, 720, [](int x, int y) {
    return std::round(128 + (60 * std::sin(x * x / 9000.0)) + (x / 8 % 2 * 9) + (y / 16 % 2 * 5));
  })};
  Rig rig(with("post-messages=true method=none"), video, video);
  rig.process(codes);
  EXPECT_NEAR(number(rig.finish().at(0), "sharpness") / mean(reference::gradient_magnitude(codes[0])), 1, 0.02);
}

TEST_P(Stats, AllProbesAreReadAndOneOutsideWarnsOnce) {
  std::string points = "<<160,3>";
  for (int index = 1; index < 256; ++index) {
    points += ",<" + std::to_string(index % 160) + "," + std::to_string(index % 90) + ">";
  }
  Rig rig(with("post-messages=true probe-points=" + points + ">"), kHdr, kSdr);
  for (int frame = 0; frame < 3; ++frame) rig.process(flat(kHdr, 100));
  const std::vector<double> nits = numbers(rig.finish().at(2), "probe-luminance");
  ASSERT_EQ(nits.size(), 256U);
  EXPECT_EQ(nits.front(), 0);
  EXPECT_NEAR(nits.back(), 100, 1);
  EXPECT_TRUE(says_once(rig.log().warnings(), "<160,3>"));
}

TEST_P(Stats, EachFrameReportsOnceWithItsTimestampAndOnlyWhenAsked) {
  Rig rig(with(), kHdr, kSdr);
  const auto latest = [&] {
    GstStructure* stats = nullptr;
    g_object_get(rig.element(), "stats", &stats, nullptr);
    return Structure(stats);
  };
  const Picture quiet = rig.process(flat(kHdr, 1));
  EXPECT_FALSE(latest());
  rig.set("post-messages=true");
  EXPECT_TRUE(rig.process(flat(kHdr, 1)) == quiet);
  for (int frame = 2; frame <= 20; ++frame) rig.process(flat(kHdr, frame));
  rig.set("post-messages=false");
  rig.process(flat(kHdr, 99));
  const std::vector<Structure> messages = rig.finish();
  ASSERT_EQ(messages.size(), 20U);
  for (int frame = 1; const Structure& stats : messages) {
    EXPECT_NEAR(number(stats, "timestamp"), frame * 1e9 / 30, 1);
    EXPECT_NEAR(number(stats, "mean") / frame++, 1, 0.01);
  }
  EXPECT_TRUE(gst_structure_is_equal(latest().get(), messages.back().get()));
}

}  // namespace
}  // namespace test::stats_test
