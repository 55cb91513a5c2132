// The kernels before and after a reduction by patches: one tabulates its weights, and one adds up the shares.
#include "cuda/render/scale/patch_shares.cuh"
#include "cuda/runtime/launch.cuh"

namespace tonemap::cuda {
namespace {

constexpr int kShareThreads = 128;
constexpr int kShareWarps = kShareThreads / kWarpSize;

// A warp makes one matrix. Its inputs are in the order in which cuda/render/scale/patch_scale.cuh has them in its
// registers.
__global__ __launch_bounds__(kShareThreads) void patch_weights(const TONEMAP_GRID_CONSTANT PatchShares shares) {
  wait_for_previous_kernel();
  const int index = (block_index() * kShareWarps) + (thread_index() / kWarpSize);
  if (index >= shares.layout.matrices()) return;
  const bool is_across = index < 2 * shares.layout.across.patches;
  const PatchAxis& axis = is_across ? shares.layout.across : shares.layout.down;
  const int patch = is_across ? index / 2 : index - (2 * shares.layout.across.patches);
  const int group = thread_index() % kWarpSize / 4;
  const int member = thread_index() % 4;
  LeftMatrix matrix{};
#pragma unroll
  for (int word = 0; word < 4; ++word) {
    const int output = axis.first_output(patch) +
                       (is_across ? (group / 2 * 4) + (word % 2 * 2) + (group % 2) : group + (word % 2 * 8));
    if (output >= axis.resample.outputs) continue;
    const Span taps = axis.resample.taps(output);
    const float total = axis.resample.total_weight(output);
    const auto weight = [&](int place) {
      const int input =
          axis.first_input +
          (is_across ? (patch * kPatchPixels.width) + (8 * member) + (index % 2 * 4) + (word / 2 * 2) + place
                     : (patch * kPatchPixels.height) + (4 * member) + (2 * place) + (word / 2));
      return taps.holds(input) ? axis.resample.weight(input, output) / total : 0;
    };
    matrix.words[word] = Halves(weight(0), weight(1)).bits();
  }
  shares.matrix(index) = matrix;
}

// The light of the run at `at`, from the patches in these columns and rows.
__device__ __forceinline__ Pixels<kTileRunPixels> sum_shares(const PatchShares& shares, Point at, Span columns,
                                                             Span rows, float light_per_half) {
  using Run = Floats<kTileRunPixels>;
  constexpr int kRowsAtOnce = 3;  // their loads are in flight together
  const auto add = [](unsigned& sum, unsigned pair) { sum = (Halves::of_bits(sum) + Halves::of_bits(pair)).bits(); };
  Pixels<kTileRunPixels> total{Run(0), Run(0), Run(0)};
#pragma unroll 1
  for (int first = rows.begin; first < rows.end; first += kRowsAtOnce) {
#pragma unroll 2
    for (int x = columns.begin; x < columns.end; ++x) {
      const int run = (at.x - shares.layout.across.first_output(x)) / kTileRunPixels;
      LightRun sum{};
#pragma unroll
      for (int y = first; y < first + kRowsAtOnce; ++y) {
        const LightRun share =
            y < rows.end ? shares.at({x, y}, run, at.y - shares.layout.down.first_output(y)) : LightRun{};
#pragma unroll
        for (int channel = 0; channel < 3; ++channel) {
          add(sum[channel].x, share[channel].x);
          add(sum[channel].y, share[channel].y);
        }
      }
      const auto [red, green, blue] = light_of(sum, light_per_half);
      total = {total.first + red, total.second + green, total.third + blue};
    }
  }
  return total;
}

// A warp covers 16 runs in each of two rows. Its first runs only give the next ones their left neighbours.
constexpr int kWrittenRuns = (kWarpSize / 2) - 1;

template <bool kIsAligned420>
struct EncodeShares {
  static constexpr int kThreads = kShareThreads;
  static constexpr int kBlocks = 0;
  PatchShares shares;
  LightEncoding encoding;
  AlignedTarget aligned;

  __device__ __forceinline__ void operator()() const {
    __shared__ AlignedOffsets offsets;
    prefetch_parameters(encoding);
    if (kIsAligned420) {
      offsets.fill(aligned.luma, aligned.cb);
      __syncthreads();
    }
    const Size size = encoding.target.picture.size();
    const int lane = thread_index() % kWarpSize;
    const Point block{((block_index() * kWrittenRuns) + (lane / 2) - 1) * kTileRunPixels,
                      ((static_cast<int>(blockIdx.y) * kShareWarps) + (thread_index() / kWarpSize)) * 2};
    const Point at{clamped(block.x, 0, (size.width - 1) & -kTileRunPixels), min(block.y + (lane % 2), size.height - 1)};
    const Span columns =
        shares.layout.across.patches_of(at.x, min(at.x + kTileRunPixels, size.width) - 1, kPatchPixels.width);
    const Span rows = shares.layout.down.patches_of(at.y, at.y, kPatchPixels.height);
    wait_for_previous_kernel();
    const Pixels<kTileRunPixels> own =
        lanes::encode_resampled(encoding.encode, sum_shares(shares, at, columns, rows, encoding.light_per_half));
    const auto from_lane = [&](int from) {
      const auto fetch = [&](const Floats<kTileRunPixels>& run) {
        return Floats<kTileRunPixels>::of([&](int pixel) { return __shfl_sync(kWholeWarp, run[pixel], from); });
      };
      return Pixels<kTileRunPixels>{fetch(own.first), fetch(own.second), fetch(own.third)};
    };
    const auto last_of_lane = [&](int from) {
      const auto [red, green, blue] = from_lane(from);
      return Color{red.values.back(), green.values.back(), blue.values.back()};
    };
    const bool writes = lane >= 2 && block.x < size.width && block.y < size.height;
    const Color left = last_of_lane(lane - 2);
    const Pixels<kTileRunPixels> below = from_lane(lane + 1);
    const Color below_left = last_of_lane(lane - 1);
    // The lane of the upper row writes both if they share their chroma.
    const bool shares_chroma = encoding.target.picture.chroma_shift_y != 0;
    if (!writes || (shares_chroma && lane % 2 != 0)) return;
    if constexpr (kIsAligned420) {
      TileWriter420 writer(aligned, offsets, block.x, block.y);
      writer.write_row(0, own, left);
      writer.write_row(1, below, below_left);
    } else {
      AnyWriter<kTileRunPixels> writer(encoding.target, {}, block.x, block.y + (lane % 2));
#pragma unroll 1
      for (int row = 0; row < (shares_chroma ? 2 : 1); ++row) {
        writer.write_row(row, row == 0 ? own : below, row == 0 ? left : below_left, Floats<kTileRunPixels>(1));
      }
    }
  }
};

}  // namespace

void launch_patch_weights(const Queue& queue, const PatchShares& shares) {
  launch(queue, "patch-weights", patch_weights, ceil_div(shares.layout.matrices(), kShareWarps), kShareThreads, shares);
}

void launch_encode_shares(const Queue& queue, const PatchShares& shares, const LightEncoding& encoding) {
  const Picture& picture = encoding.target.picture;
  const Size size = picture.size();
  const dim3 blocks(ceil_div(size.width, kWrittenRuns * kTileRunPixels), ceil_div(size.height, 2 * kShareWarps));
  const AlignedTarget aligned(picture, encoding.target.encode);
  if (suits_tile_writer(picture)) {
    launch_work(queue, "encode-shares", EncodeShares<true>{shares, encoding, aligned}, blocks);
  } else {
    launch_work(queue, "encode-shares", EncodeShares<false>{shares, encoding, aligned}, blocks);
  }
}

}  // namespace tonemap::cuda
