// What a sampling kernel may take for granted of its input. Such a kernel runs each instruction once, so fetching its
// code costs more than running it, and a straight path is fetched far quicker than one that jumps over other formats.
#pragma once

#include "core/plan/frame_plan.h"

namespace tonemap::cuda {

struct AnyInput {
  __device__ __forceinline__ static const Picture& picture(const Picture& picture) { return picture; }
  __device__ __forceinline__ static const DecodeParams& decode(const DecodeParams& params) { return params; }
  __device__ __forceinline__ static const Axis& axis(const Axis& axis) { return axis; }
};

// Grey is counts, a mosaic is linear, and the others go through the transfer table.
template <Family kFamily, Storage kStorage>
struct KnownInput {
  static bool fits(const FramePlan& plan) {
    const DecodeParams& params = plan.pixel.decode;
    const bool is_usual = (params.transfer == Transfer::kCounts) == (kFamily == Family::kGray) &&
                          (params.transfer == Transfer::kLinear) == (kFamily == Family::kBayer);
    return plan.input.family == kFamily && plan.input.components[0].storage == kStorage && is_usual &&
           !params.is_dolby && params.decompanding.knees == 0;
  }

  __device__ __forceinline__ static Picture picture(Picture picture) {
    picture.family = kFamily;
    picture.components[0].storage = kStorage;
    return picture;
  }

  __device__ __forceinline__ static DecodeParams decode(DecodeParams params) {
    params.is_mosaic = kFamily == Family::kBayer;
    params.is_rgb = params.is_mosaic || kFamily == Family::kRgb;
    params.is_dolby = false;
    params.decompanding.knees = 0;
    params.transfer = params.transfer == Transfer::kHlg ? Transfer::kHlg : Transfer::kPq;  // the rest is in the table
    if (kFamily == Family::kGray) params.transfer = Transfer::kCounts;
    if (kFamily == Family::kBayer) params.transfer = Transfer::kLinear;
    return params;
  }

  __device__ __forceinline__ static Axis axis(const Axis& axis) { return kFamily == Family::kGray ? axis : Axis{}; }
};

using GreyWords = KnownInput<Family::kGray, Storage::kU16>;
using MosaicWords = KnownInput<Family::kBayer, Storage::kU16>;

// `kernel_for(input)` for the first of the Inputs that fits, or else for any input.
template <class... Inputs, class KernelFor>
auto kernel_for_input(const FramePlan& plan, KernelFor kernel_for) {
  auto kernel = kernel_for(AnyInput{});
  ((Inputs::fits(plan) && (kernel = kernel_for(Inputs{})) != nullptr) || ...);
  return kernel;
}

}  // namespace tonemap::cuda
