// What a good picture of HDR must show, as figures. docs/methods.md lists them.
#include <algorithm>
#include <cmath>

#include "tests/support/appearance.h"
#include "tests/support/backends.h"

namespace test::criteria_test {
namespace {

using reference::scaled;

constexpr int kWidth = 256;
constexpr double kSweepLowNits = 5;
constexpr double kSweepHighNits = 4000;
constexpr Rgb kGrey{1, 1, 1};
constexpr Rgb kLuminance{0.2126, 0.7152, 0.0722};
const std::vector<Rgb> kFires{{1, 0.15, 0}, {1, 0.3, 0.02}, {1, 0.45, 0.05}};

std::vector<Rgb> twelve_hues() {
  std::vector<Rgb> hues;
  for (int step = 0; step < 12; ++step) {
    const auto channel = [&](int centre) {
      return std::clamp(2 - (std::abs(std::remainder(step - centre, 12)) / 2), 0.0, 1.0);
    };
    hues.push_back({channel(0), channel(4), channel(8)});
  }
  return hues;
}

double ramp_nits(double low, double high, int x, int width = kWidth) {
  return low * std::pow(high / low, x / (width - 1.0));
}

int column_of(double nits, double low = kSweepLowNits, double high = kSweepHighNits) {
  return static_cast<int>(std::lround(std::log(nits / low) / std::log(high / low) * (kWidth - 1)));
}

Image grey_ramp(double low, double high, int height, int width = kWidth) {
  return Image::of(width, height, [&](int x, int) { return scaled(kGrey, ramp_nits(low, high, x, width)); });
}

Rgb of_nits(const Rgb& color, double nits) { return scaled(color, nits / reference::dot(color, kLuminance)); }

Image with_color(Image image, const reference::Region& region, const Rgb& nits) {
  image.each([&](int x, int y) {
    if (region.holds(x, y)) image.at(x, y) = nits;
  });
  return image;
}

// About 2.3 stops from its 5th to its 95th percentile.
Image dull_scene() {
  return Image::of(384, 256, [](int x, int y) {
    return scaled(kGrey,
                  40 * std::exp2((0.55 * lumps(x / 30.0, y / 30.0, 1) / 0.45) + (0.8 * lumps(x / 4.0, y / 4.0, 2))));
  });
}

Plane luminance_of(const Image& light) {
  return Plane::of(light.width, light.height, [&](int x, int y) { return reference::dot(light.at(x, y), kLuminance); });
}

// One way of feeding light to the tone mapper.
struct Renderer {
  bool as_floats;
  std::string properties;
  bool as_video = false;  // from P010 to NV12, which the quick shaders draw

  // Each pixel becomes a square of a whole dither pattern, whose mean code is far finer than 8 bits.
  Image through_video(const Image& nits) const {
    constexpr int kSide = 16;
    const Video small{"Y444_16LE", nits.width, nits.height, kPq};
    const Video input{"P016_LE", kSide * nits.width, kSide * nits.height, kPq};
    Picture codes = small.encode(nits);
    for (int index = 0; index < 3; ++index) {
      const int side = index == 0 ? kSide : kSide / 2;
      codes.at(index) = Plane::of(side * nits.width, side * nits.height,
                                  [&](int x, int y) { return codes.at(index).at(x / side, y / side); });
    }
    codes = Direct(properties + " dither=true", input, input.as("NV12")).process(codes);
    for (int index = 0; index < 3; ++index) codes.at(index) = reduced(codes.at(index), index == 0 ? kSide : kSide / 2);
    return shown(codes, small.as("Y444"));
  }

  Image operator()(const Image& nits) const {
    if (as_video) return through_video(nits);
    const Video input{as_floats ? "RGBA_F32LE" : "RGBA64_LE", nits.width, nits.height, as_floats ? kLinearRgb : kPqRgb};
    const Video output = input.as("RGBA64_LE", kVideoRgb);
    return shown(Direct(properties, input, output).process(nits), output);
  }

  // A row for each colour, whose highest channel in BT.2020 rises from 5 to 4000 nits.
  Image sweep(const std::vector<Rgb>& colors) const {
    const reference::Matrix to_2020 =
        reference::gamut_conversion(reference::kRec709, Video{"RGB", 1, 1, kPqRgb}.encoding().gamut);
    const int count = static_cast<int>(colors.size());
    const Image light = (*this)(Image::of(kWidth, (8 * count) + 32, [&](int x, int y) {
      const Rgb color = y / 8 < count ? colors[y / 8] : kGrey;
      return scaled(color,
                    ramp_nits(kSweepLowNits, kSweepHighNits, x) / std::ranges::max(reference::times(to_2020, color)));
    }));
    return Image::of(kWidth, count, [&](int x, int y) { return light.at(x, (8 * y) + 4); });
  }

  Plane hue_turns(const std::vector<Rgb>& colors) const {
    const Image light = sweep(colors);
    return Plane::of(light.width, light.height, [&](int x, int y) {
      const Rgb lab = oklab(light.at(x, y));
      return chroma_of(lab) > 0.04 ? hue_turn_degrees(oklab(colors[y]), lab) : 0;
    });
  }
};

class Criteria : public OnEngine {
 protected:
  static std::vector<Renderer> defaults() { return {{false, with()}, {true, with()}, {false, with(), true}}; }

  static std::vector<Renderer> defaults_and_fixed_curves() {
    std::vector<Renderer> renderers = defaults();
    for (const std::string method : {"bt2390", "hable", "bt2446a"}) {
      renderers.push_back({false, with("method=" + method)});
    }
    return renderers;
  }
};
INSTANTIATE_BOTH_BACKENDS(Criteria);

#define TRACE(render)                                                                 \
  SCOPED_TRACE((render).properties + ((render).as_floats ? " on floats" : " on PQ") + \
               ((render).as_video ? " as video" : ""))

// As a phone records a chart in daylight: diffuse white near 600 nits, and a few glints.
TEST_P(Criteria, ABrightChartKeepsItsYellowAndItsGreys) {
  const std::vector<Rgb> patches{{0.85, 0.58, 0.01}, {0.88, 0.88, 0.88}, {0.58, 0.58, 0.58}, {0.35, 0.35, 0.35}};
  Image scene = Image::of(
      kWidth, 144, [](int x, int y) { return scaled(kGrey, y < 40 ? ramp_nits(250, 950, x) : ramp_nits(5, 250, x)); });
  for (int index = 0; index < 4; ++index) {
    scene = with_color(scene, {60 * index, 60, 40, 40}, scaled(patches[index], 650));
  }
  for (const Renderer& render : defaults()) {
    TRACE(render);
    const Image light = render(scene);
    const auto patch = [&](int index) { return cielab(light.at((60 * index) + 20, 80)); };
    EXPECT_GE(chroma_of(patch(0)), 60);
    EXPECT_GE(patch(1)[0], 85);
    EXPECT_GE(patch(1)[0] - patch(2)[0], 4);
    EXPECT_GE(patch(2)[0] - patch(3)[0], 4);
  }
}

TEST_P(Criteria, CloudsKeepTheirShape) {
  const Image scene = Image::of(kWidth, 128, [](int x, int y) {
    return scaled(kGrey, y < 64 ? ramp_nits(200, 1000, x) : ramp_nits(10, 200, x));
  });
  for (const Renderer& render : defaults()) {
    TRACE(render);
    const Image light = render(scene);
    EXPECT_GE(cielab(light.at(column_of(800, 200, 1000), 32))[0] - cielab(light.at(column_of(400, 200, 1000), 32))[0],
              10);
  }
}

TEST_P(Criteria, ALowSunIsBrighterThanItsSky) {
  const Image scene = with_color(grey_ramp(50, 400, 128), {216, 56, 16, 16}, of_nits({1, 0.3, 0.1}, 4000));
  for (const Renderer& render : defaults_and_fixed_curves()) {
    TRACE(render);
    const Image light = render(scene);
    EXPECT_GE(cielab(light.at(224, 64))[0], cielab(light.at(255, 16))[0]);
  }
}

TEST_P(Criteria, ANearlyWhiteSunReachesWhite) {
  const Image scene = with_color(grey_ramp(1, 2000, 128), {100, 48, 32, 32}, {6000, 5200, 3800});
  for (const Renderer& render : defaults()) {
    TRACE(render);
    EXPECT_GE(255 * std::pow(std::ranges::min(render(scene).at(116, 64)), 1 / 2.4), 245);
  }
}

TEST_P(Criteria, BrightColoursHaveNoPlateauAndNoKink) {
  constexpr int kQuarterStop = 7;
  const double columns_per_stop = (kWidth - 1) / std::log2(kSweepHighNits / kSweepLowNits);
  const int stop = column_of(2 * kSweepLowNits);
  for (const Renderer& render : defaults_and_fixed_curves()) {
    TRACE(render);
    Image lab = render.sweep(twelve_hues());
    for (Rgb& pixel : lab.cells) pixel = scaled(oklab(pixel), 100);
    double least_step = HUGE_VAL;
    double largest_bend = 0;
    lab.each([&](int x, int y) {
      if (x < column_of(50)) return;
      if (x + stop < column_of(2000)) least_step = std::min(least_step, distance(lab.at(x, y), lab.at(x + stop, y)));
      if (x + (2 * kQuarterStop) >= column_of(3000)) return;
      Rgb ends = lab.at(x, y);
      for (int axis = 0; axis < 3; ++axis) ends[axis] += lab.at(x + (2 * kQuarterStop), y)[axis];
      largest_bend = std::max(largest_bend, distance(ends, scaled(lab.at(x + kQuarterStop, y), 2)));
    });
    EXPECT_GE(least_step, 2);
    EXPECT_LE(largest_bend * columns_per_stop / kQuarterStop, 8);
  }
}

TEST_P(Criteria, FireNeverTurnsPinkAndHuesHold) {
  for (const Renderer& render : defaults_and_fixed_curves()) {
    TRACE(render);
    EXPECT_LE(percentile(render.hue_turns(kFires), 100), 3);
    const Plane turns = render.hue_turns(twelve_hues());
    EXPECT_LE(std::max(percentile(turns, 100), -percentile(turns, 0)), 15);
  }
}

TEST_P(Criteria, BrightOrangeLeansYellowAsFireDoes) {
  const Image scene = with_color(grey_ramp(1, 1000, 64), {0, 0, 32, 32}, of_nits(kFires[0], 250));
  for (const Renderer& render : defaults()) {
    TRACE(render);
    EXPECT_GE(hue_turn_degrees(oklab(render(scene).at(16, 16)), oklab(kFires[0])), 6);
  }
}

TEST_P(Criteria, AThousandNitYellowStaysYellowUnderEveryCurve) {
  const Rgb yellow = of_nits({1, 1, 0}, 1000);
  for (const std::string method :
       {"natural", "adaptive", "bt2390", "bt2446a", "hable", "reinhard", "mobius", "linear"}) {
    for (const Image& scene :
         {Image(64, 64, yellow), with_color(Image(64, 64, scaled(kGrey, 20)), {0, 0, 16, 16}, yellow)}) {
      const Rgb light = Renderer{false, with("method=" + method)}(scene).at(8, 8);
      EXPECT_GE(chroma_of(cielab(light)), 30) << method;
      EXPECT_NEAR(hue_turn_degrees(oklab(light), oklab(yellow)), 0, 15) << method;
    }
  }
}

TEST_P(Criteria, HdrHasDeeperBlacksThanItsSource) {
  const Image scene = with_patch(grey_ramp(1, 1000, 64), {0, 0, 16, 16}, 0.1);
  EXPECT_NEAR(255 * std::pow(Renderer{false, with()}(scene).at(8, 8)[1], 1 / 2.4), 6, 2);
}

TEST_P(Criteria, SdrInAnHdrContainerComesBackAsItWas) {
  for (const double white_nits : {100.0, kWhiteNits}) {
    Image scene = landscape(kWidth, 144);
    for (Rgb& pixel : scene.cells) {
      for (double& nits : pixel) nits = std::min(nits, kWhiteNits) * white_nits / kWhiteNits;
    }
    const Image light = Renderer{false, with()}(scene);
    EXPECT_LE(mean(Plane::of(kWidth, 144,
                             [&](int x, int y) {
                               return distance(cielab(light.at(x, y)), cielab(scaled(scene.at(x, y), 1 / kWhiteNits)));
                             })),
              1.5);
  }
}

TEST_P(Criteria, ColoursOutsideTheGamutKeepNearTheirHue) {
  const reference::Matrix from_2020 =
      reference::gamut_conversion(Video{"RGB", 1, 1, kPqRgb}.encoding().gamut, reference::kRec709);
  const Plane turns =
      Renderer{false, with()}.hue_turns({reference::times(from_2020, {1, 0, 0}), reference::times(from_2020, {1, 1, 0}),
                                         reference::times(from_2020, {0, 1, 0})});
  EXPECT_LE(std::max(percentile(turns, 100), -percentile(turns, 0)), 15);
}

TEST_P(Criteria, NoColourDarkensAsItsLightRises) {
  for (const Renderer& render : defaults_and_fixed_curves()) {
    TRACE(render);
    const Image light = render.sweep(twelve_hues());
    double highest = 0;
    double largest_fall = 0;
    light.each([&](int x, int y) {
      const double lightness = cielab(light.at(x, y))[0];
      highest = x == 0 ? lightness : std::max(highest, lightness);
      largest_fall = std::max(largest_fall, highest - lightness);
    });
    EXPECT_LE(largest_fall, 0.3);
  }
}

TEST_P(Criteria, ADullSceneGainsLittleContrastOrNoise) {
  const auto spread_stops = [](const Image& light) {
    return std::log2(percentile(luminance_of(light), 95) / percentile(luminance_of(light), 5));
  };
  const Image scene = dull_scene();
  Image patched = scene;
  const Image grain = with_noise(Image(64, 64, scaled(kGrey, 40)), 0.02, 3);
  grain.each([&](int x, int y) { patched.at(160 + x, 96 + y) = grain.at(x, y); });
  for (const Renderer& render : defaults()) {
    TRACE(render);
    EXPECT_LE(spread_stops(render(scene)) / spread_stops(scene), 1.5);
    const Plane patch = crop(luminance_of(render(patched)), {172, 108, 40, 40});
    EXPECT_LE(deviation(patch) / mean(patch), 2 * 0.02);
  }
}

TEST_P(Criteria, AStrongEdgeHasNoHalo) {
  const Image scene =
      with_patch(with_patch(grey_ramp(1, 1000, 192, 384), {0, 0, 192, 128}, 5), {192, 0, 192, 128}, 500);
  for (const Renderer& render : defaults()) {
    TRACE(render);
    const Image light = render(scene);
    for (int reach = 2; reach < 40; ++reach) {
      EXPECT_NEAR(cielab(light.at(191 - reach, 40))[0], cielab(light.at(40, 40))[0], 2);
      EXPECT_NEAR(cielab(light.at(192 + reach, 40))[0], cielab(light.at(340, 40))[0], 2);
    }
  }
}

TEST_P(Criteria, SkinSkyLeafAndRedKeepTheirSaturation) {
  const std::vector<Rgb> colors{{0.55, 0.3, 0.22}, {0.12, 0.2, 0.34}, {0.1, 0.15, 0.05}, {0.43, 0.03, 0.04}};
  Image scene = grey_ramp(1, 1000, 128);
  for (int index = 0; index < 4; ++index) {
    scene = with_color(scene, {64 * index, 96, 64, 32}, of_nits(colors[index], 30));
  }
  const auto saturation = [](const Rgb& light) { return chroma_of(oklab(light)) / oklab(light)[0]; };
  for (const Renderer& render : defaults()) {
    TRACE(render);
    const Image light = render(scene);
    for (int index = 0; index < 4; ++index) {
      EXPECT_NEAR(saturation(light.at(32 + (64 * index), 112)) / saturation(colors[index]), 1, 0.12);
    }
  }
}

}  // namespace
}  // namespace test::criteria_test
