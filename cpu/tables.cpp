#include "cpu/tables.h"

#include <bit>
#include <cmath>
#include <numbers>

namespace tonemap::cpu {
namespace {

using Polynomial = std::array<double, TransferTable::kTerms>;

// Interpolates `function` at the Chebyshev-Lobatto points. They include both ends, so neighbouring pieces join exactly.
Polynomial fit_polynomial(double low, double high, const auto& function) {
  constexpr int kDegree = TransferTable::kTerms - 1;
  Polynomial places{};
  Polynomial terms{};
  for (int point = 0; point <= kDegree; ++point) {
    places[point] = std::lerp(low, high, (1 - std::cos(std::numbers::pi * point / kDegree)) / 2);
    terms[point] = function(places[point]);
  }
  // Computes Newton's divided differences, then expands the Newton form into ordinary coefficients.
  for (int order = 1; order <= kDegree; ++order) {
    for (int at = kDegree; at >= order; --at) {
      terms[at] = (terms[at] - terms[at - 1]) / (places[at] - places[at - order]);
    }
  }
  for (int point = kDegree - 1; point >= 0; --point) {
    for (int at = point; at < kDegree; ++at) terms[at] -= places[point] * terms[at + 1];
  }
  return terms;
}

}  // namespace

TransferTable::TransferTable(const StreamPlan& stream)
    : lines(stream.transfer_table.data()),
      has_polynomials(stream.input.colorimetry.transfer != Transfer::kCameraLog),
      signal_per_position(static_cast<float>(stream.top_signal)) {
  const auto position_of = [&](float key) { return (key - kLeastKey) / stream.top_signal; };
  for (int octave = 0; octave < kOctaves; ++octave) {
    const float key = std::ldexp(kLeastKey, octave);
    // Signals use only the start of the last octave, and the PQ formula has a pole before its end, so the fit stops
    // early.
    constexpr float kMostKey = 1.125F;
    const Polynomial fit = fit_polynomial(position_of(key), position_of(std::min(2 * key, kMostKey)),
                                          [&](double at) { return std::pow(stream.transfer_light(at), 0.25); });
    const unsigned place = (std::bit_cast<unsigned>(key) >> 23U) % kOctaves;
    for (int term = 0; term < kTerms; ++term) terms[term][place] = static_cast<float>(fit[term]);
  }
}

void fill_detail_table(const ToneTables& tables, DetailTable& nodes) {
  for (int node = 0; node < kNodes; ++node) nodes[node] = {tables.curve[node], tables.detail[node]};
}

}  // namespace tonemap::cpu
