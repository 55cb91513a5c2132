// Compile-time assumptions about the input of a sampling kernel. Such a kernel runs each instruction only once, so
// instruction fetch dominates its time, and code without branches for other formats is much quicker.
#pragma once

#include <utility>

#include "cuda/stages.h"

namespace tonemap::cuda {

struct AnyInput {
  static constexpr bool kMayHaveAlpha = true;
  static constexpr bool kMayBeMosaic = true;
  __device__ __forceinline__ static const Picture& picture(const Picture& picture) { return picture; }
  __device__ __forceinline__ static const DecodeParams& decode(const DecodeParams& params) { return params; }
  __device__ __forceinline__ static const Axis& axis(const Axis& axis) { return axis; }
};

// Assumes a family and a storage. It also assumes that grey is counts, that a mosaic is linear, and that the others use
// the EOTF table.
template <Family kFamily, Storage kStorage>
struct KnownInput {
  static constexpr bool kMayHaveAlpha = kFamily == Family::kRgb;
  static constexpr bool kMayBeMosaic = kFamily == Family::kBayer;

  static bool fits(const AnalysisPlan& plan) {
    const DecodeParams& params = plan.decode;
    const bool is_usual = (params.transfer == Transfer::kCounts) == (kFamily == Family::kGray) &&
                          (params.transfer == Transfer::kLinear) == (kFamily == Family::kBayer);
    return plan.input.family == kFamily && plan.input.components[0].storage == kStorage &&
           plan.counted.components[0].storage == kStorage && is_usual && !params.is_dolby &&
           params.decompanding.knees == 0 && (kMayHaveAlpha || !plan.skips_transparent);
  }

  __device__ __forceinline__ static Picture picture(Picture picture) {
    picture.family = kFamily;
    picture.components[0].storage = picture.components[3].storage = kStorage;
    return picture;
  }

  __device__ __forceinline__ static DecodeParams decode(DecodeParams params) {
    params.is_mosaic = kFamily == Family::kBayer;
    params.is_rgb = params.is_mosaic || kFamily == Family::kRgb;
    params.is_dolby = false;
    params.decompanding.knees = 0;
    // Only HLG and log need code of their own. All other transfers differ only in the table.
    if (params.transfer != Transfer::kHlg) {
      params.transfer = params.transfer == Transfer::kCameraLog ? Transfer::kCameraLog : Transfer::kPq;
    }
    if (kFamily == Family::kGray) params.transfer = Transfer::kCounts;
    if (kFamily == Family::kBayer) params.transfer = Transfer::kLinear;
    return params;
  }

  __device__ __forceinline__ static Axis axis(const Axis& axis) { return kFamily == Family::kGray ? axis : Axis{}; }
};

using GreyWords = KnownInput<Family::kGray, Storage::kU16>;
using MosaicWords = KnownInput<Family::kBayer, Storage::kU16>;

// Calls `use(input, is_known)` with the first of the Inputs that fits, or else with AnyInput.
template <class... Inputs, class Use>
void with_known_input(const Queue& queue, const AnalysisPlan& plan, Use use) {
  const bool is_known = queue.uses_quick_paths && ((Inputs::fits(plan) && (use(Inputs{}, true), true)) || ...);
  if (!is_known) use(AnyInput{}, false);
}

}  // namespace tonemap::cuda
