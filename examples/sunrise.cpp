// Draws the demo's HDR scene: four seconds of 960x540 RGBA64_LE at 30 fps, PQ with Rec.709 primaries, on stdout.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <vector>

#include "core/format/pq.h"

namespace {

constexpr int kWidth = 960;
constexpr int kHeight = 540;
constexpr int kFrames = 120;
constexpr float kHorizon = 0.55F;

using Nits = std::array<float, 3>;

Nits scaled(const Nits& color, float factor) { return {color[0] * factor, color[1] * factor, color[2] * factor}; }

// x and y are in frame heights.
Nits sky(float x, float y, float sun_y) {
  const float from_sun = std::hypot(x - 1.1F, y - sun_y);
  if (from_sun < 0.04F) return {6000, 5200, 3800};
  const float glow = 6 / ((from_sun * from_sun) + 0.003F);
  const float clouds = 1 + (0.25F * std::sin((y * 45) + (2 * std::sin(x * 4))) * std::sin((x * 3) + (y * 9)));
  return scaled({50 + (260 * y) + glow, 110 + (140 * y) + (0.65F * glow), 260 - (60 * y) + (0.3F * glow)}, clouds);
}

Nits landscape(float x, float y, float time) {
  for (int ridge = 1; ridge <= 3; ++ridge) {
    const auto depth = static_cast<float>(ridge);
    const float along = x + (0.25F * time / depth);
    const float top = 0.9F - (0.17F * depth) + (0.42F * x / std::sqrt(depth)) - 0.2F +
                      (0.03F * std::sin((along * 9) + depth)) + (0.008F * std::sin(along * 41));
    if (y < top || (ridge > 1 && y > kHorizon + (0.3F / depth / depth))) continue;
    const float foliage = std::sin((along * 130 * depth) + (3 * std::sin(y * 70))) *
                          std::sin((y * 150 * depth) + (2 * std::sin(along * 50)));
    return scaled({0.6F * depth, 1 + (0.5F * depth), 0.4F * depth * depth},
                  2 * depth * std::exp2(0.7F * foliage / depth));
  }
  const float sun_y = 0.45F - (0.25F * time);
  if (y < kHorizon) return sky(x, y, sun_y);
  const float ripple = std::sin((14 / (y - kHorizon + 0.08F)) + (12 * time) + (2 * std::sin(x * 23)));
  return scaled(sky(x + (0.02F * ripple), (2 * kHorizon) - y + (0.03F * ripple), sun_y), 0.3F);
}

std::uint16_t pq_code(float nits) {
  return static_cast<std::uint16_t>(65535 * tonemap::nits_to_pq(std::min(nits, 10000.0F)));
}

}  // namespace

int main() {
  std::vector<std::array<std::uint16_t, 4>> row(kWidth);
  for (int frame = 0; frame < kFrames; ++frame) {
    for (int y = 0; y < kHeight; ++y) {
      for (int x = 0; x < kWidth; ++x) {
        const Nits light = landscape(static_cast<float>(x) / kHeight, static_cast<float>(y) / kHeight,
                                     static_cast<float>(frame) / kFrames);
        row[x] = {pq_code(light[0]), pq_code(light[1]), pq_code(light[2]), 65535};
      }
      if (std::fwrite(row.data(), sizeof row[0], row.size(), stdout) != row.size()) return 1;
    }
  }
  return 0;
}
