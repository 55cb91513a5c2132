// The weights of scaling. A kernel is widened by the ratio when it shrinks, and leaves out what lies beyond the crop.
#pragma once

#include <cmath>
#include <cstdint>

#include "core/base/portable.h"

namespace tonemap {

// The indices from `begin` up to, but not including, `end`.
struct Span {
  int begin;
  int end;

  TONEMAP_SHARED int length() const { return end - begin; }
  TONEMAP_SHARED bool holds(int index) const { return index >= begin && index < end; }
  bool operator==(const Span&) const = default;
};

enum class Cubic : std::uint8_t {
  kForLight,  // it has no negative lobe, which would draw a black line beside a highlight
  kForCodes,
};

TONEMAP_SHARED constexpr int radius_of(Cubic cubic) { return cubic == Cubic::kForLight ? 1 : 2; }

// In these three, `distance` is not negative, and less than the radius.

// The mean of Hermite's cubic, which aliases too much, and of the triangle, which blurs too much.
TONEMAP_SHARED float light_weight(float distance) { return (1 - distance) * (1 + (distance * (0.5F - distance))); }

// The bicubic filter of Pillow and torchvision.
TONEMAP_SHARED float catmull_rom(float distance) {
  if (distance < 1) return (distance * distance * ((1.5F * distance) - 2.5F)) + 1;
  return (2 - distance) * (2 - distance) * (0.5F - (0.5F * distance));
}

// Mitchell and Netravali's cubic (1988) with B = C = 1/3.
TONEMAP_SHARED float mitchell(float distance) {
  if (distance < 1) return (distance * distance * ((distance * (7.0F / 6)) - 2)) + (8.0F / 9);
  return (2 - distance) * (2 - distance) * ((4.0F / 9) - (distance * (7.0F / 18)));
}

// Where the samples of a row or a column lie, in half pixels from the picture's edge. The first pixel's centre is 1.
struct SampleSites {
  int first = 1;
  int step = 2;

  TONEMAP_SHARED int at(int index) const { return first + (index * step); }
  bool operator==(const SampleSites&) const = default;
};

// One direction of the scaling of a component of a field. Distances are exact integers, so no rounding builds up along
// a side.
template <Cubic kCubic>
struct ResampleAxis {
  static constexpr int kKernelRadius = radius_of(kCubic);

  SampleSites from;  // from the edge of the crop
  SampleSites to;
  int input_length;  // of the crop, in the frame's pixels
  int output_length;
  Span inputs;  // the samples that belong to the crop
  int outputs;
  bool rings_less = false;  // for the codes of HDR, whose edges are much steeper than those of SDR

  // The inputs for each output.
  TONEMAP_SHARED float ratio() const {
    return static_cast<float>(to.step * input_length) / static_cast<float>(input_step());
  }

  // The inputs that an output is made of.
  TONEMAP_SHARED Span taps(int output) const {
    const bool is_copy =
        input_length == output_length && from.step == to.step && (from.first - to.first) % to.step == 0;
    const int reach = is_copy ? 1 : kKernelRadius * kernel_unit();
    const int of_first = distance(0, output);
    return {maximum(maximum(input_step() - reach - of_first, 0) / input_step(), inputs.begin),
            minimum(ceil_div(reach - of_first, input_step()), inputs.end)};
  }

  // No output has more taps than this.
  int most_taps() const { return minimum(ceil_div(2 * kKernelRadius * kernel_unit(), input_step()), inputs.length()); }

  // From an output to an input, in units of the kernel, and how much that grows from one input to the next.
  TONEMAP_SHARED float kernel_distance(int input, int output) const {
    return static_cast<float>(distance(input, output)) / static_cast<float>(kernel_unit());
  }
  TONEMAP_SHARED float distance_per_input() const {
    return static_cast<float>(input_step()) / static_cast<float>(kernel_unit());
  }

  // The weight of one of an output's taps, before it is divided by total_weight().
  TONEMAP_SHARED float weight(int input, int output) const { return weight_at(kernel_distance(input, output)); }
  TONEMAP_SHARED float weight_at(float distance) const {
    if (kCubic == Cubic::kForLight) return light_weight(fabsf(distance));
    return rings_less ? mitchell(fabsf(distance)) : catmull_rom(fabsf(distance));
  }

  TONEMAP_SHARED float total_weight(int output) const {
    const Span span = taps(output);
    float total = 0;
    for (int input = span.begin; input < span.end; ++input) total += weight(input, output);
    return total;
  }

  bool operator==(const ResampleAxis&) const = default;

 private:
  // From an output to an input, where the crop is 2 * input_length * output_length long.
  TONEMAP_SHARED int distance(int input, int output) const {
    int place = to.at(output) * input_length;
    // An output far beyond the last sample of chroma or of a field would get only the negative lobe.
    if (kCubic == Cubic::kForCodes) {
      place = clamped(place, (from.at(inputs.begin) * output_length) - (kernel_unit() / 2),
                      (from.at(inputs.end - 1) * output_length) + (kernel_unit() / 2));
    }
    return (from.at(input) * output_length) - place;
  }
  TONEMAP_SHARED int input_step() const { return from.step * output_length; }
  TONEMAP_SHARED int kernel_unit() const { return maximum(input_step(), to.step * input_length); }
};

using LightAxis = ResampleAxis<Cubic::kForLight>;
using CodeAxis = ResampleAxis<Cubic::kForCodes>;

// The scaling of a field's display light, as it is shaded.
struct LightResampling {
  LightAxis across;
  LightAxis down;
  bool has_alpha;  // then colours are weighted by alpha, so that transparent ones do not bleed
};

}  // namespace tonemap
