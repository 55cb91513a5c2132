// What follows from a stream's formats, and so is the same for all its frames.
#pragma once

#include "core/base/line_table.h"
#include "core/settings/stream_config.h"
#include "core/tone/scene.h"

namespace tonemap {

struct StreamPlan : StreamConfig {
  explicit StreamPlan(const StreamConfig& config);

  // The input's EOTF, from a position in its table to decoded light. Both are 1 at `top_signal`.
  double transfer_light(double position) const;
  // The level of a grey with this input signal: its display light in units of reference white.
  double level_of_signal(double signal, double white_nits) const;

  SceneKind kind;
  double top_signal;  // the highest that the EOTF table covers
  Vector3 input_luminance;
  Vector3 output_luminance;
  Matrix3 to_output_primaries;
  LineTable transfer_table{};
  LineTable output_transfer_table{};  // the output's EOTF, which takes finished codes back to light for scaling
};

}  // namespace tonemap
