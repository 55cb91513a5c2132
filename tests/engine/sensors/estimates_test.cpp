// What is estimated of a sensor, from frames as dirty as real ones: black, white, depth, balance and kind.
#include <cmath>
#include <random>

#include "tests/support/appearance.h"
#include "tests/support/backends.h"

namespace test::estimates_test {
namespace {

TEST_BOTH_ENGINES(Estimates);

const Video kRaw{"grbg12le", 240, 160, ""};
const Video kMono = kRaw.as("GRAY16_LE", "");
const Video kRgb = kRaw.as("RGB", "sRGB");
const Rgb kGains{2, 1, 1.5};
const reference::Region kBlackPatch{204, 124, 32, 32};
const reference::Region kGreyPatch{44, 124, 32, 32};

const Image& chart() {
  static const Image kScene = room({0.15, 0.3, 0.1});
  return kScene;
}

// With the noise of a good sensor.
Picture shot(const Image& light, const Video& sensor, double black, double white, unsigned seed = 1) {
  return with_sensor_noise(recorded(light, sensor, {kGains, black, white}), sensor, black, white / 10000, 3, seed);
}

Rgb mean_codes(const Picture& picture, const reference::Region& region = {0, 0, 240, 160}) {
  return {mean(crop(picture[0], region)), mean(crop(picture[1], region)), mean(crop(picture[2], region))};
}

Rgb mean_lab(const Picture& picture, const reference::Region& region) {
  const Rgb codes = mean_codes(picture, region);
  return cielab(shown({Plane(1, 1, codes[0]), Plane(1, 1, codes[1]), Plane(1, 1, codes[2])}, kRgb).at(0, 0));
}

double mean_distance_codes(const Picture& a, const Picture& b) {
  const Rgb first = mean_codes(a);
  const Rgb second = mean_codes(b);
  return std::max({std::abs(first[0] - second[0]), std::abs(first[1] - second[1]), std::abs(first[2] - second[2])});
}

const tonemap::SceneFigures& latest(const Direct& engine) { return engine.reports().back().scene.figures; }

TEST_P(Estimates, DeadLinesBordersAndSamplesLeaveBlackAlone) {
  for (const Video& sensor : {kRaw, kMono}) {
    const Picture clean = shot(chart(), sensor, 240, 4095);
    const double wanted = mean_lab(render(clean, sensor, kRgb), kBlackPatch)[0];
    Picture speckled = clean;
    std::mt19937 random(1);
    for (double& count : speckled[0].cells) count *= random() % 1000 == 0 ? 0 : 1;
    for (int index = 0; const Picture& dirty :
                        {speckled, with_counts(clean, {0, 51, 240, 1}, 0), with_counts(clean, {70, 0, 1, 160}, 0),
                         with_counts(clean, {0, 0, 240, 21}, 0), with_counts(clean, {0, 0, 13, 160}, 0),
                         with_counts(clean, {33, 21, 51, 37}, 0), with_counts(clean, {0, 50, 240, 1}, 5)}) {
      EXPECT_NEAR(mean_lab(render(dirty, sensor, kRgb), kBlackPatch)[0], wanted, 2) << sensor.format << " " << index;
      ++index;
    }
  }
}

TEST_P(Estimates, AFirstFrameWithMissingRowsLeavesNoTrace) {
  const Picture clean = shot(chart(), kRaw, 240, 4095);
  Direct engine(with(), kRaw, kRgb);
  engine.process(with_counts(clean, {0, 152, 240, 8}, 0));
  EXPECT_NEAR(mean_lab(engine.process(clean), kBlackPatch)[0], mean_lab(render(clean, kRaw, kRgb), kBlackPatch)[0], 1);
}

TEST_P(Estimates, BlackIsFoundUnderHeavyNoiseAndUnderAFaintScene) {
  for (const Video& sensor : {kRaw, kMono}) {
    const Picture starved = with_sensor_noise(recorded(chart(), sensor, {kGains, 240, 1200}), sensor, 240, 16, 2, 1);
    const Picture faint = recorded(chart(), sensor, {kGains, 240, 360});
    const std::string white = "white-level=4095 ";
    for (const auto& [frame, most_codes] : {std::pair{starved, 8}, {faint, 4}}) {
      EXPECT_LE(mean_distance_codes(render(frame, sensor, kRgb, white),
                                    render(frame, sensor, kRgb, white + "black-level=240")),
                most_codes)
          << sensor.format;
    }
  }
}

TEST_P(Estimates, APedestalOfAnEighthIsBlack) {
  for (const auto& [format, black, white] :
       {std::tuple{"grbg14le", 2048, 16383}, {"grbg12le", 512, 4095}, {"GRAY16_LE", 512, 4095}}) {
    const Video sensor = kRaw.as(format, "");
    const Rgb lab = mean_lab(render(shot(chart(), sensor, black, white), sensor, kRgb), kBlackPatch);
    EXPECT_LE(lab[0], 6) << format;
    EXPECT_LE(chroma_of(lab), 3) << format;
  }
}

TEST_P(Estimates, ASensorThatClipsEarlyHasNeutralHighlights) {
  const Video sensor = kRaw.as("grbg14le", "");
  for (const double white : {15300, 13600}) {
    for (const double sky : {1.2, 4.0}) {  // green alone clips, and then all three
      Picture frame = shot(with_patch(chart(), {0, 0, 240, 24}, sky * white / 16383), sensor, 600, 16383);
      for (double& count : frame[0].cells) count = std::min(count, white);
      Direct engine(with("post-messages=true"), sensor, kRgb);
      const Rgb lab = mean_lab(engine.process(frame), {8, 4, 200, 16});
      EXPECT_LE(chroma_of(lab), 3) << white << " " << sky;
      EXPECT_GE(lab[0], 98);
      EXPECT_NEAR(latest(engine).reading.white_counts, white, 10);
      EXPECT_NEAR(latest(engine).clipped_high_share, 0.15, 0.02);
    }
  }
}

TEST_P(Estimates, FewerBitsInAWordGiveTheSamePicture) {
  for (const double exposure : {1.0, 0.05}) {
    const Picture frame = shot(dimmed(chart(), exposure), kRaw, 240, 4095);
    const Picture wanted = render(frame, kRaw, kRgb);
    EXPECT_LE(mean_distance_codes(render(frame, kRaw.as("grbg16le", ""), kRgb), wanted), 4) << exposure;
  }
}

TEST_P(Estimates, ADepthThatIsEstablishedOutlastsADimScene) {
  Video sensor = kMono;
  sensor.fps = 4;
  Direct engine(with("post-messages=true"), sensor, kRgb);
  for (const double exposure : {1.0, 0.3}) {
    const Picture frame = shot(dimmed(chart(), exposure), sensor, 64, 4095);
    for (int index = 0; index < 16; ++index) engine.process(frame);
    EXPECT_NEAR(latest(engine).reading.white_counts, 4095, 0.5);
  }
}

TEST_P(Estimates, ACompandedSceneFarBelowWhiteLooksAsFromAPlainSensor) {
  for (const Video& sensor : {kRaw, kMono}) {
    const Picture plain = shot(chart(), sensor, 0, 4095);
    Picture companded = plain;
    for (double& count : companded[0].cells) count = std::min(count, std::round(2048 + ((count - 2048) / 64)));
    const std::string knees = "decompand=<<2048,2048>,<3040,65536>,<4095,1048575>>";
    const Picture wanted = render(plain, sensor, kRgb);
    EXPECT_LE(mean_distance_codes(render(companded, sensor, kRgb, knees), wanted), 15) << sensor.format;
    // As in a tunnel, with its exit at the sensor's white.
    const Picture with_exit = render(with_counts(companded, {0, 0, 60, 60}, 4095), sensor, kRgb, knees);
    EXPECT_GE(mean_codes(with_exit, kGreyPatch)[1], 0.6 * mean_codes(wanted, kGreyPatch)[1]) << sensor.format;
  }
}

TEST_P(Estimates, GreyIsGreyByTheThirdFrameAfterDarkness) {
  const Picture lit = shot(chart(), kRaw, 240, 4095);
  const double steady = chroma_of(mean_lab(render(lit, kRaw, kRgb), kGreyPatch));
  Video sensor = kRaw;
  sensor.fps = 10;
  for (const bool starts_lit : {false, true}) {
    for (const double read_electrons : {1, 6}) {
      Direct engine(with(), sensor, kRgb);
      if (starts_lit) engine.process(lit);
      for (unsigned frame = 0; frame < 40; ++frame) {
        engine.process(with_sensor_noise({Plane(240, 160, 240)}, sensor, 240, 8, read_electrons, frame));
      }
      engine.process(lit);
      engine.process(lit);
      EXPECT_NEAR(chroma_of(mean_lab(engine.process(lit), kGreyPatch)), steady, 3) << starts_lit << read_electrons;
    }
  }
}

TEST_P(Estimates, AMosaicThatIsBalancedStaysSo) {
  for (const Rgb& backdrop : {Rgb{0.15, 0.3, 0.1}, Rgb{0.45, 0.08, 0.07}, Rgb{0.1, 0.17, 0.35}}) {
    Direct engine(with("post-messages=true"), kRaw, kRgb);
    engine.process(recorded(room(backdrop), kRaw, {.black_counts = 240}));
    for (const float gain : latest(engine).channel_gains) EXPECT_NEAR(gain, 1, 0.1) << backdrop[0];
  }
}

TEST_P(Estimates, AllHoldStillInASteadyNoisyScene) {
  const Picture counts = recorded(chart(), kRaw, {kGains, 240});
  Direct engine(with("post-messages=true"), kRaw, kRgb);
  for (unsigned frame = 0; frame < 20; ++frame) engine.process(with_sensor_noise(counts, kRaw, 240, 4, 3, frame));
  for (const tonemap::Report& report : std::span(engine.reports()).subspan(5)) {
    const tonemap::SceneFigures& figures = report.scene.figures;
    EXPECT_NEAR(figures.reading.black_counts, latest(engine).reading.black_counts, 3);  // under one electron
    EXPECT_EQ(figures.reading.white_counts, latest(engine).reading.white_counts);
    EXPECT_NEAR(figures.channel_gains[0] / latest(engine).channel_gains[0], 1, 0.01);
  }
}

TEST_P(Estimates, AThermalStreamOutlivesColdAndHotFrames) {
  const Video sensor{"GRAY16_LE", 160, 120, "", "jpeg", false, false, 9};
  const Video gray = sensor.as("GRAY8", kFullRange709);
  const Picture clean = thermal_scene(160, 120, 2650, 3180);
  const auto span_of = [](const Picture& picture) { return percentile(picture[0], 99) - percentile(picture[0], 1); };
  const double wanted = span_of(render(clean, sensor, gray));
  const Picture cold = with_counts(clean, {0, 0, 160, 24}, 1000);
  const Picture hot = with_counts(clean, {0, 0, 160, 40}, 9000);
  for (const auto& [dirty, first, frames] :
       {std::tuple{cold, 0, 1}, {cold, 5, 1}, {cold, 5, 45}, {hot, 0, 5}, {hot, 0, 45}}) {
    Direct engine(with(), sensor, gray);
    // A long disturbance changes the kind of sensor, and the picture then fades back.
    for (int frame = 0; frame < first + frames + ((frames > 5 ? 4 : 2) * sensor.fps); ++frame) {
      engine.process(frame >= first && frame < first + frames ? dirty : clean);
    }
    EXPECT_NEAR(span_of(engine.process(clean)) / wanted, 1, 0.15) << first << " " << frames;
  }
}

TEST_P(Estimates, AnEstablishedKindOutlastsAFlameOrAPlainWall) {
  const Video sensor{"GRAY16_LE", 160, 120, "", "jpeg", false, false, 4};
  const Picture heat = thermal_scene(160, 120, 7000, 7400);
  const Picture light =
      recorded(dimmed(landscape(160, 120), 0.002), sensor, {.black_counts = 64, .white_counts = 4095});
  const Picture wall{Plane::of(160, 120, [](int x, int) { return 1500 + (6 * x); })};
  for (const auto& [before, after, kind] :
       {std::tuple{heat, with_counts(heat, {0, 0, 160, 60}, 30000), tonemap::Sensor::kThermal},
        {light, wall, tonemap::Sensor::kLight}}) {
    Direct engine(with("post-messages=true"), sensor, sensor.as("NV12"));
    for (int frame = 0; frame < 32; ++frame) engine.process(frame < 16 ? before : after);
    for (const tonemap::Report& report : engine.reports()) EXPECT_EQ(report.scene.figures.reading.sensor, kind);
  }
}

// Plays `frame(index)`, and returns the largest change of a channel's mean from one picture to the next.
double largest_step_codes(Direct& engine, int frames, const auto& frame) {
  double largest = 0;
  Picture before = engine.process(frame(0));
  for (int index = 1; index < frames; ++index) {
    Picture shown = engine.process(frame(index));
    largest = std::max(largest, mean_distance_codes(shown, before));
    before = std::move(shown);
  }
  return largest;
}

TEST_P(Estimates, ASceneThatBrightensPastTenBitsDoesNotJump) {
  Direct engine(with("post-messages=true"), kMono, kRgb);
  const auto ramp = [](int index) {
    return Picture{Plane::of(240, 160, [&](int x, int) { return std::round(200 + (x / 239.0 * (810 + index))); })};
  };
  EXPECT_LE(largest_step_codes(engine, 70, ramp), 3);
  EXPECT_NEAR(engine.reports().front().scene.figures.reading.white_counts, 1023, 0.5);
  EXPECT_LE(mean_distance_codes(engine.process(ramp(70)), render(ramp(70), kMono, kRgb)), 6);
}

// A small thing comes and goes in a steady scene. It changes the depth, black, the gains or the kind of sensor.
TEST_P(Estimates, NoneThatChangesMakesThePictureJump) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    std::mt19937 random(seed);
    const auto between = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
    const Video sensor = (seed % 2 == 0 ? kMono : kRaw.as("grbg16le", "")).sized(120, 80);
    const double black = between(20, 64);
    const double top = seed % 3 == 2 ? between(2500, 3500) : between(700, 1000);
    const double floor = seed % 3 == 0 ? 0 : between(0.15, 0.7);
    const Picture steady =
        recorded(Image::of(120, 80,
                           [&](int x, int y) {
                             const double light = std::lerp(floor, 0.95, (1 + lumps(x / 15.0, y / 15.0, seed)) / 2);
                             return Rgb{light, light * (0.9 + (0.1 * lumps(x / 9.0, y / 9.0, 5))), light};
                           }),
                 sensor, {kGains, black, top});
    const Picture visited = with_counts(steady, {48, 32, 10, 10}, seed % 3 == 0 ? between(1100, 5000) : black);
    Direct engine(with(), sensor, kRgb.sized(120, 80));
    const auto aside = [&](int index) {
      Picture shown = engine.process(index >= 5 && index < 25 ? visited : steady);
      for (Plane& plane : std::span(shown).first(3)) plane = crop(plane, {0, 0, 120, 24});
      return shown;
    };
    Picture before = aside(0);
    for (int index = 1; index < 90; ++index) {
      const Picture shown = aside(index);
      ASSERT_LE(std::abs(mean(shown[1]) - mean(before[1])), 3) << "seed " << seed << " frame " << index;
      ASSERT_LE(std::abs(mean(shown[0]) - mean(before[0])), 3) << "seed " << seed << " frame " << index;
      before = shown;
    }
  }
}

TEST_P(Estimates, AWallBeforeALargeMonoCameraIsLight) {
  const Video sensor = kMono.sized(1440, 1080);
  const Video grey = sensor.as("GRAY8", kFullRange709);
  for (const double middle : {1150, 3000, 4300}) {
    const Picture wall{Plane::of(1440, 1080, [&](int x, int y) {
      return std::round(64 + (middle * (1 - (0.45 * std::pow(std::hypot(x - 720, y - 540) / 900, 2)))));
    })};
    EXPECT_LE(mean(difference(render(wall, sensor, grey)[0], render(wall, sensor, grey, "black-level=64")[0])), 20)
        << middle;
  }
}

TEST_P(Estimates, AFrameOfOneColorKeepsTheGains) {
  Video sensor = kRaw;
  sensor.fps = 10;
  Direct engine(with("post-messages=true"), sensor, kRgb);
  for (int frame = 0; frame < 50; ++frame) {
    Image light = chart();
    light.each([&](int x, int y) {
      if (x < 24 * frame) light.at(x, y) = {0.15, 0.3, 0.1};
    });
    engine.process(shot(light, sensor, 240, 4095, frame));
  }
  for (const int channel : {0, 2}) {
    EXPECT_NEAR(latest(engine).channel_gains.at(channel) / engine.reports()[0].scene.figures.channel_gains.at(channel),
                1, 0.1);
  }
}

TEST_P(Estimates, ManualGainsGiveThePictureOfAProbe) {
  const Picture frame = recorded(chart(), kRaw, {kGains, 240});
  EXPECT_LE(
      largest_difference(render(frame, kRaw, kRgb, "black-level=240 white-balance=manual channel-gains=<2,1,1.5>"),
                         render(frame, kRaw, kRgb, "black-level=240 white-balance=probe probe-points=<<60,140>>")),
      2);
}

TEST_P(Estimates, CleaningChangesNone) {
  const Video sensor = kRaw.as("grbg16le", "");
  Direct plain(with("post-messages=true"), sensor, kRgb);
  Direct cleaned(with("post-messages=true denoise=1 destripe=true defective-pixels=true"), sensor, kRgb);
  for (unsigned frame = 0; frame < 5; ++frame) {
    // Only its noise takes this scene past 14 bits.
    const Picture counts = with_sensor_noise(recorded(chart(), sensor, {kGains, 0, 15000}), sensor, 0, 1000, 1, frame);
    plain.process(counts);
    cleaned.process(counts);
    EXPECT_EQ(latest(cleaned).reading.white_counts, latest(plain).reading.white_counts);
    EXPECT_EQ(latest(cleaned).reading.black_counts, latest(plain).reading.black_counts);
    EXPECT_NEAR(latest(cleaned).channel_gains[0], latest(plain).channel_gains[0], 0.01);
  }
}

}  // namespace
}  // namespace test::estimates_test
