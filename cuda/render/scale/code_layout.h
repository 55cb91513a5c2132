// How the resampling of codes on tensor cores divides a plane, and where its matrices of weights lie.
#pragma once

#include <array>
#include <optional>

#include "core/post/code_resampling.h"
#include "core/settings/stream_config.h"
#include "cuda/render/scale/matrix_layout.h"
#include "cuda/runtime/resources.h"

namespace tonemap::cuda {

// A warp draws a tile of kMatrixSide outputs each way. It reads its input as plain bytes, in squares of this many bytes
// and rows, and the weights pick out those of its component.
inline constexpr int kCodeSquareSide = 2 * kMatrixSide;
inline constexpr int kCodeLoadBytes = 8;

// All that the weights of one direction depend on. There are two matrices for each square of each tile.
struct CodeDirection {
  CodeAxis axis;
  int offset = 0;  // input i lies at offset + i * step, in bytes or rows
  int step = 1;
  int sample_bytes = 1;
  int alignment = 1;  // a tile starts to read on a multiple of this
  int squares = 0;    // for each tile
  int first_matrix = 0;

  TONEMAP_SHARED int tiles() const { return ceil_div(axis.outputs, kMatrixSide); }
  TONEMAP_SHARED int matrices() const { return 2 * squares * tiles(); }
  TONEMAP_SHARED int start_of(int tile) const {
    return (offset + (axis.taps(tile * kMatrixSide).begin * step)) & -alignment;
  }
  bool operator==(const CodeDirection&) const = default;
};

// Across and then down, for each component.
using CodeLayout = std::array<CodeDirection, 8>;

// The weights of one of a frame's resamplings. They last until its geometry changes.
struct CodeWeights {
  explicit CodeWeights(const StreamConfig& config);

  int most_matrices;
  DeviceMemory<std::uint8_t> matrices;
  CodeLayout made_for{};
};

// There is none if the resampling needs more precision or memory, or if its rows cannot be loaded in aligned words.
std::optional<CodeLayout> plan_code_layout(const CodeResampling& plan, int most_matrices);

}  // namespace tonemap::cuda
