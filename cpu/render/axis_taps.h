// The normalised weights of every output along one axis of a scaling, as a table.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <vector>

#include "core/post/resampling.h"

namespace tonemap::cpu {

// Every output has as many taps, which all lie among the axis's inputs. Those that it does not need have no weight.
template <class Axis>
class AxisTaps {
 public:
  // Makes room for any axis whose input and output are no longer than this.
  void reserve(int longest_side) {
    firsts_.reserve(longest_side);
    weights_.reserve(static_cast<std::size_t>(longest_side) * ((3 * Axis::kKernelRadius) + 1));
  }

  // Computes the table, unless it is that of this axis already.
  void prepare(const Axis& axis) {
    if (axis_ == axis) return;
    axis_.reset();
    count_ = axis.most_taps();
    firsts_.resize(axis.outputs);
    weights_.assign(static_cast<std::size_t>(axis.outputs) * count_, 0);
    for (int output = 0; output < axis.outputs; ++output) {
      const Span taps = axis.taps(output);
      const float total = axis.total_weight(output);
      firsts_[output] = std::min(taps.begin, axis.inputs.end - count_);
      float* own = &weights_[static_cast<std::size_t>(output) * count_];
      for (int input = taps.begin; input < taps.end; ++input) {
        own[input - firsts_[output]] = axis.weight(input, output) / total;
      }
    }
    axis_ = axis;
  }

  int count() const { return count_; }
  Span inputs(int output) const { return {firsts_[output], firsts_[output] + count_}; }
  const float* weights(int output) const { return &weights_[static_cast<std::size_t>(output) * count_]; }

  // 0 if the input is not among the output's.
  float weight(int input, int output) const {
    return inputs(output).holds(input) ? weights(output)[input - firsts_[output]] : 0;
  }

 private:
  std::optional<Axis> axis_;
  int count_ = 0;
  std::vector<int> firsts_;
  std::vector<float> weights_;
};

}  // namespace tonemap::cpu
