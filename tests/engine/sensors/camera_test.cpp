// Cameras, sensors and float input.
#include <cmath>
#include <random>

#include "core/format/pixel_format.h"
#include "tests/support/backends.h"

namespace test::camera_test {
namespace {

TEST_BOTH_ENGINES(Camera);

const Video kWebcam{"YUY2", 160, 90};
const Video kSensor{"GRAY16_LE", 160, 120, ""};
const Video kGray = kSensor.as("GRAY8", kFullRange709);

double mean_where(const Plane& plane, const auto& included) {
  Plane chosen;
  plane.each([&](int x, int y) {
    if (included(x, y)) chosen.cells.push_back(plane.at(x, y));
  });
  return mean(chosen);
}

double clipped_share(const Plane& luma) {
  return mean(Plane::of(luma.width, luma.height, [&](int x, int y) { return luma.at(x, y) >= 235; }));
}

TEST_P(Camera, ABacklitSubjectIsLiftedAndTheEndsStay) {
  const Picture input = kWebcam.encode(with_patch(dimmed(landscape(160, 90), 0.6), {0, 80, 10, 10}, 0));
  const Plane output = render(input, kWebcam, kWebcam)[0];
  const double quartile = percentile(input[0], 25);
  const auto is_dark = [&](int x, int y) { return input[0].at(x, y) <= quartile; };
  EXPECT_GE(mean_where(output, is_dark) - 16, 1.25 * (mean_where(input[0], is_dark) - 16));
  EXPECT_LE(clipped_share(output), clipped_share(input[0]) + 0.005);
  EXPECT_EQ(output.at(5, 85), 16);
}

TEST_P(Camera, ADimRoomIsLiftedNoMoreThanMaxGain) {
  const Picture input = kWebcam.encode(with_noise(flat(kWebcam, 2), 0.2, 1));
  for (const double gain : {2, 4, 9}) {
    const Plane output = render(input, kWebcam, kWebcam, "max-gain=" + std::to_string(gain))[0];
    const double lift = (mean(output) - 16) / (mean(input[0]) - 16);
    EXPECT_GT(lift, 1.2);
    EXPECT_LE(lift, std::pow(gain, 1 / 2.4));
    EXPECT_LE(deviation(output), 1.1 * lift * deviation(input[0]));
  }
}

TEST_P(Camera, AWhiteboardStaysWhite) {
  EXPECT_EQ(mean(render(flat(kWebcam, kWhiteNits), kWebcam, kWebcam)[0]), 235);
  EXPECT_GE(mean(render(with_noise(flat(kWebcam, 185), 0.02, 1), kWebcam, kWebcam)[0]), 220);
}

TEST_P(Camera, ANarrowRangeOfCountsFillsThePicture) {
  const Picture ramp{Plane::of(160, 120, [](int x, int) { return std::round(std::lerp(51241, 52181, x / 159.0)); })};
  for (const Picture& frame : {ramp, thermal_scene(160, 120, 6743, 7077)}) {
    const Plane output = render(frame, kSensor, kGray)[0];
    EXPECT_GE(percentile(output, 99) - percentile(output, 1), 150);
  }
}

TEST_P(Camera, AWarmAnimalStandsOutWithoutPumping) {
  Video input = kSensor;
  input.fps = 9;
  Direct engine(with(), input, input.as("GRAY8", kFullRange709));
  const Picture background = thermal_scene(160, 120, 2650, 2740);
  std::mt19937 random(1);
  double previous = mean(engine.process(background)[0]);
  for (int frame = 0; frame < 40; ++frame) {
    const bool present = frame % 20 >= 5;
    Picture counts = with_counts(background, {3 * frame, 60, present ? 12 : 0, 8}, 2900 + (frame % 7 * 40));
    for (double& count : counts[0].cells) {
      count += static_cast<double>(random() % 5) + (frame % 3 * 2);
    }  // grain, and a jittering offset
    const Plane output = engine.process(counts)[0];
    EXPECT_NEAR(mean(output), previous, 2) << frame;
    previous = mean(output);
    if (present) {
      EXPECT_GE(output.at((3 * frame) + 6, 64) - percentile(output, 50), 80) << frame;
    }
  }
}

TEST_P(Camera, BitDepthAlignmentAndByteOrderDoNotMatter) {
  const Plane usual = render(thermal_scene(160, 120, 2000, 14000), kSensor, kGray)[0];
  for (const int bits : {10, 12, 14}) {
    for (const double alignment : {1, 1 << (16 - bits)}) {
      Picture frame = thermal_scene(160, 120, std::ldexp(2000, bits - 14), std::ldexp(14000, bits - 14));
      for (double& count : frame[0].cells) count *= alignment;
      for (const char* format : {"GRAY16_LE", "GRAY16_BE"}) {
        EXPECT_LE(mean(difference(render(frame, kSensor.as(format, ""), kGray)[0], usual)), 2)
            << bits << " " << alignment << " " << format;
      }
    }
  }
}

TEST_P(Camera, DeadAndHotPixelsChangeNoOther) {
  const Picture clean = thermal_scene(160, 120, 7000, 7500);
  Plane change =
      difference(render(with_counts(with_counts(clean, {30, 30, 1, 1}, 0), {90, 90, 1, 1}, 65535), kSensor, kGray)[0],
                 render(clean, kSensor, kGray)[0]);
  change.at(30, 30) = change.at(90, 90) = 0;
  EXPECT_LE(percentile(change, 100), 1);
}

TEST_P(Camera, AFixedRangeOrFreezeKeepsTheBackground) {
  const Picture clean = thermal_scene(160, 120, 7000, 7500);
  const reference::Region background{48, 0, 112, 120};
  for (const char* hold : {"range-min=7000 range-max=7500", "freeze=true"}) {
    Direct engine(with(hold), kSensor, kGray);
    const Plane before = crop(engine.process(clean)[0], background);
    for (int frame = 0; frame < 10; ++frame) {
      EXPECT_TRUE(crop(engine.process(with_counts(clean, {0, 20, 30, 80}, 20000))[0], background) == before) << hold;
    }
  }
}

TEST_P(Camera, AFixedRangeIsLinearFromBlackToWhite) {
  const Picture steps{Plane::of(160, 120, [](int x, int) { return 900 + (x / 32 * 100); })};
  const Plane output = render(steps, kSensor, kGray, "range-min=1000 range-max=1250")[0];
  for (int x = 0; const double code : {0, 0, 102, 204, 255}) EXPECT_EQ(output.at(32 * x++, 0), code);
}

TEST_P(Camera, TelemetryOutsideTheMeteringRegionChangesNothing) {
  const Picture clean = thermal_scene(160, 120, 7000, 7500);
  const Video taller{"GRAY16_LE", 160, 122, ""};
  for (const int top : {0, 2}) {
    const Picture framed{Plane::of(160, 122, [&](int x, int y) {
      return y >= top && y < top + 120 ? clean[0].at(x, y - top) : (x * 7919) % 65536;
    })};
    const Plane output = render(framed, taller, taller.as("GRAY8", kFullRange709),
                                "metering-region=<0," + std::to_string(top) + ",160,120>")[0];
    EXPECT_TRUE(crop(output, {0, top, 160, 120}) == render(clean, kSensor, kGray)[0]) << top;
  }
}

TEST_P(Camera, PalettesRunFromColdToHot) {
  const Picture ramp{Plane::of(160, 120, [](int x, int) { return 1000 + x; })};
  const auto color_at = [&](const std::string& palette, int x) {
    const Picture output =
        render(ramp, kSensor, kSensor.as("RGB", "sRGB"), "range-min=1000 range-max=1158 palette=" + palette);
    return Rgb{output[0].at(x, 0), output[1].at(x, 0), output[2].at(x, 0)};
  };
  EXPECT_EQ(color_at("black-hot", 0), (Rgb{255, 255, 255}));
  EXPECT_EQ(color_at("black-hot", 159), (Rgb{0, 0, 0}));
  EXPECT_EQ(color_at("iron", 79), (Rgb{224, 66, 56}));
  EXPECT_EQ(color_at("turbo", 0), (Rgb{48, 18, 59}));
  EXPECT_EQ(color_at("turbo", 159), (Rgb{122, 4, 3}));
}

TEST_P(Camera, OnePictureInEveryFormatRangeAndMatrix) {
  const Video usual{"RGBA64_LE", 48, 24, kVideoRgb};
  const Video output = usual.as("RGBA", kVideoRgb);
  for (const tonemap::PixelFormat& format : tonemap::pixel_formats()) {
    const bool gray = format.family == tonemap::Family::kGray;
    const Image scene = Image::of(48, 24, [&](int x, int y) {
      const Rgb color{20.0 + (x / 2 * 6), 150.0 - (y / 2 * 9), 60};
      return gray ? Rgb{color[0], color[0], color[0]} : color;
    });
    const Picture wanted = render(scene, usual, output, "method=none");
    std::vector colorimetries{format.is_float() ? kLinearRgb : kVideoRgb, format.is_float() ? kLinearRgb : "2:1:5:1"};
    if (format.family == tonemap::Family::kYuv) colorimetries = {"bt709", kFullRange709, "2:4:5:1", "1:6:5:1"};
    if (gray) colorimetries = {kFullRange709};
    for (const char* colorimetry : colorimetries) {
      const Video input = usual.as(format.name, colorimetry);
      Picture codes = input.encode(scene);
      const double opaque = codes[3].cells.empty() ? 0 : codes[3].at(0, 0);
      codes[3].each([&](int x, int y) { codes[3].at(x, y) = opaque * (x % 4) / 3; });
      const Picture result = render(codes, input, output, "method=none");
      for (int index = 0; index < 3; ++index) {
        EXPECT_LE(percentile(difference(result[index], wanted[index]), 100), 2) << input.caps();
      }
      for (int x = 0; x < 4; ++x) EXPECT_EQ(result[3].at(x, 5), opaque > 0 ? 85 * x : 255) << input.caps();
    }
  }
}

TEST_P(Camera, FieldsKeepTheirOwnChroma) {
  const Video video{.format = "NV12", .chroma_site = "dv", .interlaced = true};
  const Picture codes =
      video.encode(Image::of(64, 64, [](int, int y) { return y % 2 == 0 ? Rgb{120, 20, 20} : Rgb{20, 20, 120}; }));
  EXPECT_LE(largest_difference(render(codes, video, video, "method=linear blur=2"), codes), 1);
}

TEST_P(Camera, BrokenFloatsHarmNothingElse) {
  for (const char* format : {"RGBA_F32LE", "RGBA_F16LE"}) {
    const Video input{format, 128, 72, kLinearRgb};
    const Picture clean = input.encode(
        Image::of(128, 72, [](int x, int y) { return reference::scaled({1, 0.8, 0.6}, std::exp2((x + y) / 20.0)); }));
    Picture broken = clean;
    const std::array<double, 5> faults{NAN, HUGE_VAL, -HUGE_VAL, -1000, NAN};
    for (int index = 0; index < 5; ++index) {
      for (int channel = index == 4 ? 2 : 0; channel < 3; ++channel) {
        broken[channel].at(11 + (20 * index), 30) = faults.at(index);
      }
    }
    for (const std::string stage : {"", "blur=2", "method=equalize", "method=bt2390 sharpen=1"}) {
      Direct engine(with(stage), input, input.as("RGBA", "sRGB"));
      const Picture wanted = render(clean, input, input.as("RGBA", "sRGB"), stage);
      Picture result = engine.process(broken);
      for (int index = 0; index < 15; ++index) {
        result[index / 5].at(11 + (index % 5 * 20), 30) = wanted[index / 5].at(11 + (index % 5 * 20), 30);
      }
      EXPECT_LE(largest_difference(result, wanted), 1) << format << " " << stage;
      EXPECT_LE(largest_difference(engine.process(clean), wanted), 1) << format << " " << stage;
    }
  }
}

TEST_P(Camera, AFrameOfNothingButNanLeavesNoTrace) {
  const Video input{"RGBA_F32LE", 32, 32, kLinearRgb};
  const Picture clean = input.encode(landscape(32, 32));
  for (const double fault : {double{NAN}, HUGE_VAL, -1.0}) {
    for (const std::string stage : {"post-messages=true", "method=equalize"}) {
      Direct engine(with(stage), input, input.as("NV12"));
      const Picture wanted = engine.process(clean);
      const Plane plane(32, 32, fault);
      EXPECT_EQ(mean(engine.process(Picture{plane, plane, plane, plane})[0]), fault > 0 ? 235 : 16) << fault << stage;
      EXPECT_LE(largest_difference(engine.process(clean), wanted), 1);
    }
  }
}

}  // namespace
}  // namespace test::camera_test
