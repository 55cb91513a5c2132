// The unsharp mask at its usual radius. Each thread walks down a strip with the running sums in its registers, which
// spares the staging and the barriers of the general filter.
#include <algorithm>

#include "cuda/io/aligned_codes.cuh"
#include "cuda/io/sample_scale.cuh"
#include "cuda/runtime/launch.cuh"

namespace tonemap::cuda {
namespace {

constexpr int kSharpenThreads = 128;
constexpr int kRadius = 3;
constexpr int kWidth = 8;
constexpr int kStripRows = 8;

using Row = Floats<kWidth>;

using WideRow = Floats<kWidth + (2 * kRadius)>;

// With three planes, the target is 4-byte RGB, whose fourth byte the remap has already written.
struct SharpenParams {
  Point size;
  SampleScale scale;
  std::array<AlignedPlane, 3> planes;
  AlignedPlane target;
  AlignedSamples samples;
  Weights luma;
  float amount;
  Weights luma_gains;  // the luma weights, scaled for scale_placed()
  unsigned order;      // a __byte_perm selector from R, G, B and the old pixel to the new pixel
  std::array<float, kRadius + 1> across;
  std::array<float, kRadius + 1> down;
};

using WideWords = Packed<2 * (kWidth + 8)>;

// Reads a run plus four samples on each side. At the frame's edge, the last sample is repeated.
__device__ __forceinline__ WideWords read_words(const SharpenParams& params, int plane, int x, int y) {
  const auto* own = params.planes[plane].at<const uint4>(2 * x, std::clamp(y, 0, params.size.y - 1));
  const uint4 middle = *own;
  const unsigned first = __byte_perm(middle.x, 0, 0x1010);
  const unsigned last = __byte_perm(middle.w, 0, 0x3232);
  const uint2 before = x > 0 ? reinterpret_cast<const uint2*>(own)[-1] : uint2{first, first};
  const uint2 after = x + kWidth < params.size.x ? reinterpret_cast<const uint2*>(own)[2] : uint2{last, last};
  return {before.x, before.y, middle.x, middle.y, middle.z, middle.w, after.x, after.y};
}

// Reads the luma of a run plus kRadius samples on each side.
template <int kPlanes>
__device__ __forceinline__ WideRow read_luma(const SharpenParams& params, int x, int y) {
  WideRow luma(params.scale.offset);
#pragma unroll
  for (int plane = 0; plane < kPlanes; ++plane) {
    const WideWords words = read_words(params, plane, x, y);
    luma = WideRow::of([&](int lane) {
      const int index = lane + 4 - kRadius;
      return scale_placed(placed_half(words.words[index / 2], index % 2), params.luma_gains[plane], luma[lane]);
    });
  }
  return luma;
}

template <int kPlanes>
__device__ __forceinline__ void write_row(const SharpenParams& params, const Row& blurred, const Row& offsets, int x,
                                          int y) {
  const auto own = [&](int plane) {
    const auto words = params.planes[plane].load<Packed<2 * kWidth>>(2 * x, y).words;
    return Row::of([&](int lane) { return params.scale.of_placed(placed_half(words[lane / 2], lane % 2)); });
  };
  const Pixels<kWidth> planes = kPlanes == 1 ? lanes::grey(own(0)) : Pixels<kWidth>{own(0), own(1), own(2)};
  const Row luma = kPlanes == 1 ? planes.first : lanes::weigh(params.luma, planes);
  const Row change = (luma - blurred) * Row(params.amount);
  const auto sharpened = [&](const Row& plane) {
    const Row codes = mul_add(lanes::sharpened(plane, change), Row(params.samples.weights[0]), offsets);
    return minimum(maximum(codes, Row(AlignedSamples::kByteBias)), Row(params.samples.top));
  };
  if (kPlanes == 1) {
    store_codes(params.samples, params.target, x, y, sharpened(planes.first));
    return;
  }
  const Pixels<kWidth> rgb{sharpened(planes.first), sharpened(planes.second), sharpened(planes.third)};
  auto quads = params.target.load<Packed<4 * kWidth>>(4 * x, y);
#pragma unroll
  for (int lane = 0; lane < kWidth; ++lane) {
    quads.words[lane] = __byte_perm(pack_byte_codes(rgb.first[lane], rgb.second[lane], rgb.third[lane], 0),
                                    quads.words[lane], params.order);
  }
  params.target.store(4 * x, y, quads);
}

template <int kPlanes>
__global__ __launch_bounds__(kSharpenThreads, 4) void sharpen(const TONEMAP_GRID_CONSTANT SharpenParams params) {
  __shared__ AlignedOffsets offsets;
  offsets.fill(params.samples, params.samples);
  __syncthreads();
  wait_for_previous_kernel();
  const int columns = params.size.x / kWidth;
  const int strip = (block_index() * kSharpenThreads) + thread_index();
  const int x = strip % columns * kWidth;
  const int top = strip / columns * kStripRows;

  // Three planes are too large to still be in the L2 cache from the remap, so they are prefetched.
  for (int y = top; kPlanes == 3 && y < min(top + kStripRows, params.size.y); ++y) {
    for (const AlignedPlane& plane : params.planes) plane.prefetch(2 * x, y);
    params.target.prefetch(4 * x, y);
  }

  // Running sums for the rows in the filter's window. The first belongs to the row kRadius above the one just read.
  std::array<Row, (2 * kRadius) + 1> sums{};
#pragma unroll 2
  for (int y = top - kRadius; y < top + kStripRows + kRadius; ++y) {
    const WideRow codes = read_luma<kPlanes>(params, x, y);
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
    if (done < top || done >= params.size.y) continue;
    write_row<kPlanes>(params, sums[0], offsets.run<kWidth>(false, x, done), x, done);
  }
}

}  // namespace

bool launch_narrow_sharpen(const Queue& queue, const FilterPass& pass) {
  const Component& source = pass.sources[0];
  const Component& target = pass.targets[0];
  const bool usual = pass.kind == FilterKind::kSharpen && pass.border == Border::kReplicate &&
                     pass.inverse_threshold == 0 && pass.across.radius <= kRadius;
  const bool fits = target.storage == Storage::kU8 && target.step == (pass.source_count == 1 ? 1 : 4) &&
                    target.width % kWidth == 0 && has_aligned_rows(target);
  if (!queue.uses_quick_paths || !usual || !fits) return false;
  SharpenParams params{{source.width, source.height},
                       SampleScale(source),
                       {AlignedPlane(source), AlignedPlane(pass.sources[1]), AlignedPlane(pass.sources[2])},
                       AlignedPlane(target),
                       AlignedSamples(target, {1, 0, 0}),
                       pass.luma,
                       pass.amount};
  params.order = 0x7654;
  for (int plane = 0; plane < 3; ++plane) params.luma_gains.at(plane) = pass.luma.at(plane) * params.scale.gain;
  for (int channel = 0; channel < pass.target_count; ++channel) {
    const int place_bits = 4 * pass.targets.at(channel).offset;
    params.order = (params.order & ~(0xFU << place_bits)) | (static_cast<unsigned>(channel) << place_bits);
  }
  std::copy_n(pass.across.weights.begin(), kRadius + 1, params.across.begin());
  std::copy_n(pass.down.weights.begin(), kRadius + 1, params.down.begin());
  launch(queue, "filter/narrow-sharpen", pass.source_count == 1 ? sharpen<1> : sharpen<3>,
         ceil_div(source.width / kWidth * ceil_div(source.height, kStripRows), kSharpenThreads), kSharpenThreads,
         params);
  return true;
}

}  // namespace tonemap::cuda
