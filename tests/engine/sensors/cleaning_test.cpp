// Denoising, and the correction of defects, stripes and vignetting.
#include <cmath>
#include <random>

#include "core/clean/cleaner.h"
#include "tests/reference/tonemapper.h"
#include "tests/support/backends.h"

namespace test::cleaning_test {
namespace {

TEST_BOTH_ENGINES(Cleaning);

constexpr int kWidth = 192;
constexpr int kHeight = 128;
const Video kCounts{"GRAY16_LE", kWidth, kHeight, ""};
const Video kMosaic{"grbg12le", kWidth, kHeight, ""};
const Video kWebcam{"NV12", kWidth, kHeight};
const std::string kFixedMosaic = "method=none black-level=240 white-level=4095 white-balance=manual ";

// From 0 to 1, with texture. The camera pans by `pan` pixels, and a brighter square has its left edge at `square_x`.
Plane view(int pan = 0, int square_x = -100) {
  return Plane::of(kWidth, kHeight, [&](int x, int y) {
    if (reference::Region{square_x, 40, 40, 40}.holds(x, y)) return 0.8;
    return 0.35 + (0.2 * lumps((x + pan) / 40.0, y / 40.0, 1)) + (0.06 * lumps((x + pan) / 5.0, y / 5.0, 2));
  });
}

Picture codes_for(const Video& video, const Plane& shares) {
  if (video.format == kCounts.format) {
    return {Plane::of(kWidth, kHeight, [&](int x, int y) { return std::round(7000 + (400 * shares.at(x, y))); })};
  }
  const Image light = Image::of(kWidth, kHeight, [&](int x, int y) {
    const double own = std::pow(shares.at(x, y), 2);
    return Rgb{own, 0.8 * own, 0.3 * shares.at(x, y)};
  });
  return video.is_bayer() ? recorded(light, video, {{1, 1, 1}, 240}) : video.encode(dimmed(light, kWhiteNits));
}

Picture noisy(Picture codes, const Video& video, unsigned seed) {
  std::mt19937 random(seed);
  const int bits = video.encoding().bits;
  std::normal_distribution noise(0.0, video.format == kCounts.format ? 10 : std::exp2(bits - 6));
  for (Plane& plane : std::span(codes).first(3)) {
    for (double& code : plane.cells) code = std::clamp(std::round(code + noise(random)), 0.0, std::exp2(bits) - 1);
  }
  return codes;
}

double mean_square(const Plane& a, const Plane& b) {
  return mean(Plane::of(a.width, a.height, [&](int x, int y) { return std::pow(a.at(x, y) - b.at(x, y), 2); }));
}

double gain_db(const Plane& before, const Plane& after, const Plane& truth) {
  return 10 * std::log10(mean_square(before, truth) / mean_square(after, truth));
}

// A rendition that does not depend on the frame.
struct Camera {
  Video input;
  Video output;
  std::string properties;
};

std::vector<Camera> cameras() {
  const Video rgb = kWebcam.as("RGB", "sRGB");
  Video interlaced = kWebcam.as("UYVY");
  interlaced.interlaced = true;
  return {{kMosaic, rgb, kFixedMosaic},
          {kCounts, kCounts.as("GRAY8", kFullRange709), "range-min=7000 range-max=7400 "},
          {kWebcam, kWebcam, "method=none "},
          {interlaced, interlaced, "method=none "},
          {rgb.as("BGRA", "sRGB"), rgb, "method=none "}};
}

TEST_P(Cleaning, DenoisingGainsOnStillScenesAndLeavesNoGhost) {
  constexpr int kFrames = 24;
  constexpr int kPace = 4;
  for (const auto& [input, output, fixed] : cameras()) {
    SCOPED_TRACE(input.format);
    Direct engine(with(fixed + "denoise=1"), input, output);
    Picture codes;
    Picture shown;
    for (int frame = 1; frame <= kFrames; ++frame) {
      codes = noisy(codes_for(input, view(0, kPace * frame)), input, frame);
      shown = engine.process(codes);
    }
    const Picture plain = render(codes, input, output, fixed);
    const Picture truth = render(codes_for(input, view(0, kPace * kFrames)), input, output, fixed);
    for (int index = 0; index < 3 && !truth.at(index).cells.empty(); ++index) {
      const Plane& wanted = truth.at(index);
      EXPECT_GE(gain_db(plain.at(index), shown.at(index), wanted), 9) << index;
      // Where the square has just been.
      const reference::Region trail{((kPace * kFrames) - 12) * wanted.width / kWidth, 42 * wanted.height / kHeight,
                                    10 * wanted.width / kWidth, 36 * wanted.height / kHeight};
      EXPECT_GE(gain_db(crop(plain.at(index), trail), crop(shown.at(index), trail), crop(wanted, trail)), 4) << index;
      EXPECT_NEAR(mean(crop(shown.at(index), trail)), mean(crop(wanted, trail)), 1.5) << index;
    }
  }
}

TEST_P(Cleaning, DenoisingLeavesCleanInputAlone) {
  for (const auto& [input, output, fixed] : cameras()) {
    for (const auto& [pan, least_db] : {std::pair{0, 42}, {2, 38}, {3, 38}, {14, 38}}) {
      Direct plain(with(fixed), input, output);
      Direct engine(with(fixed + "denoise=1"), input, output);
      for (int frame = 0; frame < 6; ++frame) {
        const Picture codes = codes_for(input, view(pan * frame));
        EXPECT_LE(mean_square(engine.process(codes)[0], plain.process(codes)[0]),
                  255 * 255 / std::pow(10, least_db / 10.0))
            << input.format << " " << pan << " " << frame;
      }
    }
  }
}

TEST_P(Cleaning, ACutASeekAndAPauseOfDenoisingStartItAfresh) {
  const std::string properties = with("method=none denoise=1");
  const auto after = [&](const Plane& last, const auto& interrupt) {
    Direct engine(properties, kWebcam, kWebcam);
    for (int frame = 0; frame < 8; ++frame) engine.process(noisy(codes_for(kWebcam, view()), kWebcam, frame));
    interrupt(engine);
    const Picture codes = noisy(codes_for(kWebcam, last), kWebcam, 99);
    return largest_difference(engine.process(codes), Direct(properties, kWebcam, kWebcam).process(codes));
  };
  EXPECT_GT(after(view(), [](Direct&) {}), 2);
  EXPECT_EQ(after(view(), [](Direct& engine) { engine.restart(); }), 0);
  EXPECT_EQ(after(Plane(kWidth, kHeight, 0.9), [](Direct&) {}), 0);
  EXPECT_EQ(after(view(),
                  [](Direct& engine) {
                    engine.set("denoise=0");
                    engine.process(codes_for(kWebcam, view()));
                    engine.set("denoise=1");
                  }),
            0);
}

TEST_P(Cleaning, AThermalSensorsCalibrationKeepsTheHistory) {
  Direct engine(with("method=none denoise=1"), kCounts, kCounts);
  Picture truth = codes_for(kCounts, view());
  for (int frame = 0; frame < 20; ++frame) engine.process(noisy(truth, kCounts, frame));
  for (double& count : truth[0].cells) count += 150;
  const Picture codes = noisy(truth, kCounts, 99);
  EXPECT_GE(gain_db(codes[0], engine.process(codes)[0], truth[0]), 11);
}

TEST_P(Cleaning, StuckSamplesAreGoneWithinASecond) {
  for (const auto& [input, output, fixed] : cameras()) {
    if (input.encoding().model != reference::Model::kGray) continue;
    const Picture clean = codes_for(input, view());
    Picture broken = clean;
    std::mt19937 random(1);
    for (int defect = 0; defect < kWidth * kHeight / 1000; ++defect) {
      broken[0].cells[random() % broken[0].cells.size()] = defect % 2 * ((1 << input.encoding().bits) - 1);
    }
    Direct engine(with(fixed + "defective-pixels=true"), input, output);
    for (int frame = 0; frame < 8; ++frame) engine.process(broken);
    const Picture truth = render(clean, input, output, fixed);
    EXPECT_GT(largest_difference(render(broken, input, output, fixed), truth), 100);
    EXPECT_LE(largest_difference(engine.process(broken), truth), 12) << input.format;
    EXPECT_LE(
        largest_difference(render(broken, input, output, fixed + "defective-pixels=true adaptation-time=0"), truth),
        12);
  }
}

TEST_P(Cleaning, FineTextAndSmallMovingLightsAreNoDefects) {
  const std::vector<std::string> text{"#...#.#..###.", "......#.#...#", "#...#.#.#####", "#...#.#.#....",
                                      "#.#.#.#..###."};
  const Video grey = kCounts.as("GRAY8", kFullRange709);
  Direct engine(with("method=none defective-pixels=true"), grey, grey);
  for (int frame = 0; frame < 30; ++frame) {
    Picture codes{Plane(kWidth, kHeight, 40)};
    Plane(13, 5).each([&](int x, int y) { codes[0].at(20 + x, 20 + y) = text[y][x] == '#' ? 255 : 40; });
    codes[0].at(100 + (frame / 3), 90) = 255;
    ASSERT_EQ(largest_difference(engine.process(codes), codes), 0) << frame;
  }
}

Picture with_stripes(Picture codes, double column_sigma, double row_sigma) {
  std::mt19937 random(1);
  std::normal_distribution normal;
  const Plane columns = Plane::of(codes[0].width, 1, [&](int, int) { return column_sigma * normal(random); });
  const Plane rows = Plane::of(1, codes[0].height, [&](int, int) { return row_sigma * normal(random); });
  codes[0].each([&](int x, int y) { codes[0].at(x, y) += std::round(columns.at(x, 0) + rows.at(0, y)); });
  return codes;
}

Plane after_a_second(const std::string& properties, const Picture& codes) {
  const Video video = kCounts.sized(codes[0].width, codes[0].height);
  Direct engine(properties + " method=none", video, video);
  for (int frame = 1; frame < 30; ++frame) engine.process(codes);
  return engine.process(codes)[0];
}

// Their sigma is 3% of the scene's span.
TEST_P(Cleaning, StripesFallByTwelveDecibels) {
  const Picture clean{Plane::of(640, 480, [](int x, int y) {
    const double wall = reference::Region{150, 100, 200, 250}.holds(x, y) ? 150 : 0;
    return std::round(7000 + (150 * lumps(x / 200.0, y / 200.0, 1)) + (15 * lumps(x / 6.0, y / 6.0, 2)) + wall);
  })};
  const double sigma = 0.03 * (percentile(clean[0], 99) - percentile(clean[0], 1));
  for (const auto& [columns, rows] : {std::pair{sigma, 0.0}, {0.0, sigma}, {sigma, sigma}}) {
    const Picture striped = with_stripes(clean, columns, rows);
    EXPECT_GE(gain_db(striped[0], after_a_second(with("destripe=true"), striped), clean[0]), 12)
        << columns << " " << rows;
  }
}

TEST_P(Cleaning, PolesAndHorizonsAreNoStripes) {
  const Picture clean{Plane::of(kWidth, kHeight, [](int x, int y) {
    const bool is_pole = x == 30 || (x >= 80 && x < 83) || (x == 140 && y > kHeight / 2);
    return 7000 + (is_pole ? 100 : 0) + (y < 50 ? -200 : 0);
  })};
  EXPECT_EQ(largest_difference({after_a_second(with("destripe=true"), clean)}, clean), 0);
  // Among stripes, a pole keeps its contrast.
  const Plane shown = after_a_second(with("destripe=true"), with_stripes(clean, 5, 5));
  EXPECT_NEAR(mean(crop(shown, {80, 0, 3, kHeight})) - mean(crop(shown, {76, 0, 3, kHeight})), 100, 10);
  EXPECT_NEAR(mean(crop(shown, {0, 50, kWidth, 2})) - mean(crop(shown, {0, 48, kWidth, 2})), 200, 10);
}

TEST_P(Cleaning, StripesOfLessThanACodeAreRemoved) {
  std::mt19937 random(1);
  std::normal_distribution normal;
  const Plane offsets = Plane::of(320, 1, [&](int, int) { return 0.7 * normal(random); });
  const Plane striped =
      Plane::of(320, 512, [&](int x, int) { return std::round(7000 + offsets.at(x, 0) + (2 * normal(random))); });
  const auto pattern = [](const Plane& counts) {
    return std::sqrt(mean(Plane::of(319, 1, [&](int x, int) {
      return std::pow(mean(crop(counts, {x, 0, 1, 512})) - mean(crop(counts, {x + 1, 0, 1, 512})), 2);
    })));
  };
  EXPECT_LE(pattern(after_a_second(with("destripe=true"), {striped})), 0.3 * pattern(striped));
}

TEST_P(Cleaning, PairsOfDeadSamplesAreGone) {
  const Picture clean = noisy(codes_for(kCounts, view()), kCounts, 1);
  Picture broken = clean;
  for (int pair = 0; pair < 30; ++pair) {
    const int x = 10 + (pair % 6 * 30);
    const int y = 10 + (pair / 6 * 20);
    broken[0].at(x, y) = broken[0].at(x + (pair % 3), y + (pair % 3 == 0 ? 1 + (pair % 2) : pair % 2)) =
        pair % 5 == 0 ? 16383 : 0;
  }
  EXPECT_LE(largest_difference({after_a_second(with("defective-pixels=true"), broken)}, clean), 60);
}

TEST_P(Cleaning, BarsDoNotWeakenDenoising) {
  const Video grey = kCounts.as("GRAY8", kFullRange709).sized(kWidth, 360);
  const Plane truth =
      Plane::of(kWidth, 360, [](int x, int y) { return std::round(120 + (80 * lumps(x / 40.0, y / 40.0, 1))); });
  const auto gain_between = [&](int bar_rows, double sigma) {
    Direct engine(with("method=none denoise=1"), grey, grey);
    std::mt19937 random(1);
    std::normal_distribution noise(0.0, sigma);
    Plane codes;
    Plane shown;
    for (int frame = 0; frame < 16; ++frame) {
      codes = Plane::of(kWidth, 360, [&](int x, int y) {
        return std::min(y, 359 - y) < bar_rows ? 16
                                               : std::clamp(std::round(truth.at(x, y) + noise(random)), 0.0, 255.0);
      });
      shown = engine.process(Picture{codes})[0];
    }
    const reference::Region middle{0, 100, kWidth, 160};
    return gain_db(crop(codes, middle), crop(shown, middle), crop(truth, middle));
  };
  for (const auto& [bar_rows, sigma] : {std::pair{30, 3.0}, {46, 10.0}, {94, 6.0}}) {
    EXPECT_GE(gain_between(bar_rows, sigma), gain_between(0, sigma) - 1) << bar_rows;
  }
}

// Each stage meets faults that it is not made for, or none.
TEST_P(Cleaning, NoStageLeavesAPictureWorse) {
  const Video sensor = kMosaic.sized(256, 384);
  const Video rgb = sensor.as("RGB", "sRGB");
  const std::array stages{"destripe=true", "denoise=1", "defective-pixels=true"};
  for (unsigned seed = 0; seed < 9; ++seed) {
    std::mt19937 random(seed);
    std::normal_distribution normal;
    const int period = std::array{8, 256, 1}.at(seed / 3);
    const Plane gains = Plane::of(period, 1, [&](int, int) { return period == 1 ? 1 : 1 + (0.02 * normal(random)); });
    const Image light = Image::of(256, 384, [&](int x, int y) {
      const double own =
          (y < 250 + (40 * lumps(x / 60.0, 0, seed)) ? 0.6 : 0.004) * (1 + (0.2 * lumps(x / 20.0, y / 20.0, seed)));
      return Rgb{own, own, own};
    });
    const Picture clean = recorded(light, sensor, {{1, 1, 1}, 240});
    Picture uneven = clean;
    uneven[0].each([&](int x, int y) {
      uneven[0].at(x, y) = std::round(std::lerp(240, clean[0].at(x, y), gains.at(x % period, 0)));
    });
    Direct engine(with(kFixedMosaic + stages.at(seed % 3)), sensor, rgb);
    Picture codes;
    Picture shown;
    for (unsigned frame = 0; frame < 12; ++frame) {
      codes = with_sensor_noise(uneven, sensor, 240, 0.05 * (1 + (seed % 4)), 2, frame);
      shown = engine.process(codes);
    }
    const Picture plain = render(codes, sensor, rgb, kFixedMosaic);
    const Picture truth = render(clean, sensor, rgb, kFixedMosaic);
    for (const reference::Region& part : {reference::Region{0, 0, 256, 200}, {0, 300, 256, 84}}) {
      EXPECT_GE(gain_db(crop(plain[1], part), crop(shown[1], part), crop(truth[1], part)), -0.1)
          << seed << " " << part.y;
    }
  }
}

TEST_P(Cleaning, VignettingIsUndoneInEachChannel) {
  const Rgb gains{2.2, 1.8, 1.5};
  const Image shaded = Image::of(kWidth, kHeight, [&](int x, int y) {
    const double share =
        std::pow(std::hypot((2 * x) + 1 - kWidth, (2 * y) + 1 - kHeight) / std::hypot(kWidth, kHeight), 2);
    return Rgb{0.3 / std::lerp(1, gains[0], share), 0.3 / std::lerp(1, gains[1], share),
               0.3 / std::lerp(1, gains[2], share)};
  });
  const Video rgb = kWebcam.as("RGB", "sRGB");
  for (const Video& input : {kMosaic, kWebcam, kWebcam.as("v210"), rgb}) {
    const Picture codes =
        input.is_bayer() ? recorded(shaded, input, {{1, 1, 1}, 240}) : input.encode(dimmed(shaded, kWhiteNits));
    const std::string fixed = input.is_bayer() ? kFixedMosaic : "method=none ";
    const Picture shown = render(codes, input, rgb, fixed + "vignetting=<2.2,1.8,1.5>");
    for (const Plane& channel : std::span(shown).first(3)) {
      EXPECT_LE(largest_difference({channel}, {Plane(kWidth, kHeight, 149)}), 3) << input.format;
    }
  }
}

TEST_P(Cleaning, VignettingIsUndoneOnAMonochromeSensor) {
  const Picture shaded{Plane::of(kWidth, kHeight, [](int x, int y) {
    const double share =
        std::pow(std::hypot((2 * x) + 1 - kWidth, (2 * y) + 1 - kHeight) / std::hypot(kWidth, kHeight), 2);
    return std::round(1000 + (20000 / std::lerp(1, 1.7, share)));
  })};
  const Video grey = kCounts.as("GRAY8", kFullRange709);
  const std::string fixed = "method=none sensor=light black-level=1000 white-level=65535 ";
  const Picture even = render(Picture{Plane(kWidth, kHeight, 21000)}, kCounts, grey, fixed);
  EXPECT_GT(largest_difference(render(shaded, kCounts, grey, fixed), even), 20);
  EXPECT_LE(largest_difference(render(shaded, kCounts, grey, fixed + "vignetting=<1.7>"), even), 1);
}

TEST_P(Cleaning, VignettingLeavesAnEstimatedBlackAndClippedWhiteNeutral) {
  const Picture codes =
      recorded(Image::of(kWidth, kHeight, [](int x, int) { return x < kWidth / 2 ? Rgb{} : Rgb{3, 3, 3}; }), kMosaic,
               {{2, 1, 1.5}, 240, 3600});
  const Video rgb = kWebcam.as("RGB", "sRGB");
  EXPECT_LE(largest_difference(render(codes, kMosaic, rgb, "vignetting=<3,2,0.5>"), render(codes, kMosaic, rgb)), 1);
}

TEST_P(Cleaning, AClipMatchesTheReferenceFrameByFrame) {
  for (const auto& [input, output, fixed] : cameras()) {
    const std::string properties = with(fixed + "denoise=1.3 defective-pixels=true destripe=true vignetting=<1.2>");
    Direct engine(properties, input, output);
    reference::Tonemapper mapper(input.encoding(), output.encoding(), reference::Options(properties));
    for (int frame = 0; frame < 8; ++frame) {
      Picture codes =
          noisy(with_stripes(codes_for(input, view(frame < 4 ? 0 : 4 * frame, 5 * frame)), 2, 1), input, frame);
      codes[0].at(50, 100) = 0;
      EXPECT_TRUE(matches(engine.process(codes), {mapper.process(codes, 1.0 / 30)}, output))
          << input.format << " " << frame;
    }
  }
}

TEST_P(Cleaning, NothingRunsOrIsAllocatedWhileAllIsOff) {
  Direct engine(with(), kWebcam, kWebcam);
  const Picture codes = codes_for(kWebcam, view());
  const auto stages = [&] {
    engine.process(codes);
    return engine.engine().latest_path().stage_count;
  };
  EXPECT_EQ(stages(), 3);
  engine.set("denoise=1");
  EXPECT_GT(stages(), 3);
  engine.set("denoise=0 defective-pixels=true vignetting=<1>");
  EXPECT_EQ(stages(), 3);
  EXPECT_EQ(tonemap::Cleaner(config_of(kWebcam, kWebcam)).bytes(engine.settings()),
            tonemap::ForCleanBlocks<std::size_t>{});
}

TEST_BOTH_BACKENDS(CleaningProperties);

TEST_P(CleaningProperties, OneThatDoesNotApplyWarnsOnce) {
  const Video floats = kWebcam.as("RGBA_F32LE", kLinearRgb);
  for (const auto& [input, property] : {std::pair<Video, std::string>{floats, "denoise=1"},
                                        {floats, "destripe=true"},
                                        {kWebcam, "defective-pixels=true"},
                                        {kWebcam.as("P010_10LE", kPq), "vignetting=<2>"},
                                        {kCounts, "vignetting=<2> sensor=thermal"}}) {
    Rig rig(with(property), input, input.as("NV12"));
    for (int frame = 0; frame < 3; ++frame) rig.process(flat(input, 10));
    EXPECT_TRUE(says_once(rig.log().warnings(), property.substr(0, property.find('=')) + " is ignored"));
  }
}

TEST_P(CleaningProperties, ABadVignettingIsNamed) {
  for (const char* value : {"<1,2>", "<0>", "<1,1,17>", "<1,1,1,1>", "<a>"}) {
    Rig rig(with(), kWebcam, kWebcam);
    rig.process(flat(kWebcam, 10));
    rig.set(std::string("vignetting=") + value);
    rig.process(flat(kWebcam, 10));
    EXPECT_TRUE(says_once(rig.log().warnings(), "vignetting")) << value;
  }
}

}  // namespace
}  // namespace test::cleaning_test
