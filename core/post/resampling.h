// The weights of scaling: Mitchell and Netravali's cubic (1988) with B = C = 1/3, widened by the ratio when it shrinks.
#pragma once

#include "core/base/portable.h"

namespace tonemap {

// The indices from `begin` up to, but not including, `end`.
struct Span {
  int begin;
  int end;

  TONEMAP_SHARED int length() const { return end - begin; }
  TONEMAP_SHARED bool holds(int index) const { return index >= begin && index < end; }
};

// `distance` is not negative, and less than 2.
TONEMAP_SHARED float mitchell(float distance) {
  if (distance < 1) return (distance * distance * ((distance * (7.0F / 6)) - 2)) + (8.0F / 9);
  return (2 - distance) * (2 - distance) * ((4.0F / 9) - (distance * (7.0F / 18)));
}

// One direction of a field's scaling. Indices count the field's own rows or columns, and the lengths the frame's.
// Distances are exact integers, so no rounding builds up along a side.
struct ResampleAxis {
  static constexpr int kKernelRadius = 2;

  int input_start;  // where the crop starts in the picture that is read
  int input_length;
  int output_length;
  int field = 0;  // of the output
  int fields = 1;

  // The crop's first row goes to the output's top field, whichever field of the input it lies in.
  TONEMAP_SHARED int input_field() const { return (field + input_start) & (fields - 1); }

  TONEMAP_SHARED Span inputs() const {
    return {ceil_div(input_start - input_field(), fields),
            ceil_div(input_start + input_length - input_field(), fields)};
  }
  TONEMAP_SHARED int outputs() const { return ceil_div(output_length - field, fields); }
  TONEMAP_SHARED float ratio() const { return static_cast<float>(input_length) / static_cast<float>(output_length); }

  // Whether each output is exactly one input. The cubic would blur such a side.
  TONEMAP_SHARED bool is_copy() const { return input_length == output_length; }

  // The inputs that an output is made of. None lies outside the crop.
  TONEMAP_SHARED Span taps(int output) const {
    const int reach = is_copy() ? 1 : kKernelRadius * kernel_unit();
    const int per_input = 2 * fields * output_length;
    const int of_first = distance(0, output);
    return {maximum(maximum(per_input - reach - of_first, 0) / per_input, inputs().begin),
            minimum(ceil_div(reach - of_first, per_input), inputs().end)};
  }

  // The weight of one of an output's taps, before it is divided by total_weight().
  TONEMAP_SHARED float weight(int input, int output) const { return mitchell(fabsf(kernel_distance(input, output))); }

  // From an output to an input, in the units of mitchell().
  TONEMAP_SHARED float kernel_distance(int input, int output) const {
    return static_cast<float>(distance(input, output)) / static_cast<float>(kernel_unit());
  }

  TONEMAP_SHARED float total_weight(int output) const {
    const Span span = taps(output);
    float total = 0;
    for (int input = span.begin; input < span.end; ++input) total += weight(input, output);
    return total;
  }

  bool operator==(const ResampleAxis&) const = default;

 private:
  // From an output's centre to an input's, where the crop is 2 * input_length * output_length long.
  TONEMAP_SHARED int distance(int input, int output) const {
    return (((2 * ((input * fields) + input_field() - input_start)) + 1) * output_length) -
           (((2 * ((output * fields) + field)) + 1) * input_length);
  }

  TONEMAP_SHARED int kernel_unit() const { return 2 * fields * maximum(input_length, output_length); }
};

struct Resampling {
  ResampleAxis across;
  ResampleAxis down;
  bool has_alpha;  // then colours are weighted by alpha, so that transparent ones do not bleed
};

}  // namespace tonemap
