#include "tests/reference/dolby.h"

#include <algorithm>
#include <cmath>

namespace reference {
namespace {

double reshaped(const Reshaping& curve, double own, const Rgb& samples) {
  std::size_t index = 0;
  while (index + 1 < curve.pieces.size() && curve.pivots[index + 1] <= (own * 1023) + 1e-6) ++index;
  const Piece& piece = curve.pieces[index];
  const auto [y, u, v] = samples;
  const std::vector<double> terms =
      piece.is_mmr ? std::vector{y, u, v, y * u, y * v, u * v, y * u * v} : std::vector{own};
  double total = piece.coefficients[0];
  for (std::size_t at = 0; at + 1 < piece.coefficients.size(); ++at) {
    const std::size_t order = 1 + (at / terms.size());
    total += piece.coefficients[at + 1] * std::pow(terms[at % terms.size()], order);
  }
  return std::clamp(total, curve.pivots.front() / 1023.0, curve.pivots.back() / 1023.0);
}

}  // namespace

Rgb Dolby::nits_of(const Rgb& samples) const {
  constexpr Matrix kLmsToRec2020{{{3.06441879, -2.16597676, 0.10155818},
                                  {-0.65612108, 1.78554118, -0.12943749},
                                  {0.01736321, -0.04725154, 1.03004253}}};
  Rgb centred{};
  for (std::size_t index = 0; index < 3; ++index) {
    centred[index] = reshaped(curves[index], samples[index], samples) - offset[index];
  }
  Rgb light = clipped(times(to_signal, centred));
  for (double& part : light) part = pq_nits(part) / 10000;
  return scaled(clipped(times(kLmsToRec2020, times(to_lms, light))), 10000);
}

}  // namespace reference
