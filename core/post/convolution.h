// The stages that look at neighbouring pixels: blur, sharpen and the gradient view.
#pragma once

#include <array>
#include <cstdint>

#include "core/format/picture.h"
#include "core/pixel/pixel_params.h"
#include "core/settings/settings.h"

namespace tonemap {

inline constexpr int kMaxRadius = 3 * kMaxSigmaPixels;

// One half of a Gaussian, from its centre outwards, and zeros beyond the radius.
struct Taps {
  int radius = 0;
  std::array<float, kMaxRadius + 1> weights{};
};

Taps gaussian_taps(double sigma_samples);

enum class FilterKind : std::uint8_t { kBlur, kSharpen, kGradient };

// Sources are scratch planes: 16-bit, with rows aligned to and padded to 32 bytes. With three of them (RGB), the
// filter works on their luma.
struct FilterPass {
  FilterKind kind = FilterKind::kBlur;
  Border border = Border::kReplicate;
  int source_count = 1;
  int target_count = 1;
  std::array<Component, 3> sources;
  std::array<Component, 3> targets;
  Weights luma{};
  float border_code = 0;
  float amount = 0;
  float inverse_threshold = 0;  // per unit of gradient, in values per pixel; 0 sharpens everywhere
  Taps across;
  Taps down;

  // Border `none` leaves these samples as they are.
  TONEMAP_SHARED bool skips(int x, int y) const {
    return border == Border::kNone && (x < across.radius || x >= sources[0].width - across.radius || y < down.radius ||
                                       y >= sources[0].height - down.radius);
  }
};

inline constexpr int kOutside = -1;

// The sample that `index` reads in a line of `length`, or kOutside for the constant.
TONEMAP_SHARED int border_index(Border border, int index, int length) {
  if (index >= 0 && index < length) return index;
  switch (border) {
    case Border::kWrap:
      return modulo(index, length);
    case Border::kMirror: {
      const int folded = modulo(index, 2 * length);
      return folded < length ? folded : (2 * length) - 1 - folded;
    }
    case Border::kConstant:
      return kOutside;
    case Border::kReplicate:
    case Border::kNone:
      break;
  }
  return std::clamp(index, 0, length - 1);
}

// The derivative at `index` is (sample[after] - sample[before]) * scale: central inside, one-sided at the ends.
struct Difference {
  int before;
  int after;
  float scale;
};

TONEMAP_SHARED Difference difference_at(int index, int length, int spacing = 1) {
  const bool has_before = index >= spacing;
  const bool has_after = index + spacing < length;
  return {has_before ? index - spacing : index, has_after ? index + spacing : index,
          has_before && has_after ? 0.5F : 1.0F};
}

}  // namespace tonemap
