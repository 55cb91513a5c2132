#include "cuda/render/scale/patch_layout.h"

#include <cmath>

#include "cuda/render/scale/matrix_layout.h"

namespace tonemap::cuda {
namespace {

// Patches start on a multiple of `block_pixels`, as a reader needs.
PatchAxis patch_axis(const ResampleAxis& resample, int patch_pixels, int block_pixels, int alignment) {
  constexpr double kUnit = 1 << PatchAxis::kFractionBits;
  const double outputs_per_input = static_cast<double>(resample.output_length) / resample.input_length;
  const int first_input = resample.inputs().begin & -block_pixels;
  const int patches = ceil_div(resample.inputs().end - first_input, patch_pixels);
  const double in_frame = ((first_input * resample.fields) + resample.input_field() - resample.input_start + 0.5);
  const double centre = ((in_frame * outputs_per_input) - 0.5 - resample.field) / resample.fields;
  // A patch reaches the outputs that are less than the kernel's radius from it. The fixed point rounds down, and so
  // falls behind by up to a unit for each patch.
  const double lag = (patches + 2) / kUnit;
  const double reach = ((patch_pixels - 1) * outputs_per_input) + (2 * ResampleAxis::kKernelRadius) + lag;
  return {.resample = resample,
          .first_input = first_input,
          .last_block = (resample.inputs().end - 1) & -block_pixels,
          .patches = patches,
          .share_outputs = round_up(static_cast<int>(std::ceil(reach)) + alignment - 1, alignment),
          .alignment = alignment,
          .start = static_cast<int>(std::floor((centre - ResampleAxis::kKernelRadius + 1) * kUnit)) - 1,
          .step = static_cast<int>(patch_pixels * outputs_per_input * kUnit)};
}

}  // namespace

std::optional<PatchLayout> plan_patch_layout(const Resampling& resampling) {
  if (std::min(resampling.across.ratio(), resampling.down.ratio()) <= 1) return std::nullopt;
  const PatchLayout layout{patch_axis(resampling.across, kPatchPixels.width, 8, 4),
                           patch_axis(resampling.down, kPatchPixels.height, 2, 1)};
  if (layout.across.share_outputs > kMatrixSide || layout.down.share_outputs > kMostShareRows) return std::nullopt;
  return layout;
}

Size most_patches(Size input) {
  return {ceil_div(input.width, kPatchPixels.width), ceil_div(input.height, kPatchPixels.height)};
}

}  // namespace tonemap::cuda
