// The tables of the pixel loop, in the forms that a CPU looks up quickest.
#pragma once

#include "core/plan/render_plan.h"

namespace tonemap::cpu {

// The input's EOTF, as the planner's linear table and as one polynomial per octave of the signal. With 16 lanes, one
// register holds a coefficient of every octave, and a permute is four times as fast as a table load.
struct TransferTable {
  static constexpr int kOctaves = 16;
  static constexpr int kTerms = 7;              // enough to match PQ as closely as the linear table does
  static constexpr float kLeastKey = 0x1p-15F;  // a key is the signal plus this, so that black has an octave

  explicit TransferTable(const StreamPlan& stream);

  const Line* lines;
  bool has_polynomials;  // they cannot follow the corner that a log curve has at black
  float signal_per_position;
  // The coefficients for the fourth root of light as a function of position, constant term first. An octave's index is
  // the low bits of the float's exponent.
  alignas(64) std::array<std::array<float, kOctaves>, kTerms> terms{};
};

// A node of the curve with its gain of local detail, so that one load brings both.
struct alignas(16) DetailNode {
  Line curve;
  float detail_gain;
};

using DetailTable = std::array<DetailNode, kNodes>;

void fill_detail_table(const ToneTables& tables, DetailTable& nodes);

}  // namespace tonemap::cpu
