#include "cuda/render/scale/matrix_layout.h"

#include <cmath>

namespace tonemap::cuda {
namespace {

constexpr int kMostFilterWarps = 12;
constexpr int kMostStepSlabs = 4;
constexpr int kSchedulers = 4;
// With more enlargement than this, a slab would leave more than two tiles of rows unfinished.
constexpr float kLeastRatio = 0.3F;
// The work of a filter warp on a slab, and on a finished tile, as shares of a shading warp's work on its runs.
constexpr float kSlabWork = 0.15F;
constexpr float kTileWork = 0.35F;
// Beside its work, a step costs a barrier. A block costs a start, and an end in which nothing is shaded.
constexpr float kStepWork = 1.5F;
constexpr float kBlockWork = 12;

// The most inputs that so many neighbouring outputs have.
int input_span(const LightAxis& axis, int outputs) {
  const double ratio = static_cast<double>(axis.input_length) / axis.output_length;
  return static_cast<int>(std::ceil(((outputs - 1) * ratio) + (2 * LightAxis::kKernelRadius * std::max(ratio, 1.0))));
}

// The time that a layout takes, in units of a shading warp's work on its runs.
float cost_of(const MatrixLayout& layout, const LightAxis& down, int multiprocessors) {
  const auto slabs = static_cast<float>(ceil_div(input_span(down, layout.band_rows) + 1, kMatrixSide));
  const float steps = slabs / static_cast<float>(layout.step_slabs);
  const float shading =
      steps * (static_cast<float>(round_up(ceil_div(layout.shading_threads(), 32), kSchedulers)) + kStepWork);
  const float filtering = static_cast<float>(std::max(layout.filter_warps, kSchedulers)) *
                          ((slabs * kSlabWork) + (static_cast<float>(layout.row_tiles()) * kTileWork));
  return static_cast<float>(ceil_div(layout.strips * layout.bands, multiprocessors)) *
         (shading + filtering + kBlockWork);
}

// Gives the layout as many bands as fill the device once, or more if their weights would not fit. False if none fits.
bool fit_bands(MatrixLayout& layout, const LightAxis& down, const MatrixBudget& budget) {
  layout.band_rows = 0;
  const int tile_bytes = (layout.row_steps * kFragmentBytes) + (kMatrixSide * 16);
  const int most_rows = (budget.shared_bytes - layout.shared_bytes()) / tile_bytes * kMatrixSide;
  if (most_rows <= 0) return false;
  const int waves = ceil_div(layout.strips * ceil_div(down.outputs, most_rows), budget.multiprocessors);
  layout.band_rows = round_up(ceil_div(down.outputs, waves * budget.multiprocessors / layout.strips), 2);
  layout.bands = ceil_div(down.outputs, layout.band_rows);
  return true;
}

}  // namespace

std::optional<MatrixLayout> plan_matrix_layout(const LightResampling& resampling, bool smooths_chroma,
                                               const MatrixBudget& budget) {
  const auto& [across, down, has_alpha] = resampling;
  if (down.ratio() < kLeastRatio) return std::nullopt;
  constexpr int kRunPixels = 8;
  const int neighbours = smooths_chroma ? 1 : 0;
  MatrixLayout layout{.lead_columns = 4 * neighbours};
  // A span starts on a multiple of its loads, which may be up to one load less one input early.
  layout.column_steps = ceil_div(input_span(across, layout.tile_columns() + neighbours) + kRunPixels - 1, kMatrixSide);
  layout.row_steps = ceil_div(input_span(down, kMatrixSide) + kMatrixSide - 1, kMatrixSide);
  std::optional<MatrixLayout> best;
  float least_cost = HUGE_VALF;
  for (layout.filter_warps = 1; layout.filter_warps <= kMostFilterWarps; ++layout.filter_warps) {
    const int columns = layout.filter_warps * layout.tile_columns();
    layout.runs = ceil_div(input_span(across, columns + neighbours) + kRunPixels - 1, kRunPixels);
    layout.strips = ceil_div(across.outputs, columns);
    for (layout.step_slabs = 1; layout.step_slabs <= kMostStepSlabs; ++layout.step_slabs) {
      if (layout.working_threads() > budget.threads || !fit_bands(layout, down, budget)) break;
      const float cost = cost_of(layout, down, budget.multiprocessors);
      if (cost >= least_cost) continue;
      least_cost = cost;
      best = layout;
    }
  }
  return best;
}

}  // namespace tonemap::cuda
