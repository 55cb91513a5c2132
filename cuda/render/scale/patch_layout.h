// How a large reduction divides its input into patches. No pixel is shaded twice: each patch gives its share of all the
// outputs that it reaches, and a second kernel adds up the shares.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "core/base/geometry.h"
#include "core/post/resampling.h"

namespace tonemap::cuda {

// A warp shades one patch at a time.
inline constexpr Size kPatchPixels{32, 16};
inline constexpr int kMostShareRows = 8;

// One direction of the grid of patches.
struct PatchAxis {
  static constexpr int kFractionBits = 16;

  LightAxis resample;
  int first_input;
  int last_block;  // where the last block of a reader starts
  int patches;
  int share_outputs;  // the length of a patch's share
  int alignment;      // a share starts on a multiple of this many outputs
  // In fixed point, an output at or just before the first that the first patch reaches, and its step for each patch.
  int start;
  int step;

  TONEMAP_SHARED int first_output(int patch) const {
    return maximum((start + (patch * step)) >> kFractionBits, 0) & -alignment;
  }

  // The patches that hold the inputs of the outputs from `first` to `last`.
  TONEMAP_SHARED Span patches_of(int first, int last, int patch_pixels) const {
    return {(resample.taps(first).begin - first_input) / patch_pixels,
            ceil_div(resample.taps(last).end - first_input, patch_pixels)};
  }
};

struct PatchLayout {
  PatchAxis across;
  PatchAxis down;

  // There are two matrices of weights for each column of patches, and then one for each row.
  TONEMAP_SHARED int matrices() const { return (2 * across.patches) + down.patches; }
};

// There is none if a share would have more than 16 columns or kMostShareRows, as with less reduction than about 3 to 1.
std::optional<PatchLayout> plan_patch_layout(const LightResampling& resampling);

// The most patches that a layout for a part of such an input has.
Size most_patches(Size input);

}  // namespace tonemap::cuda
