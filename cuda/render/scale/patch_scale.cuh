// A large reduction on the tensor cores. A warp shades a patch to display light, and multiplies it by both matrices of
// weights where it lies in the registers, so no warp waits for another.
#pragma once

#include "cuda/io/aligned_plane.cuh"
#include "cuda/render/scale/patch_shares.cuh"
#include "cuda/runtime/launch.cuh"

namespace tonemap::cuda {

template <class Reader, class Shader>
struct PatchParams {
  Reader::Source source;
  Shader::Params shader;
  PatchShares shares;
};

// One of each lane's two rows, filtered along: for each channel, 16 outputs by the 8 groups of lanes.
using RowSums = std::array<HalfSums, 3>;

__device__ __forceinline__ RowSums filter_along(const PatchShares& shares, int column,
                                                const HalfPixels<kVectorPixels>& pairs) {
  RowSums sums{};
#pragma unroll
  for (std::size_t step = 0; step < 2; ++step) {
    const LeftMatrix weights = shares.matrix((2 * column) + static_cast<int>(step));
    const lanes::Triple<Halves>& front = pairs[2 * step];
    const lanes::Triple<Halves>& back = pairs[(2 * step) + 1];
    add_product(sums[0], weights, {front.first.bits(), back.first.bits()});
    add_product(sums[1], weights, {front.second.bits(), back.second.bits()});
    add_product(sums[2], weights, {front.third.bits(), back.third.bits()});
  }
  return sums;
}

// The order of the weights leaves each lane with one run of one row of the share.
__device__ __forceinline__ void store_share(const PatchShares& shares, Point patch, const RowSums& upper,
                                            const RowSums& lower) {
  const LeftMatrix weights = shares.matrix((2 * shares.layout.across.patches) + patch.y);
  const auto filter_down = [&](int channel, int pair) {
    HalfSums sums{};
    add_product(sums, weights, {upper[channel][pair], lower[channel][pair]});
    return sums[0];
  };
  const auto channel = [&](int index) { return uint2{filter_down(index, 0), filter_down(index, 1)}; };
  const LightRun light{channel(0), channel(1), channel(2)};
  const int run = thread_index() % 4;
  const int row = thread_index() % kWarpSize / 4;
  if (run * kTileRunPixels < shares.layout.across.share_outputs && row < shares.layout.down.share_outputs) {
    shares.at(patch, run, row) = light;
  }
}

template <class Reader, class Shader, int kThreads>
__device__ __forceinline__ void patch_scale(const PatchParams<Reader, Shader>& params, const DeviceState* state) {
  __shared__ typename Shader::Shared shared;
  prefetch_parameters(params);
  const PatchAxis& across = params.shares.layout.across;
  const PatchAxis& down = params.shares.layout.down;
  // Consecutive warps go to different blocks, so that the last, partial round is spread over all multiprocessors.
  const int warps = static_cast<int>(gridDim.x) * (kThreads / kWarpSize);
  const int first = (thread_index() / kWarpSize * static_cast<int>(gridDim.x)) + block_index();
  const Point step{warps % across.patches, warps / across.patches};
  const auto after = [&](Point patch) {
    const int x = patch.x + step.x;
    return x < across.patches ? Point{x, patch.y + step.y} : Point{x - across.patches, patch.y + step.y + 1};
  };
  // A block beyond the edge has no weight. It repeats the last one, as a weight of zero must not meet an infinity.
  const auto block_of = [&](Point patch) {
    const int lane = thread_index() % kWarpSize;
    return Point{
        min(across.first_input + (patch.x * kPatchPixels.width) + (lane % 4 * kVectorPixels), across.last_block),
        min(down.first_input + (patch.y * kPatchPixels.height) + (lane / 4 * 2), down.last_block)};
  };
  const auto prefetch = [&](Point patch) {
    if (patch.y < down.patches) Reader::prefetch(params.source, block_of(patch).x, block_of(patch).y);
  };
  Point patch{first % across.patches, first / across.patches};
  prefetch(patch);
  const Shader shader =
      Shader::template load<kThreads>(params.shader, *state, shared, [] { wait_for_previous_kernel(); });

  for (; patch.y < down.patches; patch = after(patch)) {
    const auto [x, y] = block_of(patch);
    __builtin_assume(x >= 0 && y >= 0);
    auto reader = shader.template read<Reader>(params.source, x, y);
    prefetch(after(patch));
    RowSums upper{};
    RowSums lower{};
    [[maybe_unused]] constexpr int kUnrolledRows = Reader::kUnrolledRows;
#pragma unroll kUnrolledRows
    for (int row = 0; row < 2; ++row) {
      upper = lower;
      lower = filter_along(params.shares, patch.x, shader.half_light(reader.row(row), x, y + row));
    }
    store_share(params.shares, patch, upper, lower);
  }
}

template <class Reader, class Shader, int kOwnThreads>
struct PatchScale {
  static constexpr int kThreads = kOwnThreads;
  static constexpr int kBlocks = 1;
  PatchParams<Reader, Shader> params;
  const DeviceState* state;

  __device__ __forceinline__ void operator()() const { patch_scale<Reader, Shader, kThreads>(params, state); }

  static void share(const Queue& queue, std::span<PatchScale> frames, LaunchShape& shape) {
    shape.blocks.x = std::min<unsigned>(shape.blocks.x, multiprocessors_for_each(queue, frames.size()));
  }
};

}  // namespace tonemap::cuda
