// The device memory of a reduction by patches.
#pragma once

#include "cuda/render/scale/fragments.cuh"
#include "cuda/render/scale/patch_layout.h"
#include "cuda/render/scale/scaled_light.cuh"

namespace tonemap::cuda {

struct PatchShares {
  PatchLayout layout;
  LeftMatrix* weights;
  LightRun* runs;

  // This lane's part of a matrix of weights; see PatchLayout::matrices().
  __device__ __forceinline__ LeftMatrix& matrix(int index) const {
    return weights[(index * kWarpSize) + (thread_index() % kWarpSize)];
  }

  // `run` and `row` count from the start of the patch's share.
  __device__ __forceinline__ LightRun& at(Point patch, int run, int row) const {
    const int share_runs = layout.across.share_outputs / kTileRunPixels;
    return runs[(((((patch.y * layout.down.share_outputs) + row) * layout.across.patches) + patch.x) * share_runs) +
                run];
  }
};

void launch_patch_weights(const Queue& queue, const PatchShares& shares);
void launch_encode_shares(const Queue& queue, const PatchShares& shares, const LightEncoding& encoding);

}  // namespace tonemap::cuda
