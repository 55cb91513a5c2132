#include "core/pixel/dolby_plan.h"

namespace tonemap {
namespace {

constexpr Matrix3 kLmsToRec2020{{{3.06441879, -2.16597676, 0.10155818},
                                 {-0.65612108, 1.78554118, -0.12943749},
                                 {0.01736321, -0.04725154, 1.03004253}}};

double reshaped(const DolbyCurve& curve, int component, int node) {
  // The sample is computed in float, so that a code on a pivot compares equal to it.
  const float sample = static_cast<float>(std::min(node, kNodes - 1)) / kLastNode;
  int piece = 0;
  while (piece + 1 < curve.piece_count && curve.pivots.at(piece + 1) <= sample) ++piece;
  const auto& terms = curve.pieces.at(piece).coefficients;
  const auto& own = terms.at(1U << component);
  const double value = terms[0][0] + (double{sample} * (own[0] + (double{sample} * own[1])));
  return std::clamp<double>(value, curve.pivots[0], curve.pivots.at(curve.piece_count));
}

}  // namespace

DolbyParams plan_dolby(const DolbyMetadata& metadata, const DolbyTables* tables) {
  const auto& [curves, color, profile] = metadata;
  const auto is_one_mmr = [](const DolbyCurve& curve) { return curve.has_mmr && curve.piece_count == 1; };
  const auto first_piece = [](const DolbyCurve& curve) {
    return OnePieceMmr{curve.pieces[0], curve.pivots[0], curve.pivots[1]};
  };
  return {.tables = tables,
          .has_mmr = {curves[0].has_mmr, curves[1].has_mmr, curves[2].has_mmr},
          .has_chroma_mmr = !curves[0].has_mmr && is_one_mmr(curves[1]) && is_one_mmr(curves[2]),
          .chroma_mmr = {first_piece(curves[1]), first_piece(curves[2])},
          .to_signal = narrowed(color.to_signal),
          .signal_offset = narrowed(color.to_signal * color.offset, -1),
          .to_rgb = narrowed(kLmsToRec2020 * color.to_lms)};
}

void fill_dolby_tables(const DolbyCurves& curves, DolbyTables& tables) {
  tables.curves = curves;
  for (int component = 0; component < 3; ++component) {
    const DolbyCurve& curve = curves.at(component);
    for (int node = 0; node < kNodes; ++node) {
      tables.lines.at(component)[node] =
          line_from(node, reshaped(curve, component, node), reshaped(curve, component, node + 1));
    }
  }
}

}  // namespace tonemap
