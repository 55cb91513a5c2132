// Flashes, fades, bars, logos and highlights that enter must leave the rest of the picture alone.
#include <cmath>

#include "tests/support/backends.h"

namespace test::steadiness_test {
namespace {

TEST_BOTH_ENGINES(Steady);

const Video kHdr{"P010_10LE", 160, 96, kPq};
const Video kSdr = kHdr.as("NV12");
const Video kFloats = kHdr.as("RGBA_F32LE", kLinearRgb);
const Video kSensor = kHdr.as("GRAY16_LE", "");

// One method on one kind of input, with the picture in unrounded 8-bit codes of limited range.
class Player {
 public:
  Player(const std::string& properties, const Video& input)
      : input_(input), engine_(properties, input, input.as("Y444_16LE")) {}

  // A sensor counts nits above its offset, and SDR is exposed for 1000 nits.
  Plane show(const Image& nits) {
    Picture codes = input_.encode(input_.format == kSdr.format ? dimmed(nits, kWhiteNits / 1000) : nits);
    if (input_.format == kSensor.format) {
      codes[0] = Plane::of(nits.width, nits.height, [&](int x, int y) { return std::round(7000 + nits.at(x, y)[1]); });
    }
    Plane luma = engine_.process(codes)[0];
    for (double& code : luma.cells) code /= 256;
    return luma;
  }

  const std::vector<tonemap::Report>& reports() const { return engine_.reports(); }

 private:
  Video input_;
  Direct engine_;
};

void for_each_player(const std::string& properties, const auto& play) {
  for (const std::string method : {"natural", "adaptive"}) {
    for (const Video& input : {kHdr, kFloats, kSdr, kSensor}) {
      SCOPED_TRACE(method + " on " + input.format);
      Player player(properties + " method=" + method, input);
      play(player);
    }
  }
}

Image ramp(double low_nits, double high_nits) {
  return Image::of(160, 96, [&](int x, int) {
    return reference::scaled({1, 1, 1}, low_nits * std::pow(high_nits / low_nits, x / 159.0));
  });
}

TEST_P(Steady, AFlashIsNoCutAndMovesNoOtherPixel) {
  const Image room = with_patch(flat(kHdr, 20), {120, 32, 32, 32}, 150);
  const reference::Region unchanged{72, 0, 88, 96};
  for_each_player(with("post-messages=true"), [&](Player& player) {
    for (int frame = 0; frame < 3; ++frame) player.show(room);
    const Plane before = crop(player.show(room), unchanged);
    for (const Image& scene : {with_patch(room, {0, 0, 60, 96}, 2000), room, room, room}) {
      EXPECT_LE(percentile(difference(crop(player.show(scene), unchanged), before), 100), 3);
    }
    for (const tonemap::Report& report : player.reports()) EXPECT_FALSE(report.scene.figures.scene_cut);
  });
}

TEST_P(Steady, AFadeInDoesNotOvershoot) {
  for (const double exponent : {1.0, 2.4}) {
    for_each_player(with(), [&](Player& player) {
      double highest = 0;
      double settled = 0;
      for (int frame = 0; frame < 90; ++frame) {
        const double code =
            player.show(dimmed(ramp(2, 1000), std::pow(std::min(frame / 30.0, 1.0), exponent))).at(81, 48);
        // Thermal counts have no black, so they start at mid-grey, and a pixel may only fall from there.
        if (frame == 0) settled = code > 50 ? code : 0;
        highest = std::max(highest, code);
        if (frame == 89) settled = std::max(settled, code);
      }
      EXPECT_LE(highest - settled, 5) << exponent;
    });
  }
}

TEST_P(Steady, HighlightsThatEnterStayApartAndLeaveTheRest) {
  Image lit = flat(kHdr, 20);
  for (int step = 0; step < 3; ++step) lit = with_patch(lit, {0, 32 * step, 20, 32}, 250 << step);
  for_each_player(with(), [&](Player& player) {
    player.show(flat(kHdr, 20));
    double rest = player.show(flat(kHdr, 20)).at(100, 48);
    for (int frame = 0; frame < 45; ++frame) {
      const Plane luma = player.show(lit);
      EXPECT_GE(luma.at(8, 48) - luma.at(8, 16), 2) << frame;
      EXPECT_GE(luma.at(8, 80) - luma.at(8, 48), 2) << frame;
      EXPECT_NEAR(luma.at(100, 48), rest, 0.5) << frame;
      rest = luma.at(100, 48);
    }
  });
}

TEST_P(Steady, GreyBarsDoNotSteer) {
  const auto boxed = [](const Image& picture, double bar_nits) {
    return Image::of(240, 96, [&](int x, int y) {
      return x >= 40 && x < 200 ? picture.at(x - 40, y) : Rgb{bar_nits, bar_nits, bar_nits};
    });
  };
  const auto video_nits = [](double luma) { return kWhiteNits * std::pow((luma - 16) / 219, 2.4); };
  for (const std::string method : {"method=natural", "method=adaptive"}) {
    for (Video input : {kHdr, kFloats, kSdr}) {
      input.width = 240;
      const Image picture = ramp(8, input.format == kSdr.format ? 200 : 1000);
      const auto inside = [&](double bar_nits) {
        return crop(render(boxed(picture, bar_nits), input, input.as("NV12"), method)[0], {40, 0, 160, 96});
      };
      for (const double bar_nits : {video_nits(18), video_nits(21), video_nits(24), 0.03}) {
        EXPECT_LE(percentile(difference(inside(bar_nits), inside(0)), 100), 3) << method << input.format << bar_nits;
      }
    }
  }
}

TEST_P(Steady, ALogoHardlyDimsThePicture) {
  const Video input{"P010_10LE", 320, 180, kPq};
  const Video output = input.as("RGBA", kVideoRgb);
  for (const double gain : {1, 3}) {
    const Image scene = greys(input, {180 * gain, 20 * gain});
    EXPECT_LE(render(scene, input, output)[0].at(80, 90) -
                  render(with_patch(scene, {300, 10, 8, 6}, 8000), input, output)[0].at(80, 90),
              gain == 1 ? 8 : 16);
  }
}

TEST_P(Steady, ALogoLeavesTheBrightHalfOfThePicture) {
  const Video input{"P010_10LE", 320, 180, kPq};
  const Video output = input.as("RGBA", kVideoRgb);
  for (const std::string method : {"method=natural", "method=adaptive"}) {
    for (const double bright_nits : {200, 300, 400}) {
      const Image scene = greys(input, {bright_nits, 20});
      EXPECT_LE(render(scene, input, output, method)[0].at(80, 90) -
                    render(with_patch(scene, {300, 10, 8, 6}, 9000), input, output, method)[0].at(80, 90),
                8)
          << method << " " << bright_nits;
    }
  }
}

TEST_P(Steady, TheLookComesInWithoutAStepAsAHighlightBrightens) {
  const Video output = kHdr.as("RGBA64_LE", kVideoRgb);
  const Image scene = flat(kHdr, {60, 25, 15});
  for (const Video& input : {kHdr, kFloats}) {
    Direct engine(with(), input, output);
    Picture before = engine.process(with_patch(scene, {0, 0, 16, 16}, 150));
    for (int frame = 1; frame < 45; ++frame) {
      const Picture now = engine.process(with_patch(scene, {0, 0, 16, 16}, 150 * std::exp2(frame / 15.0)));
      for (int channel = 0; channel < 3; ++channel) {
        EXPECT_NEAR(now[channel].at(100, 50) / 257, before[channel].at(100, 50) / 257, 0.5) << frame;
      }
      before = now;
    }
  }
}

TEST_P(Steady, ADarkSceneKeepsItsGrade) {
  for (const double highlight_nits : {100, 1000, 8000}) {
    const Image scene = with_patch(with_patch(ramp(0.02, 30), {0, 0, 16, 16}, highlight_nits), {64, 64, 16, 16}, 26);
    EXPECT_NEAR(render(scene, kHdr, kSdr)[0].at(72, 72), 109, 2) << highlight_nits;
  }
}

}  // namespace
}  // namespace test::steadiness_test
