// Blur, sharpen and gradient. A block stages a tile with its apron, filters down the columns, then along the rows.
#include "cuda/block.cuh"
#include "cuda/io/quantise.cuh"
#include "cuda/runtime/launch.cuh"

namespace tonemap::cuda {
namespace {

constexpr int kConvolutionThreads = 256;
constexpr int kChunk = 8;      // samples that one thread stages at a time
constexpr int kColumnRun = 8;  // outputs of one thread going down
constexpr int kRowRun = 4;     // outputs of one thread going along a row

// A tile in shared memory. Loops are unrolled for kRadius, and a smaller radius uses zeros for the outer taps.
template <int kRadius>
struct Tile {
  static constexpr int kWidth = kRadius <= 12 ? 128 : 64;
  static constexpr int kHeight = kRadius <= 24 ? 32 : 16;
  static constexpr int kApron = round_up(kRadius, kChunk);
  static constexpr int kPitch = kWidth + (2 * kApron);
  static constexpr int kRows = kHeight + (2 * kRadius);

  Table<std::uint16_t, std::size_t{kPitch} * kRows> codes;
  Table<float, std::size_t{kPitch} * kHeight> filtered_down;

  // The staged code at a position that is relative to the tile without its apron.
  __device__ float code(int x, int y) const { return codes[((y + kRadius) * kPitch) + x + kApron]; }
};

__device__ __forceinline__ Packed<16> load_chunk(const Component& plane, int x, int y) {
  return *reinterpret_cast<const Packed<16>*>(plane.row(y) + (std::ptrdiff_t{2} * x));
}

// Stages one chunk sample by sample. This slow path serves the frame's edges and RGB.
__device__ __noinline__ void stage_samples(const FilterPass& pass, int x, int y, std::uint16_t* codes) {
  for (int lane = 0; lane < kChunk; ++lane) {
    const int column = border_index(pass.border, x + lane, pass.sources[0].width);
    const bool outside = column == kOutside || y == kOutside;
    float code = outside ? pass.border_code : 0;
    for (int plane = 0; !outside && plane < pass.source_count; ++plane) {
      code += pass.luma[plane] * static_cast<float>(load_word<std::uint16_t>(pass.sources[plane].address(column, y)));
    }
    codes[lane] = static_cast<std::uint16_t>(nearest(code));
  }
}

template <int kRadius>
__device__ __forceinline__ void stage(const FilterPass& pass, Point origin, Tile<kRadius>& tile) {
  using Shape = Tile<kRadius>;
  constexpr int kChunksAcross = Shape::kPitch / kChunk;
  const Component& source = pass.sources[0];
  for (int chunk = thread_index(); chunk < kChunksAcross * Shape::kRows; chunk += kConvolutionThreads) {
    const int x = origin.x - Shape::kApron + (chunk % kChunksAcross * kChunk);
    const int y = border_index(pass.border, origin.y - kRadius + (chunk / kChunksAcross), source.height);
    std::uint16_t* codes = &tile.codes[chunk * kChunk];
    if (pass.source_count == 1 && y != kOutside && x >= 0 && x + kChunk <= source.width) {
      *reinterpret_cast<Packed<16>*>(codes) = load_chunk(source, x, y);
    } else {
      stage_samples(pass, x, y, codes);
    }
  }
}

// The vertical pass. It filters two columns at a time, because two samples share a 32-bit word.
template <int kRadius>
__device__ __forceinline__ void filter_down(const Taps& taps, Tile<kRadius>& tile) {
  using Shape = Tile<kRadius>;
  constexpr int kReach = round_up(kRadius, 2);
  constexpr int kPairs = (Shape::kWidth / 2) + kReach;
  for (int item = thread_index(); item < kPairs * (Shape::kHeight / kColumnRun); item += kConvolutionThreads) {
    const int first = (item / kPairs * kColumnRun * Shape::kPitch) + Shape::kApron - kReach + (2 * (item % kPairs));
    std::array<float2, kColumnRun> totals{};
#pragma unroll
    for (int row = 0; row < kColumnRun + (2 * kRadius); ++row) {
      const auto* word = reinterpret_cast<const unsigned*>(&tile.codes[first + (row * Shape::kPitch)]);
      const float2 codes{biased_sample(word, 0) - kIntegerBias, biased_sample(word, 1) - kIntegerBias};
#pragma unroll
      for (int output = 0; output < kColumnRun; ++output) {
        const int distance = abs(row - kRadius - output);
        if (distance > kRadius) continue;
        totals[output] = {fmaf(codes.x, taps.weights[distance], totals[output].x),
                          fmaf(codes.y, taps.weights[distance], totals[output].y)};
      }
    }
#pragma unroll
    for (int output = 0; output < kColumnRun; ++output) {
      *reinterpret_cast<float2*>(&tile.filtered_down[first + (output * Shape::kPitch)]) = totals[output];
    }
  }
}

// The horizontal pass. It returns the blurred codes of a run that starts at `at` in the tile.
template <int kRadius>
__device__ __forceinline__ Floats<kRowRun> filter_along(const Taps& taps, const Tile<kRadius>& tile, Point at) {
  using Shape = Tile<kRadius>;
  constexpr int kReach = round_up(kRadius, 4);
  const auto* quads =
      reinterpret_cast<const float4*>(&tile.filtered_down[(at.y * Shape::kPitch) + at.x + Shape::kApron - kReach]);
  Floats<kRowRun> totals(0);
#pragma unroll
  for (int quad = 0; quad < (kRowRun + (2 * kReach)) / 4; ++quad) {
    const float4 loaded = quads[quad];
    const std::array codes{loaded.x, loaded.y, loaded.z, loaded.w};
#pragma unroll
    for (int pair = 0; pair < 4 * kRowRun; ++pair) {
      const int output = pair % kRowRun;
      const int distance = abs((4 * quad) + (pair / kRowRun) - kReach - output);
      if (distance <= kRadius) totals[output] = fmaf(codes[pair / kRowRun], taps.weights[distance], totals[output]);
    }
  }
  return totals;
}

// The gradient magnitude of a run, in values per pixel.
template <int kRadius>
__device__ __forceinline__ Floats<kRowRun> gradient(const Component& source, const Tile<kRadius>& tile, Point origin,
                                                    Point at) {
  const Difference down = difference_at(origin.y + at.y, source.height);
  return Floats<kRowRun>::of([&](int lane) {
    const int x = at.x + lane;
    const Difference across = difference_at(origin.x + x, source.width);
    return source.value_per_code *
           lanes::magnitude(
               (tile.code(across.after - origin.x, at.y) - tile.code(across.before - origin.x, at.y)) * across.scale,
               (tile.code(x, down.after - origin.y) - tile.code(x, down.before - origin.y)) * down.scale);
  });
}

__device__ __forceinline__ Floats<kRowRun> values_of(const Component& source, const void* address) {
  const auto packed = *static_cast<const Packed<2 * kRowRun>*>(address);
  return Floats<kRowRun>::of([&](int lane) {
    return (biased_sample(packed.words.data(), lane) - (kIntegerBias + source.zero_code)) * source.value_per_code;
  });
}

template <int kRadius>
__device__ __forceinline__ void finish_run(const FilterPass& pass, const Tile<kRadius>& tile, Point origin, Point at) {
  using Shape = Tile<kRadius>;
  using Values = Floats<kRowRun>;
  const Component& source = pass.sources[0];
  const int x = origin.x + at.x;
  const int y = origin.y + at.y;
  const auto unfiltered = [&] {
    return values_of(source, &tile.codes[((at.y + kRadius) * Shape::kPitch) + at.x + Shape::kApron]);
  };

  Values result = (filter_along(pass.across, tile, at) - Values(source.zero_code)) * Values(source.value_per_code);
  if (pass.border == Border::kNone) {
    const Values own = unfiltered();
    result = Values::of([&](int lane) { return pass.skips(x + lane, y) ? own[lane] : result[lane]; });
  }
  Values change(0);
  if (pass.kind != FilterKind::kBlur) {
    change = (unfiltered() - result) * Values(pass.amount);
    if (pass.kind == FilterKind::kGradient || pass.inverse_threshold > 0) {
      result = saturate(gradient(source, tile, origin, at));
      change = change * lanes::edge_share(pass.inverse_threshold, result);
    }
    if (pass.kind == FilterKind::kSharpen) result = lanes::sharpened(unfiltered(), change);
  }
  if (pass.target_count == 1) {
    write_run(pass.targets[0], x, y, result);
    return;
  }
#pragma unroll 1
  for (int plane = 0; plane < pass.target_count; ++plane) {
    if (pass.kind == FilterKind::kSharpen) {
      result = lanes::sharpened(values_of(source, pass.sources[plane].address(x, y)), change);
    }
    write_run(pass.targets[plane], x, y, result);
  }
}

template <int kRadius>
__global__ __launch_bounds__(kConvolutionThreads) void filter(const TONEMAP_GRID_CONSTANT FilterPass pass) {
  using Shape = Tile<kRadius>;
  __shared__ Shape tile;
  const Point origin{block_index() * Shape::kWidth, static_cast<int>(blockIdx.y) * Shape::kHeight};
  wait_for_previous_kernel();
  stage(pass, origin, tile);
  __syncthreads();
  filter_down(pass.down, tile);
  __syncthreads();
  constexpr int kRunsAcross = Shape::kWidth / kRowRun;
  const int x = thread_index() % kRunsAcross * kRowRun;
  if (origin.x + x >= pass.sources[0].width) return;
  const int rows = std::min(+Shape::kHeight, pass.sources[0].height - origin.y);
  for (int y = thread_index() / kRunsAcross; y < rows; y += kConvolutionThreads / kRunsAcross) {
    finish_run(pass, tile, origin, {x, y});
  }
}

template <int kRadius>
void launch_with(const Queue& queue, const FilterPass& pass) {
  if constexpr (kRadius < kMaxRadius) {
    if (std::max(pass.across.radius, pass.down.radius) > kRadius) {
      launch_with<2 * kRadius>(queue, pass);
      return;
    }
  }
  const Component& source = pass.sources[0];
  const dim3 tiles(ceil_div(source.width, Tile<kRadius>::kWidth), ceil_div(source.height, Tile<kRadius>::kHeight));
  launch(queue, "filter", filter<kRadius>, tiles, kConvolutionThreads, pass);
}

}  // namespace

void launch_filter(const Queue& queue, const FilterPass& pass) {
  if (!launch_narrow_sharpen(queue, pass)) launch_with<kMaxRadius / 16>(queue, pass);
}

}  // namespace tonemap::cuda
