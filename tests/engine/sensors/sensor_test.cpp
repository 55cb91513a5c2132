// Grey counts, of light and of heat; and haze.
#include <cmath>

#include "tests/support/backends.h"

namespace test::sensor_test {
namespace {

TEST_BOTH_ENGINES(Sensors);

const Video kSensor{"GRAY16_LE", 160, 120, ""};
const Video kGray = kSensor.as("GRAY8", kFullRange709);

// At a gain of 1, its sun clips and its deepest shadow is black.
Picture mono12(double gain) {
  return recorded(dimmed(with_patch(landscape(160, 120), {0, 112, 8, 8}, 0), gain / 600), kSensor,
                  {.black_counts = 64, .white_counts = 4095});
}

// From 7000 on the left to 7300 on the right, but for the first samples.
Picture thermal_ramp(double outlier_share = 0, double outlier_counts = 0) {
  return {Plane::of(160, 120, [&](int x, int y) {
    return (y * 160) + x < outlier_share * 160 * 120 ? outlier_counts : std::round(7000 + (300.0 * x / 159));
  })};
}

TEST_P(Sensors, LightHasTrueBlackAndWhite) {
  const Plane picture = render(mono12(1), kSensor, kGray)[0];
  EXPECT_LE(picture.at(3, 116), 10);
  EXPECT_GE(percentile(picture, 100), 250);
  EXPECT_NEAR(percentile(picture, 50), 120, 50);
}

TEST_P(Sensors, LightSettlesAtOnceAfterABlackFrameOrFiveStops) {
  const Picture settled = render(mono12(1), kSensor, kGray);
  for (const Picture& before : {mono12(0), Picture{Plane(160, 120, 0)}, mono12(1.0 / 32)}) {
    Direct engine(with(), kSensor, kGray);
    if (percentile(before[0], 100) <= 64) engine.process(mono12(1));
    engine.process(before);
    EXPECT_LE(largest_difference(engine.process(mono12(1)), settled), 2) << mean(before[0]);
  }
}

TEST_P(Sensors, FlickerLeavesTheShadowsOfLight) {
  for (const auto& [share, most_codes] : {std::pair{0.05, 3}, {0.08, 4}}) {
    Direct engine(with(), kSensor, kGray);
    Plane shadows;
    for (int frame = 0; frame < 30; ++frame) {
      shadows.cells.push_back(percentile(engine.process(mono12(1 + (share * std::sin(2.1 * frame))))[0], 2.5));
    }
    EXPECT_LE(percentile(shadows, 100) - percentile(shadows, 0), most_codes) << share;
  }
}

TEST_P(Sensors, TheKindDoesNotFlipInMidScene) {
  const auto kinds = [](const std::vector<Picture>& frames, const std::string& properties = "") {
    Direct engine(with("post-messages=true " + properties), kSensor, kGray);
    std::string letters;
    for (const Picture& frame : frames) {
      engine.process(frame);
      letters += engine.reports().back().scene.figures.logarithmic ? 'L' : 'T';
    }
    return letters;
  };
  const Picture blank{Plane(160, 120, 0)};
  EXPECT_EQ(kinds({mono12(1), thermal_scene(160, 120, 2000, 2100), blank, mono12(0.01)}), "LLLL");
  EXPECT_EQ(kinds({thermal_ramp(), thermal_ramp(0.4, 40000), blank, thermal_ramp(0.3, 0), thermal_ramp()}), "TTTTT");
  EXPECT_EQ(kinds({blank, mono12(0.01)}).back(), 'L');
  EXPECT_EQ(kinds({mono12(1)}, "sensor=thermal") + kinds({thermal_ramp()}, "sensor=light"), "TL");
}

TEST_P(Sensors, OutliersTakeNoRangeFromAThermalScene) {
  for (const double share : {0.012, 0.05}) {
    for (const double counts : {0, 12000, 65535}) {
      const Plane picture = render(thermal_ramp(share, counts), kSensor, kGray)[0];
      EXPECT_GE(picture.at(159, 80) - picture.at(0, 80), 150) << share << " at " << counts;
    }
  }
}

TEST_P(Sensors, AWarmObjectHasItsShapeWithinThreeFrames) {
  for (const double from_counts : {7400, 9000, 30000}) {
    for (const int rows : {10, 40}) {
      Direct engine(with(), kSensor, kGray);
      engine.process(thermal_ramp());
      engine.process(thermal_ramp());
      Picture warm = thermal_ramp();
      warm[0].each([&](int x, int y) {
        if (x < 41 && y < rows) warm[0].at(x, y) = from_counts + (5 * x);
      });
      engine.process(warm);
      engine.process(warm);
      const Plane picture = engine.process(warm)[0];
      EXPECT_GE(picture.at(40, 4) - picture.at(0, 4), 20) << from_counts << " " << rows;
    }
  }
}

TEST_P(Sensors, OneEndOfTheRangeMayBeFixedAlone) {
  const Plane from = render(thermal_ramp(), kSensor, kGray, "range-min=7100")[0];
  EXPECT_EQ(from.at(52, 0), 0);
  EXPECT_NEAR(from.at(106, 0), 127.5, 2);
  EXPECT_EQ(from.at(159, 0), 255);
  const Plane to = render(thermal_ramp(), kSensor, kGray, "range-max=7200")[0];
  EXPECT_EQ(to.at(0, 0), 0);
  EXPECT_NEAR(to.at(53, 0), 127.5, 2);
  EXPECT_EQ(to.at(107, 0), 255);
}

TEST_P(Sensors, ARangeFromAnExplicitZeroIsFixed) {
  const Picture counts{Plane::of(160, 120, [](int x, int) { return 2700 + x; })};
  EXPECT_EQ(render(counts, kSensor, kGray, "range-min=0 range-max=4000")[0].at(50, 0), 175);
  EXPECT_LE(render(counts, kSensor, kGray, "range-max=4000")[0].at(50, 0), 20);
  EXPECT_GE(render(counts, kSensor, kGray, "range-min=0")[0].at(50, 0), 240);
}

TEST_P(Sensors, DehazeStretchesFogWithNoHaloAndLeavesFlatGrey) {
  const Video video{"RGB", 160, 120, "sRGB"};
  const auto foggy = [&](const Image& scene) {
    Picture codes = video.encode(scene);
    for (Plane& plane : codes) {
      for (double& code : plane.cells) code = std::round(std::lerp(code, 200, 0.6));
    }
    return codes;
  };
  const Plane cleared = render(foggy(landscape(160, 120)), video, video, "dehaze=1")[1];
  EXPECT_LE(percentile(cleared, 1), 25);
  EXPECT_GE(percentile(cleared, 99), 230);

  const Plane steps = render(foggy(greys(video, {1, 20, 120, 200})), video, video, "dehaze=1")[1];
  for (int x = 40; x < 120; ++x) EXPECT_NEAR(steps.at(x, 60), steps.at(x < 80 ? 60 : 100, 60), 2) << x;

  const Image grey = with_noise(flat(video, 90), 0.02, 1);
  EXPECT_LE(largest_difference(render(grey, video, video, "dehaze=1"), render(grey, video, video)), 1);
}

}  // namespace
}  // namespace test::sensor_test
