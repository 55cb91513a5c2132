#include "tests/support/appearance.h"

#include <cmath>
#include <numbers>

namespace test {

using reference::times;

Rgb cielab(const Rgb& light) {
  const reference::Matrix to_xyz{Rgb{0.4124, 0.3576, 0.1805}, {0.2126, 0.7152, 0.0722}, {0.0193, 0.1192, 0.9505}};
  const Rgb white = times(to_xyz, {1, 1, 1});
  Rgb xyz = times(to_xyz, light);
  for (int axis = 0; axis < 3; ++axis) {
    const double share = xyz[axis] / white[axis];
    xyz[axis] = share > 0.008856 ? std::cbrt(share) : (7.787 * share) + (16.0 / 116);
  }
  return {(116 * xyz[1]) - 16, 500 * (xyz[0] - xyz[1]), 200 * (xyz[1] - xyz[2])};
}

// Ottosson, "A perceptual color space for image processing", 2020.
Rgb oklab(const Rgb& light) {
  const auto [l, m, s] =
      times({Rgb{0.412221, 0.536333, 0.051446}, {0.211903, 0.680700, 0.107397}, {0.088302, 0.281719, 0.629979}}, light);
  return times({Rgb{0.210454, 0.793618, -0.004072}, {1.977998, -2.428592, 0.450594}, {0.025904, 0.782772, -0.808676}},
               {std::cbrt(l), std::cbrt(m), std::cbrt(s)});
}

double chroma_of(const Rgb& lab) { return std::hypot(lab[1], lab[2]); }
double distance(const Rgb& a, const Rgb& b) { return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]); }

double hue_turn_degrees(const Rgb& from, const Rgb& to) {
  return std::remainder((std::atan2(from[2], from[1]) - std::atan2(to[2], to[1])) * 180 / std::numbers::pi, 360);
}

Image shown(const Picture& codes, const Video& video) {
  const reference::Encoding encoding = video.encoding();
  Image light = reference::signals_of(reference::values_of(codes, encoding), encoding);
  for (Rgb& pixel : light.cells) pixel = reference::light_of(pixel, encoding, kWhiteNits);
  return light;
}

}  // namespace test
