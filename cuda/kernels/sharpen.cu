// The unsharp mask at its usual radius. Each thread walks down a strip with the running sums in its registers, which
// spares the staging and the barriers of the general filter.
#include <algorithm>

#include "cuda/io/aligned_writer.cuh"
#include "cuda/runtime/launch.cuh"

namespace tonemap::cuda {
namespace {

constexpr int kThreads = 128;
constexpr int kRadius = 3;
constexpr int kWidth = 8;
constexpr int kStripRows = 8;

using Row = Floats<kWidth>;

struct SharpenParams {
  Component source;
  AlignedPlane target;
  AlignedSamples samples;
  std::array<float, kRadius + 1> across;
  std::array<float, kRadius + 1> down;
  float amount;
  float bias;
};

// Codes above black, from kRadius before `x` to as many after the run. The frame's edge repeats.
__device__ __forceinline__ Floats<kWidth + (2 * kRadius)> read_row(const SharpenParams& params, int x, int y) {
  const auto* own = AlignedPlane(params.source).at<const uint4>(2 * x, std::clamp(y, 0, params.source.height - 1));
  const uint4 middle = *own;
  const unsigned first = __byte_perm(middle.x, 0, 0x1010);
  const unsigned last = __byte_perm(middle.w, 0, 0x3232);
  const uint2 before = x > 0 ? reinterpret_cast<const uint2*>(own)[-1] : uint2{first, first};
  const uint2 after = x + kWidth < params.source.width ? reinterpret_cast<const uint2*>(own)[2] : uint2{last, last};
  const std::array words{before.x, before.y, middle.x, middle.y, middle.z, middle.w, after.x, after.y};
  return Floats<kWidth + (2 * kRadius)>::of([&](int lane) {
    return biased_sample<std::uint16_t>(words.data(), lane + 4 - kRadius, params.bias) -
           (kIntegerBias + params.source.zero_code);
  });
}

__global__ __launch_bounds__(kThreads, 4) void sharpen(const TONEMAP_GRID_CONSTANT SharpenParams params) {
  __shared__ AlignedOffsets offsets;
  offsets.fill(params.samples, params.samples);
  __syncthreads();
  await_earlier_work();
  const int columns = params.source.width / kWidth;
  const int strip = (block_index() * kThreads) + thread_index();
  const int x = strip % columns * kWidth;
  const int top = strip / columns * kStripRows;

  std::array<Row, (2 * kRadius) + 1> sums{};  // the first is that of the row kRadius above the one just read
#pragma unroll 2
  for (int y = top - kRadius; y < top + kStripRows + kRadius; ++y) {
    const auto codes = read_row(params, x, y);
    const Row blurred = Row::of([&](int lane) {
      float total = codes[lane + kRadius] * params.across[0];
#pragma unroll
      for (int reach = 1; reach <= kRadius; ++reach) {
        total = fmaf(codes[lane + kRadius - reach] + codes[lane + kRadius + reach], params.across[reach], total);
      }
      return total;
    });
#pragma unroll
    for (int index = 0; index <= 2 * kRadius; ++index) {
      sums[index] =
          mul_add(blurred, Row(params.down[abs(index - kRadius)]), index < 2 * kRadius ? sums[index + 1] : Row(0));
    }
    const int done = y - kRadius;
    if (done < top || done >= params.source.height) continue;
    const auto centre = read_row(params, x, done);
    const Row own = Row::of([&](int lane) { return centre[lane + kRadius]; });
    const Row scale(params.source.value_per_code);
    const Row values = lanes::sharpened(own * scale, (own - sums[0]) * (scale * Row(params.amount)));
    const Row codes_out = mul_add(values, Row(params.samples.weights[0]), offsets.run<kWidth>(false, x, done));
    store_codes(params.samples, params.target, x, done,
                minimum(maximum(codes_out, Row(AlignedSamples::kByteBias)), Row(params.samples.top)));
  }
}

}  // namespace

bool launch_narrow_sharpen(const Queue& queue, const FilterPass& pass) {
  const Component& source = pass.sources[0];
  const Component& target = pass.targets[0];
  const bool usual = pass.kind == FilterKind::kSharpen && pass.source_count == 1 && pass.border == Border::kReplicate &&
                     pass.inverse_threshold == 0 && pass.across.radius <= kRadius;
  const bool fits = target.storage == Storage::kU8 && target.step == 1 && target.width % kWidth == 0 &&
                    has_aligned_rows(target);
  if (!usual || !fits) return false;
  SharpenParams params{source,      AlignedPlane(target), AlignedSamples(target, {1, 0, 0}), {}, {},
                       pass.amount, kIntegerBias};
  std::copy_n(pass.across.weights.begin(), kRadius + 1, params.across.begin());
  std::copy_n(pass.down.weights.begin(), kRadius + 1, params.down.begin());
  launch(queue, "sharpen", sharpen, ceil_div(source.width / kWidth * ceil_div(source.height, kStripRows), kThreads),
         kThreads, params);
  return true;
}

}  // namespace tonemap::cuda
