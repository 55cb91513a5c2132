// The textbook's reduction, histogram and scan.
#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

namespace reference {

struct Histogram {
  double low = 0;
  double high = 0;
  std::vector<unsigned> counts;
  std::vector<unsigned> exclusive_scan;

  template <class Real>
  Histogram(const std::vector<Real>& values, int bins, double nudge = 0)
      : low(std::ranges::min(values)), high(std::ranges::max(values)), counts(bins), exclusive_scan(bins) {
    for (const Real value : values) ++counts[bin_of(value + nudge)];
    std::exclusive_scan(counts.begin(), counts.end(), exclusive_scan.begin(), 0U);
  }

  int bin_of(double value) const {
    const auto bins = static_cast<double>(counts.size());
    return high > low ? static_cast<int>(std::clamp((value - low) / (high - low) * bins, 0.0, bins - 1)) : 0;
  }

  // `bin` may be one beyond either end.
  double level(int bin) const {
    return exclusive_scan[std::clamp(bin, 0, static_cast<int>(counts.size()) - 1)] /
           std::max<double>(exclusive_scan.back(), 1);
  }
};

}  // namespace reference
