// The weights of a field's scaling as tables, and the memory that a worker needs to apply them.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "core/post/resampling.h"
#include "core/settings/settings.h"
#include "core/settings/stream_config.h"

namespace tonemap::cpu {

// The normalised weights of every output along one axis.
class AxisTaps {
 public:
  // Makes room for any axis whose input and output are no longer than this.
  void reserve(int longest_side);

  // Computes the tables, unless they are those of this axis already.
  void prepare(const ResampleAxis& axis);

  Span inputs(int output) const { return outputs_[output].inputs; }

  // The weights of the output's inputs, in their order.
  const float* weights(int output) const { return &weights_[outputs_[output].first_weight]; }

  // 0 if the input is not among the output's.
  float weight(int input, int output) const {
    return inputs(output).holds(input) ? weights(output)[input - inputs(output).begin] : 0;
  }

 private:
  struct Output {
    Span inputs;
    std::size_t first_weight;
  };

  std::optional<ResampleAxis> axis_;
  std::vector<Output> outputs_;
  std::vector<float> weights_;
};

// A worker adds each pair of input rows to the sums of all output rows that it reaches, which it keeps in a ring.
struct ScaleTaps {
  static constexpr int kRingRows = 16;
  static constexpr int kChannels = 4;

  // A channel's row has room for a last vector that reaches past its end.
  static constexpr std::size_t line_floats(int input_width) { return round_up(input_width, 16) + 16; }

  // The ring, and two more rows in which the channels are interleaved.
  static constexpr std::size_t sum_floats(int input_width) {
    return line_floats(input_width) * kChannels * (kRingRows + 2);
  }

  void reserve(const StreamConfig& config);
  void prepare(const Resampling& wanted);

  // How many output rows one task draws. The input rows that two bands share are shaded by both, so bands are kept
  // large.
  int band_rows(int workers) const;

  Resampling resampling{};
  AxisTaps across;
  AxisTaps down;
};

}  // namespace tonemap::cpu
