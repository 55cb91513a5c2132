// Scaling for any format, ratio and setting. A block owns a tile of the output. It shades the input of that tile chunk
// by chunk, filters each chunk along its rows, and each finished row of chunks down its columns.
#pragma once

#include "cuda/io/any_writer.cuh"
#include "cuda/render/shaders.cuh"

namespace tonemap::cuda {

namespace any_scale {

inline constexpr int kThreads = 256;
inline constexpr int kRun = AnyReader::kWidth;
inline constexpr Size kChunk{128, 16};
// The first run of a tile only gives the second its left neighbour.
inline constexpr Size kMostTile{64, 32};
inline constexpr int kRowsPerThread = kChunk.height * kMostTile.width / kThreads;

template <class Reader>
struct Params {
  Reader::Source source;
  Component alpha;
  AnyTarget target;
  shaders::Any::Params shader;
  LightResampling resampling;
  Size tile;  // without its first run
};

// Light, and its weight.
struct alignas(16) Sample : Floats<4> {};

template <int kColumns>
using SampleRows = std::array<std::array<Sample, kColumns>, kChunk.height>;

template <class Reader>
__device__ __forceinline__ void shade_chunk(const Params<Reader>& params, const shaders::Any& shader, Point origin,
                                            Point end, SampleRows<kChunk.width>& chunk) {
  const Point own{thread_index() % (kChunk.width / kRun) * kRun, thread_index() / (kChunk.width / kRun) * 2};
  const Point at{origin.x + own.x, origin.y + own.y};
  if (at.x >= end.x || at.y >= end.y) return;
  auto reader = shader.read<Reader>(params.source, at.x, at.y);
#pragma unroll 1
  for (int row = 0; row < 2 && at.y + row < end.y; ++row) {
    const Pixels<kRun> light = shader.colors(reader.row(row), at.x, at.y + row);
    const Floats<kRun> weights =
        params.resampling.has_alpha
            ? saturate(AnyReader::read_run<kRun>(params.alpha, at.x, at.y + row)) + Floats<kRun>(kLeastAlphaWeight)
            : Floats<kRun>(1);
#pragma unroll
    for (int lane = 0; lane < kRun; ++lane) {
      const float weight = weights[lane];
      chunk[own.y + row][own.x + lane].values = {light.first[lane] * weight, light.second[lane] * weight,
                                                 light.third[lane] * weight, weight};
    }
  }
}

// Adds a chunk to the sums of an output column in kRowsPerThread of the chunk's rows. `total` is the sum of the
// weights.
__device__ __forceinline__ void filter_along(const LightAxis& across, int column, Span taps, int chunk_x,
                                             const SampleRows<kChunk.width>& chunk,
                                             std::array<Floats<4>, kRowsPerThread>& sums, float& total) {
  const int first_row = thread_index() / kMostTile.width * kRowsPerThread;
  for (int x = max(taps.begin, chunk_x); x < min(taps.end, chunk_x + kChunk.width); ++x) {
    const float weight = across.weight(x, column);
    total += weight;
#pragma unroll
    for (int row = 0; row < kRowsPerThread; ++row) {
      const Sample sample = chunk[first_row + row][x - chunk_x];
      sums[row] = mul_add(sample, Floats<4>(weight), sums[row]);
    }
  }
}

// One row of a thread's run of output pixels.
struct RunSums {
  __device__ __forceinline__ RunSums(const LightAxis& down, int row, bool exists)
      : y(row), taps(exists ? down.taps(row) : Span{}) {}

  __device__ __forceinline__ void add(const LightAxis& down, int chunk_y, const SampleRows<kMostTile.width>& rows,
                                      int column) {
    for (int input = max(taps.begin, chunk_y); input < min(taps.end, chunk_y + kChunk.height); ++input) {
      const float weight = down.weight(input, y);
      total += weight;
#pragma unroll
      for (int lane = 0; lane < kRun; ++lane) {
        const Sample sample = rows[input - chunk_y][column + lane];
        sums[lane] = mul_add(sample, Floats<4>(weight), sums[lane]);
      }
    }
  }

  __device__ __forceinline__ Floats<kRun> channel(int index) const {
    return Floats<kRun>::of([&](int lane) { return taps.length() > 0 ? sums[lane][index] / total : 0; });
  }

  int y;
  Span taps;
  float total = 0;
  std::array<Floats<4>, kRun> sums{};
};

template <class Reader>
__global__ __launch_bounds__(kThreads, 2) void scale(const TONEMAP_GRID_CONSTANT Params<Reader> params,
                                                     const DeviceState* state) {
  __shared__ union {
    SampleRows<kChunk.width> chunk;
    SampleRows<kMostTile.width> filtered;
  } shared;
  const auto& [across, down, has_alpha] = params.resampling;
  const Point corner{block_index() * params.tile.width, static_cast<int>(blockIdx.y) * params.tile.height};
  const Span columns{max(corner.x - 1, 0), min(corner.x + params.tile.width, across.outputs)};
  const Span rows{corner.y, min(corner.y + params.tile.height, down.outputs)};
  const Point begin{across.taps(columns.begin).begin & -kRun, down.taps(rows.begin).begin & -2};
  const Point end{across.taps(columns.end - 1).end, down.taps(rows.end - 1).end};

  const int column = corner.x - kRun + (thread_index() % kMostTile.width);
  const Span column_taps = columns.holds(column) ? across.taps(column) : Span{};
  const int run = thread_index() % (kMostTile.width / kRun);
  const Point at{corner.x + ((run - 1) * kRun), corner.y + (thread_index() / (kMostTile.width / kRun) * 2)};
  std::array pair{RunSums(down, at.y, rows.holds(at.y)), RunSums(down, at.y + 1, rows.holds(at.y + 1))};
  wait_for_previous_kernel();
  const shaders::Any shader(params.shader, *state);

  for (int chunk_y = begin.y; chunk_y < end.y; chunk_y += kChunk.height) {
    std::array<Floats<4>, kRowsPerThread> sums{};
    float total = 0;
    for (int chunk_x = begin.x; chunk_x < end.x; chunk_x += kChunk.width) {
      shade_chunk(params, shader, {chunk_x, chunk_y}, end, shared.chunk);
      __syncthreads();
      filter_along(across, column, column_taps, chunk_x, shared.chunk, sums, total);
      __syncthreads();
    }
#pragma unroll
    for (int row = 0; row < kRowsPerThread; ++row) {
      shared.filtered[(thread_index() / kMostTile.width * kRowsPerThread) + row][thread_index() % kMostTile.width] = {
          sums[row] * Floats<4>(column_taps.length() > 0 ? 1 / total : 0)};
    }
    __syncthreads();
    for (RunSums& row : pair) row.add(down, chunk_y, shared.filtered, run * kRun);
    __syncthreads();
  }

  AnyWriter<kRun> writer(params.target, {}, at.x, at.y);
#pragma unroll 1
  for (int row = 0; row < 2; ++row) {
    const RunSums sums = row == 0 ? pair[0] : pair[1];
    const Pixels<kRun> light{sums.channel(0), sums.channel(1), sums.channel(2)};
    const Pixels<kRun> colors = lanes::encode_resampled(params.shader.pixel.scaled_encode,
                                                        has_alpha ? lanes::unweighted(light, sums.channel(3)) : light);
    const Color left = left_neighbour(kWholeWarp, colors);
    if (run == 0 || at.x >= columns.end || at.y >= rows.end) continue;
    writer.write_row(row, colors, left,
                     has_alpha ? sums.channel(3) - Floats<kRun>(kLeastAlphaWeight) : Floats<kRun>(1));
  }
}

// The side of a tile whose input is about `input_pixels` long. Small tiles shade more pixels twice, and large ones are
// too few to fill the device.
inline int tile_side(const LightAxis& axis, int input_pixels, int multiple, int most) {
  return std::clamp(
      static_cast<int>(std::min(static_cast<float>(input_pixels) / axis.ratio(), 1e3F)) / multiple * multiple, multiple,
      most);
}

}  // namespace any_scale

template <class Reader>
void launch_any_scale(const Queue& queue, const FramePlan& plan, const FieldPlan& field,
                      const LightResampling& resampling, const DeviceState* state) {
  using namespace any_scale;
  const Size tile{tile_side(resampling.across, 224, kRun, kMostTile.width - kRun),
                  tile_side(resampling.down, 80, 2, kMostTile.height)};
  const Params<Reader> params{typename Reader::Source(field.source),
                              field.source.components[3],
                              {field, plan.render.pixel.encode},
                              {plan, field},
                              resampling,
                              tile};
  launch(queue, "scale", scale<Reader>,
         dim3(ceil_div(field.target.width(), tile.width), ceil_div(field.target.height(), tile.height)),
         any_scale::kThreads, params, state);
}

}  // namespace tonemap::cuda
