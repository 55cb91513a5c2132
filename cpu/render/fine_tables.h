// The tables of cpu/render/table_remap.cpp, which are so fine that they need no interpolation.
#pragma once

#include <bit>
#include <vector>

#include "core/plan/render_plan.h"

namespace tonemap::cpu {

class FineTables {
 public:
  // The EOTF's table covers every signal that Y'CbCr can give, so that its index needs no clamp.
  static constexpr float kLowestSignal = -1.25F;
  static constexpr float kHighestSignal = 2.25F;
  static constexpr float kLightNodesPerSignal = 16384;
  static constexpr float kTopLight = 0x1p14F;  // the squares of dim colours then stay clear of subnormal floats

  // The curve's index is the high bits of a key, which is luminance plus kLeastKey. Its steps are 1/256 of a stop.
  static constexpr float kLeastKey = kTopLight * 0x1p-23F;
  static constexpr int kKeyShift = 15;
  // An entry of the curve is an output luminance, whose lowest bits are replaced by the whitening.
  static constexpr int kMostWhitening = 0x3FF;

  // The tables are empty unless the input is HDR video.
  FineTables(const StreamPlan& stream);

  bool fit(const RenderPlan& plan, const FieldPlan& field) const;

  void fill_curve(const PixelParams& pixel, const ToneTables& tone);

  const float* light() const { return light_.data(); }
  const float* curve() const { return curve_.data(); }

 private:
  std::vector<float> light_;
  std::vector<float> curve_;
  std::vector<float> positions_;  // of the curve's nodes, on the axis of light
  float top_level_ = 0;           // that those positions are for
};

}  // namespace tonemap::cpu
