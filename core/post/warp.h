// Draws the output through a lens: each sample is resampled from the rendered picture, as codes.
#pragma once

#include <array>
#include <cstdint>

#include "core/format/samples.h"
#include "core/pixel/lanes.h"
#include "core/post/resampling.h"
#include "core/settings/framing.h"

namespace tonemap {

// The quick paths load whole words, and so read up to this far beyond the rendered picture.
inline constexpr std::size_t kWarpSlackBytes = 32;

// A kernel is widened from the first of these ratios on, and matches the ratio from the second. Less shrinking does not
// alias visibly.
inline constexpr float kLeastWidenedRatio = 1.2F;
inline constexpr float kFullyWidenedRatio = 1.4F;
inline constexpr float kMostKernelWidth = 1024;
// A wider kernel skips samples.
inline constexpr int kMostDenseKernelWidth = 16;

// Where the samples of some components lie along one side of a frame, in pixels.
struct SampleAxis {
  float first;
  float step;
  float inverse_step;
  Span samples;  // in the rendered picture, those that the lens has drawn
};

// The components of a field that share their sites.
struct WarpGroup {
  unsigned components;  // a bit for each
  bool is_cubic;        // subsampled chroma is interpolated linearly
  SampleAxis across;
  SampleAxis down;
  Size size;  // in the output

  TONEMAP_SHARED bool has(int component) const { return (components >> component & 1U) != 0; }
};

// One field.
struct WarpPlan {
  LensMap<float> lens;  // from the output's pixels
  std::array<Component, 4> sources;
  std::array<Component, 4> targets;
  std::array<float, 4> fill_codes;
  std::array<WarpGroup, 2> groups;
  int group_count;
  // Between these lie the output's sites that are not on a bar.
  Point placed_begin;
  Point placed_end;
  Rect picture;
  bool weighs_by_alpha;  // so that transparent colours do not bleed
};

// `rendered` has the input's size and the output's format. `fill` is as for plan_placing().
WarpPlan plan_warp(const Picture& rendered, const Picture& output, int field, const Framing& framing,
                   const Weights& fill, bool has_alpha);

// What one sample of the output is made of. Its centre and its kernel's widths are in samples of the rendered picture.
template <class F>
struct FootprintOf {
  F x;
  F y;
  F width_x;
  F width_y;
  F coverage;  // the rest is the fill colour
};

using Footprint = FootprintOf<float>;

namespace lanes {
#define TONEMAP_LANE_FUNCTION TONEMAP_SHARED
#define TONEMAP_LANE_LAMBDA
// clang-format off: the second builds on the first
#include "core/settings/lens-inl.h"
#include "core/post/footprints-inl.h"
// clang-format on
#undef TONEMAP_LANE_FUNCTION
#undef TONEMAP_LANE_LAMBDA
}  // namespace lanes

// The taps of a footprint along one side.
class WarpTaps {
 public:
  static constexpr int kMost = (4 * kMostDenseKernelWidth) + 1;

  TONEMAP_SHARED WarpTaps(const SampleAxis& axis, float centre, float width, bool is_cubic)
      : centre_(clamped(centre, static_cast<float>(axis.samples.begin) - 0.5F,
                        static_cast<float>(axis.samples.end) - 0.5F)),
        per_width_(1 / width),
        is_cubic_(is_cubic),
        stride_(static_cast<int>(ceilf(width / kMostDenseKernelWidth))) {
    const float reach = is_cubic ? 2 * width : width;
    const int middle = clamped(static_cast<int>(floorf(centre_ + 0.5F)), axis.samples.begin, axis.samples.end - 1);
    first_ = maximum(static_cast<int>(ceilf(centre_ - reach)), axis.samples.begin);
    first_ += (middle - first_) % stride_;
    count_ = ((minimum(static_cast<int>(centre_ + reach), axis.samples.end - 1) - first_) / stride_) + 1;
  }

  TONEMAP_SHARED int count() const { return count_; }
  TONEMAP_SHARED int stride() const { return stride_; }
  TONEMAP_SHARED int sample(int tap) const { return first_ + (tap * stride_); }
  TONEMAP_SHARED float distance(int tap) const { return (static_cast<float>(sample(tap)) - centre_) * per_width_; }
  TONEMAP_SHARED float weight(int tap) const {
    return is_cubic_ ? catmull_rom(fabsf(distance(tap))) : 1 - fabsf(distance(tap));
  }

 private:
  float centre_;
  float per_width_;
  bool is_cubic_;
  int stride_;
  int first_;
  int count_;
};

using WarpCodes = std::array<float, 4>;

// The code in a word of a component that can be written. kStorage is that component's, or kV210 if it is not known.
template <Storage kStorage = Storage::kV210>
TONEMAP_SHARED float code_at(const Component& component, const std::uint8_t* address) {
  Component word = component;
  word.plane = const_cast<std::uint8_t*>(address);
  word.offset = 0;
  if (kStorage != Storage::kV210) word.storage = kStorage;
  return read_code(word, 0, 0);
}

// Four columns of taps go down the rows together, so that their weights are found only once.
template <Storage kStorage = Storage::kV210>
TONEMAP_SHARED WarpCodes resampled_codes(const WarpPlan& plan, const WarpGroup& group, const Footprint& at) {
  constexpr int kColumns = 4;
  const WarpTaps across(group.across, at.x, at.width_x, group.is_cubic);
  const WarpTaps down(group.down, at.y, at.width_y, group.is_cubic);
  const int step = plan.sources[group.has(0) ? 0 : 1].step;
  WarpCodes sums{};
  float total = 0;
  for (int first = 0; first < across.count(); first += kColumns) {
    std::array<float, kColumns> weights{};
    std::array<unsigned, kColumns> offsets_bytes{};
    TONEMAP_UNROLL
    for (int column = 0; column < kColumns; ++column) {
      const bool exists = first + column < across.count();
      weights[column] = exists ? across.weight(first + column) : 0;
      offsets_bytes[column] = across.sample(exists ? first + column : first) * step;
    }
    TONEMAP_NO_UNROLL
    for (int row = 0; row < down.count(); ++row) {
      const float row_weight = down.weight(row);
      const auto code = [&](int component, int column) {
        const Component& source = plan.sources[component];
        return code_at<kStorage>(source, source.address(0, down.sample(row)) + offsets_bytes[column]);
      };
      const auto add = [&](int component, const std::array<float, kColumns>& by) {
        if (!group.has(component)) return;
        sums[component] += row_weight * ((by[0] * code(component, 0)) + (by[1] * code(component, 1)) +
                                         (by[2] * code(component, 2)) + (by[3] * code(component, 3)));
      };
      const auto with_alpha = [&](int column) {
        return weights[column] * (plan.sources[3].value_of(code(3, column)) + kLeastAlphaWeight);
      };
      const auto of_colors =
          plan.weighs_by_alpha ? std::array{with_alpha(0), with_alpha(1), with_alpha(2), with_alpha(3)} : weights;
      add(0, of_colors);
      add(1, of_colors);
      add(2, of_colors);
      add(3, weights);
      total += row_weight * (weights[0] + weights[1] + weights[2] + weights[3]);
    }
  }
  const float alpha = sums[3] / total;
  const float color_total =
      plan.weighs_by_alpha ? total * (maximum(plan.sources[3].value_of(alpha), 0.0F) + kLeastAlphaWeight) : total;
  return {sums[0] / color_total, sums[1] / color_total, sums[2] / color_total, alpha};
}

TONEMAP_SHARED void write_warped(const Component& target, int x, int y, float code) {
  if (target.is_float()) {
    write_float(target, target.address(x, y), target.value_of(code));
  } else {
    write_code(target, target.address(x, y), nearest(clamped(code, 0.0F, static_cast<float>(target.max_code))));
  }
}

// Writes one sample of each component of a group. `resample()` gives their codes.
template <class Resample>
TONEMAP_SHARED void warp_sample(const WarpPlan& plan, const WarpGroup& group, const Footprint& at, Point to,
                                Resample resample) {
  const WarpCodes codes = at.coverage > 0 ? resample() : plan.fill_codes;
  TONEMAP_UNROLL
  for (int component = 0; component < 4; ++component) {
    if (group.has(component)) {
      write_warped(plan.targets[component], to.x, to.y, mix(plan.fill_codes[component], codes[component], at.coverage));
    }
  }
}

}  // namespace tonemap
