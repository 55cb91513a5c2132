#include "core/post/convolution.h"

#include <cmath>

namespace tonemap {

Taps gaussian_taps(double sigma_samples) {
  Taps taps;
  taps.radius = std::min(static_cast<int>(std::ceil(3 * sigma_samples)), kMaxRadius);
  std::array<double, kMaxRadius + 1> bell{1};
  double total = 1;
  for (int distance = 1; distance <= taps.radius; ++distance) {
    const double deviations = distance / sigma_samples;
    bell.at(distance) = std::exp(-0.5 * deviations * deviations);
    total += 2 * bell.at(distance);
  }
  for (int distance = 0; distance <= taps.radius; ++distance) {
    taps.weights.at(distance) = static_cast<float>(bell.at(distance) / total);
  }
  return taps;
}

}  // namespace tonemap
