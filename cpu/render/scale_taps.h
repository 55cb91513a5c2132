// The weights of a field's scaling as tables, and the memory that a worker needs to apply them.
#pragma once

#include <array>
#include <cstddef>

#include "core/post/code_resampling.h"
#include "core/settings/settings.h"
#include "core/settings/stream_config.h"
#include "cpu/render/axis_taps.h"

namespace tonemap::cpu {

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
  void prepare(const LightResampling& wanted);

  // How many output rows one task draws. The input rows that two bands share are shaded by both, so bands are kept
  // large.
  int band_rows(int workers) const;

  LightResampling resampling{};
  AxisTaps<LightAxis> across;
  AxisTaps<LightAxis> down;
};

// The weights of a CodeResampling. A worker draws kRows rows of a component at a time.
struct CodeTaps {
  static constexpr int kRows = 4;

  struct Axes {
    AxisTaps<CodeAxis> across;
    AxisTaps<CodeAxis> down;
  };

  // A line holds every word of a row of interleaved components.
  static constexpr std::size_t line_floats(int longest_side) { return round_up(4 * longest_side, 16) + 16; }
  // For each row there is a line that is read, a sum, its interleaved copy, a result, and a result for alpha.
  static constexpr std::size_t worker_floats(int longest_side) { return line_floats(longest_side) * kRows * 5; }

  void reserve(int longest_side);
  void prepare(const CodeResampling& plan);
  const Axes& of(int component) const { return axes.at(component % 3 == 0 ? 0 : 1); }

  std::array<Axes, 2> axes;  // for the first and the fourth component, and for the two between
  std::size_t floats_per_line = 0;
};

}  // namespace tonemap::cpu
