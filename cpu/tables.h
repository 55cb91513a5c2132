// The tables of the pixel loop, in the forms that a CPU looks up quickest.
#pragma once

#include "core/plan/frame_plan.h"

namespace tonemap::cpu {

// The input's transfer. Besides the planner's lines it has a polynomial for each octave of the signal, since a vector
// of kOctaves lanes holds one term of them all, and picks from it four times as fast as it loads from a table.
struct TransferTable {
  static constexpr int kOctaves = 16;
  static constexpr int kTerms = 7;              // as close to PQ as the lines are
  static constexpr float kLeastKey = 0x1p-15F;  // a key is the signal plus this, so that black has an octave

  explicit TransferTable(const Planner& planner);

  const Line* lines;
  float signal_per_position;
  // Of the fourth root of light, by position, with the constant first. An octave's place is its exponent's lowest bits.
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
