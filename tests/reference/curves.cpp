#include "tests/reference/curves.h"

#include <algorithm>
#include <cmath>

#include "tests/reference/color.h"

namespace reference {
namespace {

double bt2390(double nits, double peak_nits, double white_nits) {
  const double e1 = pq_signal(nits) / pq_signal(peak_nits);
  const double max_lum = pq_signal(white_nits) / pq_signal(peak_nits);
  const double ks = std::max((1.5 * max_lum) - 0.5, 0.0);
  if (e1 <= ks) return nits;
  const double t = (e1 - ks) / (1 - ks);
  const double e2 = (((2 * t * t * t) - (3 * t * t) + 1) * ks) + (((t * t * t) - (2 * t * t) + t) * (1 - ks)) +
                    (((-2 * t * t * t) + (3 * t * t)) * max_lum);
  return pq_nits(e2 * pq_signal(peak_nits));
}

double bt2446a(double share_of_peak, double peak_nits, double white_nits) {
  const auto rho = [](double nits) { return 1 + (32 * std::pow(nits / 10000, 1 / 2.4)); };
  const double p = std::log(1 + ((rho(peak_nits) - 1) * std::pow(share_of_peak, 1 / 2.4))) / std::log(rho(peak_nits));
  double c = 1.077 * p;
  if (p > 0.7399) c = (-1.151 * p * p) + (2.7811 * p) - 0.6302;
  if (p >= 0.9909) c = (0.5 * p) + 0.5;
  return std::pow((std::pow(rho(white_nits), c) - 1) / (rho(white_nits) - 1), 2.4);
}

double hable(double x) {
  return std::max((((x * ((0.15 * x) + (0.10 * 0.50))) + (0.20 * 0.02)) / ((x * ((0.15 * x) + 0.50)) + (0.20 * 0.30))) -
                      (0.02 / 0.30),
                  0.0);
}

// Through (0.3, 0.3) with slope 1, and through (peak, 1).
double mobius(double x, double peak) {
  if (x <= 0.3) return x;
  const double bend = (peak - 1) / (0.7 * (peak - 0.3));
  return 0.3 + ((x - 0.3) / (1 + (bend * (x - 0.3))));
}

}  // namespace

double published_curve(const std::string& method, double level, double peak, double white_nits) {
  if (level >= peak) return 1;
  if (method == "bt2390") return bt2390(level * white_nits, peak * white_nits, white_nits) / white_nits;
  if (method == "bt2446a") return bt2446a(level / peak, peak * white_nits, white_nits);
  if (method == "hable") return hable(level) / hable(peak);
  if (method == "reinhard") return level * (1 + (level / peak / peak)) / (1 + level);
  return method == "mobius" ? mobius(level, peak) : level / peak;
}

}  // namespace reference
