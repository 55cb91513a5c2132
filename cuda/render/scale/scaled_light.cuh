// Scaled display light on its way to an output that the scaling kernel cannot write itself. With a writer for every
// format inside it, that kernel would run out of registers.
#pragma once

#include "cuda/halves.cuh"
#include "cuda/io/aligned_writer.cuh"
#include "cuda/io/any_writer.cuh"
#include "cuda/render/scale/scale_scratch.h"
#include "cuda/stages.h"

namespace tonemap::cuda {

using TileWriter420 = AlignedWriter<Target420::kAny, kTileRunPixels>;

inline bool suits_tile_writer(const Picture& picture) {
  return is_plain_420(picture) && suits_vectors(picture, Obstacle::kOutputRows) &&
         picture.width() % kTileRunPixels == 0;
}

// A run of pixels in half floats: for each channel, the first and the second pair.
using LightRun = std::array<uint2, 3>;
static_assert(sizeof(LightRun) == kLightRunBytes);

__device__ __forceinline__ Pixels<kTileRunPixels> light_of(const LightRun& run, float light_per_half) {
  const auto channel = [&](uint2 pairs) {
    return Floats<kTileRunPixels>::of([&](int lane) {
      const Halves pair = Halves::of_bits(lane < 2 ? pairs.x : pairs.y);
      return (lane % 2 == 0 ? pair.first() : pair.second()) * light_per_half;
    });
  };
  return {channel(run[0]), channel(run[1]), channel(run[2])};
}

// A picture of LightRuns in device memory.
struct ScaledLight {
  LightRun* runs;
  int runs_per_row;

  __device__ __forceinline__ LightRun& at(int x, int y) const {
    return runs[(y * runs_per_row) + (x / kTileRunPixels)];
  }
};

struct LightEncoding {
  float light_per_half;
  EncodeParams encode;
  AnyTarget target;
};

void launch_encode_light(const Queue& queue, const ScaledLight& light, const LightEncoding& encoding);

}  // namespace tonemap::cuda
