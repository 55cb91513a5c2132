// Scaling, cropping, turning and borders, and an output that is the input's own memory.
#include <cmath>
#include <numbers>
#include <random>

#include "core/settings/framing.h"
#include "tests/reference/geometry/framing.h"
#include "tests/reference/geometry/scaling.h"
#include "tests/support/appearance.h"
#include "tests/support/backends.h"

namespace test::geometry_test {
namespace {

TEST_BOTH_ENGINES(Geometry);

Picture scene_for(const Video& input) {
  const Image nits = with_noise(landscape(input.width, input.height), 0.1, 1);
  if (input.is_bayer()) return recorded(dimmed(nits, 1.0 / 500), input);
  return input.format == "GRAY16_LE" ? thermal_scene(input.width, input.height, 7000, 9000) : input.encode(nits);
}

Plane green_light(const Picture& codes, const Video& video) {
  const Image light = shown(codes, video);
  return Plane::of(light.width, light.height, [&](int x, int y) { return light.at(x, y)[1]; });
}

// The amplitude of the rows' light away from their ends, if it is a sine.
double amplitude_of(const Plane& light) {
  return std::numbers::sqrt2 * deviation(crop(light, {4, 4, light.width - 8, light.height - 8}));
}

TEST_P(Geometry, FineGratingsVanishAndCoarseOnesStay) {
  for (const double ratio : {6.0, 2.0, 3.2}) {
    const Video input{"P010_10LE", 480, 96, kPq, "mpeg2"};
    const Video output = input.as("NV12").sized(static_cast<int>(480 / ratio), static_cast<int>(96 / ratio));
    for (const bool is_upright : {true, false}) {
      const auto share_left = [&](double period_pixels) {
        const Image nits = Image::of(input.width, input.height, [&](int x, int y) {
          const double grey = 30 + (20 * std::sin(2 * std::numbers::pi * (is_upright ? x : y) / period_pixels));
          return Rgb{grey, grey, grey};
        });
        return amplitude_of(green_light(render(nits, input, output), output)) /
               amplitude_of(green_light(render(nits, input, input.as("NV12")), input.as("NV12")));
      };
      EXPECT_LE(share_left(8.3 * ratio / 6), 0.2) << ratio;
      EXPECT_GE(share_left(24 * ratio / 6), 0.8) << ratio;
    }
  }
}

TEST_P(Geometry, AFieldOfSmallLightsKeepsItsDisplayLight) {
  const Video input{"P010_10LE", 480, 240, kPq, "mpeg2"};
  for (const Rgb& lamp : {Rgb{1000, 1000, 1000}, Rgb{900, 400, 50}, Rgb{20, 60, 2000}}) {
    const Image nits = Image::of(input.width, input.height,
                                 [&](int x, int y) { return x % 22 < 2 && y % 26 < 2 ? lamp : Rgb{0.02, 0.02, 0.02}; });
    const Video whole = input.as("RGBA", kVideoRgb);
    const double wanted = mean(green_light(render(nits, input, whole), whole));
    for (const int ratio : {2, 3, 6, 12}) {
      const Video small = whole.sized(480 / ratio, 240 / ratio);
      EXPECT_NEAR(mean(green_light(render(nits, input, small), small)) / wanted, 1, 0.15) << ratio << " " << lamp[0];
    }
  }
}

TEST_P(Geometry, ShrunkHdrLooksLikeItsFullSizeOutputResampled) {
  for (const Video& input :
       {Video{"P010_10LE", 528, 96, kPq}, Video{"v210", 528, 96, kHlg}, Video{"rggb12le", 528, 96, ""},
        Video{"GRAY16_LE", 528, 96, ""}, Video{"RGBA_F32LE", 528, 96, kLinearRgb}}) {
    const Picture codes = scene_for(input);
    const Video whole = input.as("RGBA64_LE", "sRGB");
    const Image light = shown(render(codes, input, whole, "palette=iron"), whole);
    for (const auto& [width, height] : {std::pair{264, 48}, {88, 16}, {396, 72}}) {
      const auto channel = [&, width = width, height = height](int index) {
        const Plane plane = Plane::of(528, 96, [&](int x, int y) { return light.at(x, y)[index]; });
        return reference::resampled_light(plane, {0, 0, 528, 96}, width, height, false);
      };
      const std::array wanted{channel(0), channel(1), channel(2)};
      const Video output = input.as("RGBx", "sRGB").sized(width, height);
      const Image actual = shown(render(codes, input, output, "palette=iron"), output);
      const Plane errors = Plane::of(width, height, [&](int x, int y) {
        return distance(cielab(actual.at(x, y)),
                        cielab(reference::clipped({wanted[0].at(x, y), wanted[1].at(x, y), wanted[2].at(x, y)})));
      });
      EXPECT_LE(mean(errors), 0.5) << input.format << " to " << width;
    }
  }
}

TEST_P(Geometry, NoBlackLineLiesBesideAHighlight) {
  const Video input{"P010_10LE", 528, 96, kPq, "mpeg2"};
  const Image nits =
      Image::of(528, 96, [](int x, int y) { return x > 200 + (0.37 * y) ? Rgb{1000, 1000, 1000} : Rgb{10, 10, 10}; });
  for (const auto& [width, height] : {std::pair{264, 48}, {352, 64}, {1056, 192}, {66, 12}, {700, 60}}) {
    const Video output = input.sized(width, height);
    const Plane luma = reference::values_of(render(nits, input, output, "add-borders=false"), output.encoding())[0];
    EXPECT_GE(reference::pq_nits(std::ranges::min(luma.cells)), 5) << width;
    const Video sdr = output.as("NV12");
    const Plane codes = render(nits, input, sdr, "add-borders=false")[0];
    EXPECT_GE(std::ranges::min(codes.cells), 16 + (0.6 * (codes.at(0, 0) - 16))) << width;
  }
}

TEST_P(Geometry, TurnedChromaLiesWhereItsTagSays) {
  constexpr double kCodesPerPixel = 3;
  for (const char* site : {"mpeg2", "dv", "jpeg"}) {
    for (const char* format : {"NV12", "I420", "YUY2"}) {
      const Video video{format, 48, 48, "bt709", site};
      const auto [across, down] = reference::samplings_of(video.encoding(), 1);
      // Cb tells how far right a sample lies, and Cr how far down.
      Picture codes = video.encode(flat(video, 50));
      codes[1].each([&](int x, int y) {
        codes[1].at(x, y) = 50 + std::floor(kCodesPerPixel * across.place(x));
        codes[2].at(x, y) = 50 + std::floor(kCodesPerPixel * down.place(y));
      });
      const std::array offsets{codes[1].at(0, 0) - (kCodesPerPixel * across.first),
                               codes[2].at(0, 0) - (kCodesPerPixel * down.first)};
      for (const auto& direction : std::span(tonemap::kDirections).first(8)) {
        const Video deep = video.as(video.format == "YUY2" ? "I422_10LE" : "P010_10LE");
        const Picture turned = render(codes, video, deep, std::string("method=none video-direction=") + direction.nick);
        const tonemap::Framing framing{{0, 0, 48, 48}, tonemap::turn_of(direction.value), {0, 0, 48, 48}};
        const tonemap::Position source = framing.to_source({across.place(9), down.place(13)});
        EXPECT_NEAR(((turned[1].at(9, 13) / 4) - offsets[0]) / kCodesPerPixel, source.x, 0.15)
            << site << format << direction.nick;
        EXPECT_NEAR(((turned[2].at(9, 13) / 4) - offsets[1]) / kCodesPerPixel, source.y, 0.15)
            << site << format << direction.nick;
      }
    }
  }
}

TEST_P(Geometry, ExtremeRatiosMatchTheReference) {
  for (const auto& [from, to] : std::vector<std::array<tonemap::Size, 2>>{{{{1920, 64}, {1, 1}}},
                                                                          {{{1, 1}, {70, 50}}},
                                                                          {{{16384, 2}, {100, 40}}},
                                                                          {{{2, 4000}, {600, 6}}},
                                                                          {{{24, 6}, {16384, 4}}},
                                                                          {{{1024, 600}, {44, 26}}}}) {
    const Video hdr{"P010_10LE", from.width, from.height, kPq, "mpeg2"};
    for (const Video& input : {hdr, hdr.as("NV12")}) {
      const Video output = input.as("NV12").sized(to.width, to.height);
      const Picture codes = scene_for(input);
      EXPECT_TRUE(matches_reference(render(codes, input, output, "add-borders=false"), codes, input, output,
                                    with("add-borders=false")))
          << input.format << " " << from.width << " to " << to.width;
    }
  }
}

// The GPU has kernels of their own for these. Each engine draws two crops, as it keeps its weights between frames.
TEST_P(Geometry, LargeReductionsOfRandomCropsMatchTheReference) {
  std::mt19937 random(1);
  const auto draw = [&](int low, int high) { return std::uniform_int_distribution(low, high)(random); };
  for (int round = 0; round < 16; ++round) {
    Video input{"P010_10LE", draw(300, 420), 4 * draw(36, 50), kPq, "mpeg2"};
    input.interlaced = round % 4 == 3;
    const Video output = (round % 2 == 0 ? input.as("NV12") : input.as("RGB", "sRGB")).sized(draw(5, 70), draw(4, 34));
    const Picture codes = scene_for(input);
    Direct engine(with(), input, output);
    for (int frame = 0; frame < 2; ++frame) {
      const std::string properties =
          (testing::Message() << "add-borders=false adaptation-time=0 crop=<" << draw(0, 39) << "," << draw(0, 19)
                              << "," << input.width - 40 << "," << input.height - 20 << ">")
              .GetString();
      engine.set(properties);
      EXPECT_TRUE(matches_reference(engine.process(codes), codes, input, output, with(properties)))
          << round << properties;
    }
  }
}

TEST_P(Geometry, RandomCropsOfSdrMatchTheReferenceAtAnyRatio) {
  std::mt19937 random(from_environment("TONEMAP_SEED", 1));
  const auto draw = [&](int low, int high) { return std::uniform_int_distribution(low, high)(random); };
  const std::array inputs{"NV12", "I420", "RGB", "BGRx", "YUY2", "GRAY8"};
  const std::array outputs{"NV12", "RGBP_F16LE", "RGB", "I420", "RGBP_F32LE"};
  for (int round = 0; round < 30; ++round) {
    Video input{inputs.at(round % inputs.size()), 16 * draw(20, 50), 4 * draw(20, 40), "bt709", "mpeg2"};
    if (input.format.find('B') != std::string::npos) input.colorimetry = "sRGB";
    const std::string format = outputs.at(round % outputs.size());
    const int ratio = draw(1, 12);
    const Video output = input.as(format, format.starts_with("RGB") ? "sRGB" : "bt709")
                             .sized(draw(5, 1200 / ratio), draw(4, 200 / ratio));
    const Picture codes = scene_for(input);
    Direct engine(with(), input, output);
    for (const char* method : {"none", "adaptive"}) {
      const tonemap::Rect crop{draw(0, 39), draw(0, 19), input.width - 40, input.height - 20};
      const std::string properties =
          std::string("add-borders=false adaptation-time=0 method=") + method + " crop=" + tonemap::text_of(crop);
      engine.set(properties);
      EXPECT_TRUE(matches_reference(engine.process(codes), codes, input, output, with(properties)))
          << round << properties;
    }
  }
}

TEST_P(Geometry, EachOrientationIsThePlainOutputTurned) {
  for (const Video& input : {Video{"P010_10LE", 528, 48, kPq, "mpeg2"}, Video{"I420_10LE", 37, 22, kHlg}}) {
    const Picture codes = scene_for(input);
    for (const char* format : {"NV12", "I420", "P010_10LE", "YUY2", "RGB", "BGRA", "RGBP", "GRAY8", "RGBA64_LE"}) {
      const Video plain = input.as(format, std::string(format).find('B') == std::string::npos ? "bt709" : "sRGB");
      const Picture upright = reference::values_of(render(codes, input, plain, "dither=true"), plain.encoding());
      for (const auto& direction : std::span(tonemap::kDirections).first(8)) {
        const std::string property = std::string("video-direction=") + direction.nick;
        const Video output =
            tonemap::turn_of(direction.value).transposes ? plain.sized(input.height, input.width) : plain;
        const reference::Framing framing(reference::Options(property), output.encoding(), input.width, input.height);
        const Picture wanted = reference::codes_of(framing.placed(upright, output.encoding()), output.encoding());
        const Picture actual = render(codes, input, output, "dither=true " + property);
        EXPECT_LE(largest_difference({actual[0]}, {wanted[0]}), 0.01) << format << " " << property;
        // Chroma may have been resampled, on the GPU in half floats.
        EXPECT_LE(largest_difference(actual, wanted), 0.65) << format << " " << property;
      }
    }
  }
}

TEST_P(Geometry, NothingOutsideACropIsShownOrMetered) {
  std::mt19937 random(from_environment("TONEMAP_SEED", 1));
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  for (const Video& input : {Video{"P010_10LE", 600, 48, kPq, "dv"}, Video{"v210", 600, 48, kHlg},
                             Video{"YUY2", 600, 48}, Video{"rggb12le", 600, 48, ""}, Video{"GRAY16_LE", 600, 48, ""},
                             Video{"I420", 600, 48, "bt709", "jpeg", true}}) {
    const Picture codes = scene_for(input);
    for (int round = 0; round < 4; ++round) {
      const reference::Region region{6 * below(12), 4 * below(5), 16 + (2 * below(250)), 12 + (4 * below(4))};
      const Video part = input.sized(region.width, region.height);
      const Video output = round % 2 == 0 ? part.as("RGBA") : part.as("RGBA").sized(40, 8);
      const std::string properties = "add-borders=false method=adaptive ";
      const std::string crop =
          "crop=" + tonemap::text_of(tonemap::Rect{region.x, region.y, region.width, region.height});
      EXPECT_LE(
          largest_difference(render(codes, input, output, properties + crop),
                             render(reference::cropped(codes, input.encoding(), region), part, output, properties)),
          1)
          << input.format << " " << crop;
    }
  }
}

TEST_P(Geometry, ACropOutsideTheInputIsRefusedByName) {
  const Video input{"NV12", 64, 36};
  for (const std::string crop : {"<56,0,16,16>", "<0,36,16,16>", "<-2,0,16,16>", "<4,4,0,16>"}) {
    try {
      render(landscape(64, 36), input, input.sized(16, 16), "crop=" + crop);
      ADD_FAILURE() << crop;
    } catch (const std::runtime_error& refusal) {
      EXPECT_TRUE(says_once({refusal.what()}, crop));
    }
  }
}

TEST_P(Geometry, FieldsAreScaledApart) {
  const Video input{.format = "I420", .width = 64, .height = 96, .interlaced = true};
  const Image combed = Image::of(64, 96, [](int, int y) { return y % 2 == 0 ? Rgb{150, 150, 150} : Rgb{20, 2, 2}; });
  const Picture whole = render(combed, input, input.as("RGBA"), "method=none");
  for (const auto& [height, crop, top] : {std::tuple{32, "<>", 0}, {144, "<>", 0}, {48, "<0,3,64,48>", 3}}) {
    const Picture scaled = render(combed, input, input.as("RGBA").sized(48, height),
                                  std::string("method=none add-borders=false crop=") + crop);
    scaled[1].each([&](int x, int y) { ASSERT_NEAR(scaled[1].at(x, y), whole[1].at(0, (top + y) % 2), 1) << y; });
  }
}

TEST_P(Geometry, BarsAreBlackWhateverTheInputAndTheGrade) {
  for (Video input : {Video{"P010_10LE", 96, 54, kPq}, Video{"P010_10LE", 96, 54, "1:6:14:7"}}) {
    input.is_dolby = tonemap::kHasDolby && input.colorimetry != kPq;
    const tonemap::DolbyMetadata metadata = plain_dolby(input);
    Direct engine(with("dither=true exposure=3 blur=3 tint=1"), input, input.as("NV12").sized(64, 64));
    engine.set(metadata);
    const Picture square = engine.process(flat(input, 100));
    square[0].each([&](int x, int y) {
      const bool is_bar = y < 14 || y >= 50;
      ASSERT_EQ(square[0].at(x, y) == 16 && square[1].at(x / 2, y / 2) == 128 && square[2].at(x / 2, y / 2) == 128,
                is_bar)
          << y;
    });
  }
}

TEST(Shape, ASideThatIsTwoPixelsOffHasAnotherShapeAtAnySize) {
  for (int height = 4; height <= 2160; height += 2) {
    const double aspect = 3840.0 / height;
    ASSERT_TRUE(tonemap::has_shape({3840, height + 1}, aspect)) << height;
    ASSERT_FALSE(tonemap::has_shape({3840, height + 2}, aspect)) << height;
    ASSERT_FALSE(tonemap::has_shape({3840, height - 2}, aspect)) << height;
    ASSERT_FALSE(tonemap::has_shape({height + 2, 3840}, height / 3840.0)) << height;
  }
}

TEST_P(Geometry, TransparentColoursDoNotBleed) {
  const Video input{"RGBA", 64, 16, "sRGB"};
  Picture codes =
      input.encode(Image::of(64, 16, [](int x, int) { return x % 4 < 2 ? Rgb{200, 0, 0} : Rgb{0, 200, 0}; }));
  codes[3] = Plane::of(64, 16, [](int x, int) { return x % 4 < 2 ? 255 : 0; });
  const Picture small = render(codes, input, input.sized(8, 2), "method=none");
  EXPECT_NEAR(small[0].at(4, 0), codes[0].at(0, 0), 1);
  EXPECT_LE(small[1].at(4, 0), 1);
  EXPECT_NEAR(small[3].at(4, 0), 127.5, 1);
}

TEST_P(Geometry, OpaqueAlphaKeepsTheCodesBeyondBlackAndWhite) {
  constexpr const char* kLimitedRgb = "2:1:5:1";
  const Video input{"RGBA", 64, 16, kLimitedRgb};
  const Plane halves = Plane::of(64, 16, [](int x, int) { return x < 32 ? 5 : 250; });
  const Picture codes{halves, halves, halves, Plane(64, 16, 255)};
  for (const Video& output : {input.sized(32, 8), input.sized(96, 24)}) {
    const Plane green = render(codes, input, output, "method=none")[1];
    EXPECT_EQ(green.at(2, 2), 5) << output.width;
    EXPECT_EQ(green.at(output.width - 3, 2), 250) << output.width;
    for (const char* options : {"method=none", "method=adaptive"}) {
      const Plane weighted = render(codes, input, output, options)[1];
      const Plane plain = render(codes, input, output.as("RGBx", kLimitedRgb), options)[1];
      weighted.each([&](int x, int y) { ASSERT_NEAR(weighted.at(x, y), plain.at(x, y), 1) << options << " " << x; });
    }
  }
}

TEST_P(Geometry, CoSitedChromaIsCentredOnItsOwnPixel) {
  for (const int width : {1040, 1042}) {
    const Video input{"RGBA", width, 4, kVideoRgb};
    const Video output{"NV12", width, 4, "bt709", "mpeg2"};
    // Every sample lies midway between equal neighbours, so a shifted filter would make them differ from the mean.
    const Image nits =
        Image::of(width, 4, [](int x, int) { return x % 4 == 1 || x % 4 == 2 ? Rgb{0, 0, 200} : Rgb{}; });
    const Picture actual = render(nits, input, output, "method=none");
    for (int x = 1; x < width / 2; ++x) ASSERT_NEAR(actual[1].at(x, 0), x % 2 == 0 ? 156 : 212, 1) << x;
  }
}

TEST_P(Geometry, ProbesAndTheMeteringRegionAreInInputPixels) {
  const Video input{"P010_10LE", 128, 64, kPq};
  const Image nits = with_patch(flat(input, 10), {80, 16, 32, 32}, 100);
  const std::string places =
      "post-messages=true probe-size=8 probe-points=<<96,32>,<50,32>,<2,2>> metering-region=<84,20,24,24> ";
  Direct plain(with(places), input, input.as("NV12"));
  Direct framed(with(places + "crop=<33,4,90,56> video-direction=90l"), input, input.as("NV12").sized(40, 40));
  plain.process(nits);
  framed.process(nits);
  const tonemap::Report& report = framed.reports().at(0);
  EXPECT_NEAR(report.scene.figures.mean_level * kWhiteNits, 100, 1);
  for (const int probe : {0, 1}) {
    EXPECT_NEAR(report.probes[probe].input_level, plain.reports()[0].probes[probe].input_level, 1e-4);
    EXPECT_NEAR(report.probes[probe].output_rgb[1], plain.reports()[0].probes[probe].output_rgb[1], 0.005);
  }
  EXPECT_EQ(report.probes[2].input_level, 0);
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
