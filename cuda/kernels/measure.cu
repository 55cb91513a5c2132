// Samples a frame on its sample grid: a thread for each column of a cell.
#include "cuda/kernels/block.cuh"
#include "cuda/kernels/lanes.cuh"
#include "cuda/runtime/launch.cuh"

namespace tonemap::cuda {
namespace {

// Small enough to wait beside the remap of the frame before.
constexpr int kThreads = 256;
constexpr int kBlocksPerMultiprocessor = 4;

struct MeasureParams {
  Picture input;
  DecodeParams decode;
  SampleGrid sample_grid;
  FrameSetup setup;
  bool setup_on_device;
  bool needs_cells;
  bool needs_levels;
};

using Samples = Floats<kCellSamples>;

struct Column {
  __device__ __forceinline__ explicit Column(const SampleGrid& sample_grid) {
    const int sample_x = (block_index() * kThreads) + thread_index();
    cell = {sample_x / kCellSamples, static_cast<int>(blockIdx.y)};
    metered = sample_grid.is_metered(cell.x, cell.y);
#pragma unroll
    for (int row = 0; row < kCellSamples; ++row) {
      const int sample_y = (cell.y * kCellSamples) + row;
      pixels[row] = sample_grid.pixel(sample_x, sample_y, sample_grid.jitter(sample_y));
    }
  }

  __device__ __forceinline__ bool exists(int row) const { return pixels[row].x >= 0 && pixels[row].y >= 0; }

  // All loads are in flight together. A sample that does not exist reads the edge.
  __device__ __forceinline__ Pixels<kCellSamples> read(const Picture& picture) const {
    Pixels<kCellSamples> values{};
    with_pixel_reader(picture, [&](auto read) {
#pragma unroll
      for (int row = 0; row < kCellSamples; ++row) {
        const Pixel pixel = read(max(pixels[row].x, 0), max(pixels[row].y, 0));
        values.first[row] = pixel[0];
        values.second[row] = pixel[1];
        values.third[row] = pixel[2];
      }
    });
    return values;
  }

  Point cell;
  bool metered;
  std::array<Point, kCellSamples> pixels;
};

__device__ __forceinline__ float sum_cell(float own) { return reduce_lanes<kCellSamples>(own, std::plus<>{}); }

// Of the values for which `included(row)` holds.
template <class Included>
__device__ __forceinline__ CellSums sum_cell(const Samples& values, Included included) {
  CellSums own;
#pragma unroll
  for (int row = 0; row < kCellSamples; ++row) {
    if (included(row)) own.add(CellSums::of(values[row]));
  }
  return {sum_cell(own.samples), sum_cell(own.sum), sum_cell(own.sum_of_squares),
          reduce_lanes<kCellSamples>(own.low, Least{}), reduce_lanes<kCellSamples>(own.high, Most{})};
}

// What only a report needs, of the samples for which `included(row)` holds.
template <class Included>
__device__ __forceinline__ void add_lights(const Pixels<kCellSamples>& light, const Samples& levels,
                                           float channel_level, const FrameSetup& setup, Included included, Totals& own,
                                           Measurements& total) {
  std::array<float, 4> sums{};
  float low = kInfiniteLight;
  float high = 0;
#pragma unroll
  for (int row = 0; row < kCellSamples; ++row) {
    if (!included(row)) continue;
    const std::array parts{light.first[row] * channel_level, light.second[row] * channel_level,
                           light.third[row] * channel_level, levels[row]};
    for (int part = 0; part < 4; ++part) sums[part] += std::clamp(parts[part], 0.0F, +kMaxSummedLevel);
    low = fminf(low, levels[row]);
    high = fmaxf(high, levels[row]);
    const float highest = lanes::highest_from_zero(light.first[row], light.second[row], light.third[row]);
    if (highest <= setup.dark_light) atomicAdd(&own.clipped_low, 1U);
    if (highest >= setup.clipped_light) atomicAdd(&own.clipped_high, 1U);
  }
  for (float& sum : sums) sum = reduce_lanes(sum, std::plus<>{});
  low = reduce_lanes(low, Least{});
  high = reduce_lanes(high, Most{});
  if (thread_index() % kWarpSize != 0 || low > high) return;
  for (int part = 0; part < 4; ++part) {
    atomicAdd(reinterpret_cast<unsigned long long*>(&total.light_units[part]),
              static_cast<unsigned long long>(sums[part] * kLevelUnits));
  }
  atomic_widen(total.levels, Extremes::of(fminf(low, kMaxSummedLevel), fminf(high, kMaxSummedLevel)));
}

__device__ __forceinline__ void add_totals(const Totals& own, Totals& total) {
  for_own_words<kThreads, Totals>([&](int word) {
    const auto amounts = reinterpret_cast<const Packed<16>*>(&own)[word];
    // No total overflows, so two can be added as one.
    auto* pairs = reinterpret_cast<unsigned long long*>(&total) + (std::ptrdiff_t{2} * word);
    const auto added = std::bit_cast<std::array<unsigned long long, 2>>(amounts);
    if (added[0] != 0) atomicAdd(pairs, added[0]);
    if (added[1] != 0) atomicAdd(pairs + 1, added[1]);
  });
}

__global__ __launch_bounds__(kThreads,
                             kBlocksPerMultiprocessor) void measure(const TONEMAP_GRID_CONSTANT MeasureParams params,
                                                                    DeviceState* state) {
  __shared__ LineTable transfer;
  __shared__ Totals totals;
  block_copy<kThreads>(transfer, state->transfer);
  block_clear<kThreads>(totals);
  const Column column(params.sample_grid);
  const bool leads_cell = thread_index() % kCellSamples == 0 && column.cell.x < params.sample_grid.across.cells;
  const int thumbnail_index = params.sample_grid.thumbnail_index(column.cell.x, column.cell.y);
  __syncthreads();
  await_earlier_work();

  const FrameSetup& setup = params.setup_on_device ? state->setup : params.setup;
  const Axis& axis = setup.axis;
  const Pixels<kCellSamples> values = column.read(params.input);
  const DecodeParams& decode = params.decode;
  const Pixels<kCellSamples> light = lanes::decode_sample(decode, setup.levels, transfer.data(), values);
  const Samples levels = lanes::measurable_level(decode, light);
  const Samples positions = lanes::axis_position(axis, maximum(levels, Samples(0)));
  const auto is_measured = [&](int row) { return column.exists(row) && levels[row] >= 0; };
  const auto is_counted = [&](int row) { return is_measured(row) && column.metered; };
#pragma unroll
  for (int row = 0; row < kCellSamples; ++row) {
    if (!is_counted(row)) continue;
    const std::uint32_t ticks = ticks_of(positions[row]);
    atomicAdd(&totals.samples[ticks >> kTickBits], 1U);
    atomicAdd(&totals.ticks[ticks >> kTickBits], ticks % kTicksPerNode);
  }

  Cell cell{};
  if (params.needs_cells) {
    const auto is_lit_row = [&](int row) { return is_measured(row) && is_lit(axis, positions[row]); };
    cell = close_cell(sum_cell(positions * Samples(axis.stops()), is_lit_row), column.metered);
    if (leads_cell) state->cells[(column.cell.y * kCellPitch) + column.cell.x] = cell;
  }
  const CellSums counted = sum_cell(positions, is_counted);
  if (leads_cell && counted.samples > 0) {
    add_cell(totals, thumbnail_index, cell, counted.sum / counted.samples,
             [](std::uint32_t& total, std::uint32_t amount) { atomicAdd(&total, amount); });
  }
  if (params.needs_levels) {
    add_lights(light, levels, decode.channel_level, setup, is_counted, totals, state->measured);
  }
  __syncthreads();
  add_totals(totals, state->measured.totals);
}

// A thermal scene has few distinct counts, so lanes that agree add once.
__device__ __forceinline__ void add_one(std::uint32_t& total, [[maybe_unused]] std::uint32_t count) {
#if __CUDA_ARCH__ >= 700
  const unsigned peers = __match_any_sync(__activemask(), count);
  if (__ffs(static_cast<int>(peers)) - 1 == thread_index() % kWarpSize) atomicAdd(&total, __popc(peers));
#else
  atomicAdd(&total, 1U);
#endif
}

__global__ __launch_bounds__(kThreads) void count_samples(const TONEMAP_GRID_CONSTANT Picture input,
                                                          const SampleGrid sample_grid, DeviceState* state) {
  __shared__ Table<std::uint32_t, kNodes> chunks;
  block_clear<kThreads>(chunks);
  const Column column(sample_grid);
  __syncthreads();
  await_earlier_work();
  const auto [first, second, third] = column.read(input);
  const Samples values = input.family == Family::kBayer ? minimum(first, minimum(second, third)) : first;
#pragma unroll
  for (int row = 0; row < kCellSamples; ++row) {
    const bool counted = column.exists(row) && column.metered;
    const std::uint32_t count = count_of(values[row]);
    if (counted) add_one(state->counts.counts[count], count);
    if (counted) atomicAdd(&chunks[count / kCountsPerChunk], 1U);
  }
  __syncthreads();
  for (int chunk = thread_index(); chunk < kNodes; chunk += kThreads) {
    if (chunks[chunk] != 0) atomicAdd(&state->counts.chunks[chunk], chunks[chunk]);
  }
}

dim3 blocks_for(const SampleGrid& sample_grid) {
  return {static_cast<unsigned>(ceil_div(sample_grid.across.cells * kCellSamples, kThreads)),
          static_cast<unsigned>(sample_grid.down.cells)};
}

}  // namespace

void launch_count_samples(const Queue& queue, const FramePlan& plan, DeviceState* state) {
  launch(queue, "count samples", count_samples, blocks_for(plan.sample_grid), kThreads, plan.input, plan.sample_grid,
         state);
}

void launch_measure(const Queue& queue, const FramePlan& plan, DeviceState* state) {
  const MeasureParams params{.input = plan.input,
                             .decode = plan.pixel.decode,
                             .sample_grid = plan.sample_grid,
                             .setup = plan.setup,
                             .setup_on_device = plan.finds_setup(),
                             .needs_cells = plan.needs_cells(),
                             .needs_levels = plan.summarises()};
  launch(queue, "measure", measure, blocks_for(plan.sample_grid), kThreads, params, state);
}

}  // namespace tonemap::cuda
