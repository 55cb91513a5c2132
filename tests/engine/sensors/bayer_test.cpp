// Raw cameras: from a mosaic to a finished picture.
#include <cmath>

#include "core/format/pixel_format.h"
#include "tests/support/appearance.h"
#include "tests/support/backends.h"

namespace test::bayer_test {
namespace {

using reference::scaled;

TEST_BOTH_ENGINES(Bayer);

const Video kRaw{"grbg12le", 240, 160, ""};
const Video kRgb = kRaw.as("RGB", "sRGB");
const Exposure kDaylight{{2, 1, 1.5}, 256};
const std::string kKnown = "black-level=0 white-balance=manual ";

Rgb lab_at(const Picture& picture, int x, int y) { return cielab(shown(picture, kRgb).at(x, y)); }

TEST_P(Bayer, WithNoSettingsGreysAreGreyAndBlackIsBlackWhateverOneLargeColourSays) {
  for (const Rgb& backdrop : {Rgb{0.15, 0.3, 0.1}, Rgb{0.45, 0.08, 0.07}, Rgb{0.1, 0.17, 0.35}}) {
    for (const Exposure& light : {kDaylight, Exposure{{1.3, 1, 2.8}, 200}, Exposure{{1.7, 1, 1.3}, 0}}) {
      // To a sensor, a blue wall under a lamp is a grey one in daylight: a stated limit.
      if (backdrop[2] > backdrop[1] && light.gains[2] > light.gains[0]) continue;
      const Picture picture = render(recorded(room(backdrop), kRaw, light), kRaw, kRgb);
      EXPECT_LE(chroma_of(lab_at(picture, 60, 140)), 5) << backdrop[0] << " " << light.gains[0];
      EXPECT_LE(lab_at(picture, 220, 140)[0], 10);
      EXPECT_GE(chroma_of(lab_at(picture, 80, 50)), 25);
      EXPECT_NEAR(hue_turn_degrees(lab_at(picture, 80, 50), cielab(backdrop)), 0, 20);
    }
  }
}

TEST_P(Bayer, AProbeOnAGreyCardSetsTheBalanceAtOnce) {
  const Picture raw = recorded(room({0.15, 0.3, 0.1}), kRaw, {{0.8, 1, 5}, 256});
  Direct engine(with(), kRaw, kRgb);
  engine.process(raw);
  engine.set("white-balance=probe probe-points=<<60,140>>");
  EXPECT_LE(chroma_of(lab_at(engine.process(raw), 100, 140)), 3);
}

TEST_P(Bayer, AProbeBalancesFloatsToo) {
  const Video floats = kRaw.as("RGBA_F32LE", kLinearRgb);
  Image tinted = room({0.15, 0.3, 0.1});
  for (Rgb& pixel : tinted.cells) pixel = {300 * pixel[0], 200 * pixel[1], 90 * pixel[2]};
  EXPECT_LE(chroma_of(lab_at(render(tinted, floats, kRgb, "white-balance=probe probe-points=<<60,140>>"), 100, 140)),
            1);
}

TEST_P(Bayer, ClippedPaperIsNeutral) {
  for (const double paper : {1.1, 1.4, 1.8, 4.0}) {  // green clips first, then blue, then red
    const Picture raw =
        recorded(with_patch(room({0.3, 0.3, 0.3}), {20, 20, 60, 60}, paper), kRaw, {{2, 1, 1.5}, 256, 4064});
    for (const char* balance : {"", "white-balance=manual channel-gains=<2,1,1.5>"}) {
      const Picture picture = render(raw, kRaw, kRgb, balance);
      for (int channel = 0; channel < 3; ++channel) EXPECT_GE(picture[channel].at(50, 50), 252) << paper << balance;
    }
  }
}

TEST_P(Bayer, OrderDepthAndByteOrderDoNotMatter) {
  const Image scene = Image::of(240, 160, [](int x, int y) {
    return scaled({1 + (0.3 * lumps(x / 40.0, y / 40.0, 2)), 1, 1 + (0.3 * lumps(x / 40.0, y / 40.0, 3))},
                  0.2 * std::exp2(1.5 * lumps(x / 30.0, y / 30.0, 1)));
  });
  const auto picture_in = [&](const char* format) {
    const Video raw = kRaw.as(format, "");
    return render(recorded(scene, raw, {kDaylight.gains}), raw, kRgb, "black-level=0");
  };
  const Picture wanted = picture_in("rggb16le");
  for (const tonemap::PixelFormat& format : tonemap::bayer_formats()) {
    const Picture picture = picture_in(format.name);
    for (int channel = 0; channel < 3; ++channel) {
      EXPECT_LE(mean(difference(picture[channel], wanted[channel])), format.depth_bits == 8 ? 2 : 1) << format.name;
    }
  }
}

TEST_P(Bayer, TheDemosaicIsFourDecibelsBetterThanBilinear) {
  const Video raw = kRaw.as("rggb16le", "");
  // As in a photo, the fine detail is that of luminance.
  const Image photo = Image::of(240, 160, [](int x, int y) {
    const double detail = lumps(x / 2.5, y / 2.5, 1) + (lumps(x / 11.0, y / 13.0, 4) > 0.2 ? 1 : -1);
    return scaled({1 + (0.5 * lumps(x / 30.0, y / 30.0, 2)), 1, 1 + (0.5 * lumps(x / 30.0, y / 30.0, 3))},
                  0.14 * std::exp2(detail));
  });
  const Picture mosaic = recorded(photo, raw);
  const Picture ours = render(mosaic, raw, kRgb, kKnown + "method=none");
  const Picture truth = kRgb.encode(dimmed(photo, kWhiteNits));
  double our_error = 0;
  double bilinear_error = 0;
  crop(truth[0], {0, 0, 236, 156}).each([&](int left, int top) {
    Rgb sums{};
    Rgb counts{};
    const int x = left + 2;
    const int y = top + 2;
    for (int tap = 0; tap < 9; ++tap) {
      const int color = ((x - 1 + (tap % 3)) % 2) + ((y - 1 + (tap / 3)) % 2);
      if (color == (x % 2) + (y % 2) && tap != 4) continue;
      sums[color] += mosaic[0].at(x - 1 + (tap % 3), y - 1 + (tap / 3)) / 65535;
      counts[color] += 1;
    }
    const Rgb bilinear =
        reference::signal_of({sums[0] / counts[0], sums[1] / counts[1], sums[2] / counts[2]}, kRgb.encoding(), 0);
    for (int channel = 0; channel < 3; ++channel) {
      our_error += std::pow(ours[channel].at(x, y) - truth[channel].at(x, y), 2);
      bilinear_error += std::pow((255 * bilinear[channel]) - truth[channel].at(x, y), 2);
    }
  });
  EXPECT_GE(10 * std::log10(bilinear_error / our_error), 4);
}

TEST_P(Bayer, ACompandedSceneEqualsTheSameAsFloats) {
  constexpr double kWhite = (1 << 20) - 1;
  const std::vector<double> knees{0, 0, 2048, 2048, 3040, 65536, 4095, kWhite};
  const Image scene =
      Image::of(240, 160, [](int x, int) { return scaled({1, 1, 1}, std::exp2(-11 + (11.0 * x / 239))); });
  Picture raw = recorded(scene, kRaw, {.white_counts = kWhite});
  for (double& count : raw[0].cells) {
    std::size_t end = 2;
    while (count > knees[end + 1]) end += 2;
    count =
        std::round(std::lerp(knees[end - 2], knees[end], (count - knees[end - 1]) / (knees[end + 1] - knees[end - 1])));
  }
  // `adaptive` may lift a companded scene further than floats, so it is compared with no lift, beside a plain curve.
  for (const std::string curve : {"method=none", "strength=0", "method=natural"}) {
    EXPECT_LE(largest_difference(
                  render(raw, kRaw, kRgb, kKnown + "decompand=<<2048,2048>,<3040,65536>,<4095,1048575>> " + curve),
                  render(dimmed(scene, kWhiteNits), kRaw.as("RGBA_F32LE", kLinearRgb), kRgb, curve)),
              2)
        << curve;
  }
}

TEST_P(Bayer, GainsHoldStillAndFollowTheLightAndFreeze) {
  Direct engine(with("post-messages=true adaptation-time=0.5"), kRaw, kRgb);
  const Image scene = room({0.15, 0.3, 0.1});
  const auto red_gain = [&](const Exposure& light, unsigned seed) {
    engine.process(recorded(with_noise(scene, 0.03, seed), kRaw, light));
    return engine.reports().back().scene.figures.channel_gains[0];
  };
  double before = red_gain(kDaylight, 0);
  for (unsigned frame = 1; frame < 8; ++frame) {
    const double now = red_gain(kDaylight, frame);
    EXPECT_NEAR(now / std::exchange(before, now), 1, 1e-3);
  }
  const Exposure lamp{{1.4, 1, 2.4}, 256};
  engine.set("freeze=true");
  EXPECT_EQ(red_gain(lamp, 1), before);
  engine.set("freeze=false");
  for (int frame = 1; frame < 15; ++frame) red_gain(lamp, frame);
  EXPECT_NEAR(std::log(red_gain(lamp, 1) / before) / std::log(1.4 / before), 1 - std::exp(-1), 0.06);
}

TEST_P(Bayer, WhiteLevelScalesFloatsAndLinearRgb) {
  const Video floats = kRaw.as("RGBA_F32LE", kLinearRgb);
  const Image scene = landscape(240, 160);
  for (const double white : {65535.0, 16777216.0}) {
    EXPECT_LE(largest_difference(render(dimmed(scene, white), floats, kRgb, "white-level=" + std::to_string(white)),
                                 render(scene, floats, kRgb)),
              1);
  }
  const Video linear = kRaw.as("RGBA64_LE", kLinearRgb);
  const Picture whole = linear.encode(dimmed(room({0.3, 0.2, 0.1}), kWhiteNits));
  Picture part = whole;
  for (int channel = 0; channel < 3; ++channel) {
    for (double& code : part[channel].cells) code = std::round(1000 + (code / 4));
  }
  EXPECT_LE(largest_difference(render(part, linear, kRgb, "black-level=1000 white-level=17383.75"),
                               render(whole, linear, kRgb)),
            1);
}

}  // namespace
}  // namespace test::bayer_test
