// Every shader is shade(), with some of its parameters known to the compiler. A loop with next to no branches lets it
// spread the special functions, which are the scarcest unit, over all of the work.
#pragma once

#include "cuda/kernels/lanes.cuh"

namespace tonemap::cuda {

struct AnyShader {
  static bool fits(const PixelParams& /*params*/) { return true; }
  __device__ __forceinline__ static const PixelParams& known(const PixelParams& params, lanes::Tables& /*tables*/) {
    return params;
  }
};

// Any method on light, with nothing after it.
struct UngradedShader {
  static bool fits(const PixelParams& params) {
    const RenderParams& render = params.render;
    return !params.decode.is_dolby && !is_hdr(params.encode.transfer) && !render.grades && !render.dehazes &&
           render.kind != SceneKind::kCounts && render.rendering != Rendering::kSignal;
  }

  __device__ __forceinline__ static PixelParams known(PixelParams params, lanes::Tables& tables) {
    tables.axis = {};
    params.render.grades = params.render.dehazes = false;
    __builtin_assume(params.render.kind != SceneKind::kCounts);
    __builtin_assume(params.render.rendering != Rendering::kSignal);
    return params;
  }
};

// A curve from PQ to SDR video.
template <bool kLocalContrast>
struct PqShader {
  static bool fits(const PixelParams& params) {
    return UngradedShader::fits(params) && params.decode.transfer == Transfer::kPq &&
           params.render.rendering == Rendering::kCurve && params.render.local_contrast == kLocalContrast &&
           params.encode.transfer == Transfer::kGamma;
  }

  __device__ __forceinline__ static PixelParams known(PixelParams params, lanes::Tables& tables) {
    params.decode.transfer = Transfer::kPq;
    params.render.rendering = Rendering::kCurve;
    params.render.kind = SceneKind::kHdr;
    params.render.local_contrast = kLocalContrast;
    params.encode.transfer = Transfer::kGamma;
    return UngradedShader::known(params, tables);
  }
};

}  // namespace tonemap::cuda
