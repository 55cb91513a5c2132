#include "cuda/render/scale/patch_layout.h"

#include <cmath>

#include "cuda/render/scale/matrix_layout.h"

namespace tonemap::cuda {
namespace {

// Patches start on a multiple of `block_pixels`, as a reader needs.
PatchAxis patch_axis(const LightAxis& resample, int patch_pixels, int block_pixels, int alignment) {
  constexpr double kUnit = 1 << PatchAxis::kFractionBits;
  const double outputs_per_input = static_cast<double>(resample.output_length) / resample.input_length;
  const int first_input = resample.inputs.begin & -block_pixels;
  const int patches = ceil_div(resample.inputs.end - first_input, patch_pixels);
  const double centre = ((resample.from.at(first_input) * outputs_per_input) - resample.to.first) / resample.to.step;
  // A patch reaches the outputs that are less than the kernel's radius from it. The fixed point rounds down, and so
  // falls behind by up to a unit for each patch.
  const double lag = (patches + 2) / kUnit;
  const double reach = ((patch_pixels - 1) * outputs_per_input) + (2 * LightAxis::kKernelRadius) + lag;
  return {.resample = resample,
          .first_input = first_input,
          .last_block = (resample.inputs.end - 1) & -block_pixels,
          .patches = patches,
          .share_outputs = round_up(static_cast<int>(std::ceil(reach)) + alignment - 1, alignment),
          .alignment = alignment,
          .start = static_cast<int>(std::floor((centre - LightAxis::kKernelRadius + 1) * kUnit)) - 1,
          .step = static_cast<int>(patch_pixels * outputs_per_input * kUnit)};
}

}  // namespace

std::optional<PatchLayout> plan_patch_layout(const LightResampling& resampling) {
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
