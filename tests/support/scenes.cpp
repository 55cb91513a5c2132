#include "tests/support/scenes.h"

#include <algorithm>
#include <cmath>
#include <random>

namespace test {
namespace {

using reference::scaled;

Rgb landscape_at(double u, double v, unsigned seed) {
  const double texture =
      lumps(u * 9, v * 6, seed) + (0.6 * lumps(u * 37, v * 23, seed + 1)) + (0.4 * lumps(u * 170, v * 110, seed + 2));
  const double horizon = (seed % 2 == 0 ? 0.65 : 0.4) + (0.15 * lumps(u * 4, 0, seed + 3));
  if (v < horizon) {
    const double from_sun = std::hypot((u - 0.5 - (0.35 * lumps(0, 0, seed + 4))) * 1.8, v - 0.14);
    if (from_sun < 0.04) return {4200, 4000, 3400};
    return scaled({0.6 + v, 0.9, 1.4 - v}, (70 + (30 / (from_sun + 0.02))) * std::exp2(0.25 * texture));
  }
  const double light = 7 * std::exp2((1.2 * texture) + (2.5 * lumps(u * 3, v * 3, seed + 5)));
  const double thing = lumps(u * 11, v * 9, seed + 6);
  if (std::abs(thing) > 0.65) return scaled(thing > 0 ? Rgb{6, 0.7, 0.3} : Rgb{0.4, 1.2, 5}, light);
  return scaled({0.9 + (0.4 * thing), 1.1, 0.5}, light);
}

}  // namespace

double lumps(double x, double y, unsigned seed) {
  const auto corner = [&](double column, double row) {
    std::uint32_t hash = (static_cast<std::uint32_t>(column) * 374761393U) +
                         (static_cast<std::uint32_t>(row) * 668265263U) + (seed * 2246822519U);
    hash = (hash ^ (hash >> 13U)) * 1274126177U;
    return (static_cast<double>(hash >> 8U) / (1U << 23U)) - 1;
  };
  const auto eased = [](double share) { return share * share * (3 - (2 * share)); };
  const double left = std::floor(x);
  const double top = std::floor(y);
  const double across = eased(x - left);
  return std::lerp(std::lerp(corner(left, top), corner(left + 1, top), across),
                   std::lerp(corner(left, top + 1), corner(left + 1, top + 1), across), eased(y - top));
}

Image landscape(int width, int height, unsigned seed) {
  return Image::of(width, height,
                   [&](int x, int y) { return landscape_at((x + 0.5) / width, (y + 0.5) / height, seed); });
}

Image room(const Rgb& backdrop) {
  const std::array<Rgb, 6> colors{Rgb{0.3, 0.15, 0.1}, {0.1, 0.18, 0.3},  {0.12, 0.25, 0.1},
                                  {0.4, 0.35, 0.1},    {0.3, 0.12, 0.25}, {0.1, 0.3, 0.3}};
  return Image::of(240, 160, [&](int x, int y) {
    if (y >= 120) return scaled({1, 1, 1}, std::array{0.6, 0.35, 0.2, 0.1, 0.04, 0.002}[x / 40]);
    if (y >= 104) return colors.at(x / 40);
    return scaled(x < 160 ? backdrop : Rgb{0.3, 0.3, 0.3}, std::exp2(0.5 * lumps(x / 9.0, y / 9.0, 1)));
  });
}

Image flat(const Video& video, const Rgb& nits) { return {video.width, video.height, nits}; }
Image flat(const Video& video, double nits) { return flat(video, Rgb{nits, nits, nits}); }

Image greys(const Video& video, const std::vector<double>& nits) {
  return Image::of(video.width, video.height,
                   [&](int x, int) { return scaled({1, 1, 1}, nits[x * nits.size() / video.width]); });
}

Image dimmed(Image image, double factor) {
  for (Rgb& pixel : image.cells) pixel = scaled(pixel, factor);
  return image;
}

Image with_noise(Image image, double share, unsigned seed) {
  std::mt19937 random(seed);
  std::normal_distribution<double> factor(1, share);
  for (Rgb& pixel : image.cells) pixel = scaled(pixel, std::max(factor(random), 0.0));
  return image;
}

Image with_patch(Image image, const reference::Region& region, double nits) {
  image.each([&](int x, int y) {
    if (region.holds(x, y)) image.at(x, y).fill(nits);
  });
  return image;
}

Picture recorded(const Image& light, const Video& sensor, const Exposure& exposure) {
  const reference::Encoding encoding = sensor.encoding();
  const double white = exposure.white_counts > 0 ? exposure.white_counts : std::exp2(encoding.bits) - 1;
  return {Plane::of(light.width, light.height, [&](int x, int y) {
    const int color = encoding.is_mosaic ? ((x + encoding.red_x) % 2) + ((y + encoding.red_y) % 2) : 1;
    return std::round(
        std::lerp(exposure.black_counts, white, std::clamp(light.at(x, y)[color] / exposure.gains[color], 0.0, 1.0)));
  })};
}

Picture with_sensor_noise(Picture counts, const Video& sensor, double black_counts, double counts_per_electron,
                          double read_electrons, unsigned seed) {
  std::mt19937 random(seed);
  std::normal_distribution<double> normal;
  const double top = std::exp2(sensor.encoding().bits) - 1;
  for (double& count : counts[0].cells) {
    const double variance = (std::max(count - black_counts, 0.0) / counts_per_electron) + std::pow(read_electrons, 2);
    count = std::clamp(std::round(count + (counts_per_electron * std::sqrt(variance) * normal(random))), 0.0, top);
  }
  return counts;
}

Picture with_counts(Picture frame, const reference::Region& region, double counts) {
  frame[0].each([&](int x, int y) {
    if (region.holds(x, y)) frame[0].at(x, y) = counts;
  });
  return frame;
}

Picture thermal_scene(int width, int height, double low, double high) {
  const Image scene = landscape(width, height);
  return {Plane::of(width, height, [&](int x, int y) {
    return std::round(std::lerp(low, high, std::clamp(std::log2(scene.at(x, y)[1] * 2) / 13, 0.0, 1.0)));
  })};
}

}  // namespace test
