// What denoising remembers of a sample, in 32 bits.
#pragma once

#include "core/format/picture.h"

namespace tonemap {

struct Estimate {
  float code;
  float variance_share;  // its variance, as a share of one frame's noise
};

// The code takes the high 22 bits, and the root of the variance share the low 10.
class HistoryFormat {
 public:
  TONEMAP_SHARED explicit HistoryFormat(const Component& component)
      : top_code_(static_cast<float>(component.max_code)),
        units_per_code_(kCodeUnits / (top_code_ + 1)),
        code_per_unit_((top_code_ + 1) / kCodeUnits) {}

  TONEMAP_SHARED std::uint32_t pack(const Estimate& estimate) const {
    return (nearest(clamped(estimate.code, 0.0F, top_code_) * units_per_code_) << kRootBits) |
           nearest(sqrtf(estimate.variance_share) * kMostRoot);
  }

  TONEMAP_SHARED Estimate unpack(std::uint32_t word) const {
    const float root = float_of(word & kMostRoot) * (1.0F / kMostRoot);
    return {float_of(word >> kRootBits) * code_per_unit_, root * root};
  }

 private:
  static constexpr unsigned kRootBits = 10;
  static constexpr unsigned kMostRoot = (1U << kRootBits) - 1;
  static constexpr float kCodeUnits = 1U << (32 - kRootBits);

  // The inverse of nearest(), which spares the GPU a slow conversion.
  TONEMAP_SHARED static float float_of(std::uint32_t whole) {
    return std::bit_cast<float>(whole | std::bit_cast<std::uint32_t>(0x1p23F)) - 0x1p23F;
  }

  float top_code_;
  float units_per_code_;
  float code_per_unit_;
};

}  // namespace tonemap
