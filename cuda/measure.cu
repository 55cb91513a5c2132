// Samples a frame on its lattice: a thread for each sample, half a warp for each cell.
#include "core/lanes.h"
#include "cuda/launch.cuh"

namespace tonemap::cuda {
namespace {

constexpr int kThreads = 1024;
constexpr int kCellThreads = kCellSamples * kCellSamples;

struct MeasureParams {
  Picture input;
  DecodeParams decode;
  Lattice lattice;
  Axis axis;
  bool axis_on_device;
  bool needs_cells;
  bool needs_levels;
};

struct Sample {
  Point cell;
  Point pixel;
  bool cell_exists;
  bool exists;
  bool metered;
};

__device__ __forceinline__ Sample own_sample(const Lattice& lattice) {
  const int index = ((block_index() * kThreads) + thread_index()) / kCellThreads;
  const Point cell{index % lattice.across.cells, index / lattice.across.cells};
  const int inside = thread_index() % kCellThreads;
  const int sample_y = (cell.y * kCellSamples) + (inside / kCellSamples);
  const Point pixel = lattice.pixel((cell.x * kCellSamples) + (inside % kCellSamples), sample_y, lattice.jitter(sample_y));
  return {cell, pixel, cell.y < lattice.down.cells, pixel.x >= 0 && pixel.y >= 0, lattice.is_metered(cell.x, cell.y)};
}

__device__ __forceinline__ float count_in_cell(bool condition) {
  const unsigned own_half = 0xFFFFU << (thread_index() & kCellThreads);
  return static_cast<float>(__popc(__ballot_sync(kWholeWarp, condition) & own_half));
}

__device__ __forceinline__ CellSums sum_cell(bool included, float value) {
  const CellSums own = included ? CellSums::of(value) : CellSums{};
  return {count_in_cell(included), reduce_lanes<kCellThreads>(own.sum, Plus{}),
          reduce_lanes<kCellThreads>(own.sum_of_squares, Plus{}),
          reduce_lanes<kCellThreads>(own.low, [](float a, float b) { return fminf(a, b); }),
          reduce_lanes<kCellThreads>(own.high, [](float a, float b) { return fmaxf(a, b); })};
}

__device__ __forceinline__ void atomic_add(std::uint64_t& total, std::uint64_t amount) {
  atomicAdd(reinterpret_cast<unsigned long long*>(&total), amount);
}

__global__ __launch_bounds__(kThreads) void measure(const __grid_constant__ MeasureParams params, DeviceState* state) {
  __shared__ LineTable transfer;
  __shared__ Tally tally;
  __shared__ std::array<std::uint64_t, kThreads / kCellThreads> cell_level_units;
  block_copy(transfer, state->transfer);
  block_clear(tally);
  const Sample sample = own_sample(params.lattice);
  const bool leads_cell = thread_index() % kCellThreads == 0 && sample.cell_exists;
  const int thumbnail_index = params.lattice.thumbnail_index(sample.cell.x, sample.cell.y);
  __syncthreads();
  await_earlier_work();

  const Axis axis = params.axis_on_device ? state->frame_axis.axis : params.axis;
  float level = kUnmeasurable;
  if (sample.exists) {
    const Pixel pixel = read_pixel(params.input, sample.pixel.x, sample.pixel.y);
    level = lanes::measurable_level(params.decode, lanes::decode(params.decode, transfer.data(), lanes::Triple<float>{pixel[0], pixel[1], pixel[2]}));
  }
  const float position = lanes::axis_position(axis, fmaxf(level, 0));
  const bool counted = level >= 0 && sample.metered;
  if (counted) {
    const std::uint32_t ticks = ticks_of(position);
    atomicAdd(&tally.totals.samples[ticks >> kTickBits], 1U);
    atomicAdd(&tally.totals.ticks[ticks >> kTickBits], ticks % kTicksPerNode);
  }

  Cell cell{};
  if (params.needs_cells) {
    cell = close_cell(sum_cell(level >= 0 && is_lit(axis, position), position * axis.stops()), sample.metered);
    if (leads_cell) state->cells[(sample.cell.y * kCellPitch) + sample.cell.x] = cell;
  }
  const float samples = count_in_cell(counted);
  const float position_sum = reduce_lanes<kCellThreads>(counted ? position : 0, Plus{});
  if (leads_cell && samples > 0) {
    tally_cell(tally.totals, thumbnail_index, cell, position_sum / samples,
               [](std::uint32_t& total, std::uint32_t amount) { atomicAdd(&total, amount); });
  }
  if (params.needs_levels) {
    const CellSums levels = sum_cell(counted, fminf(level, kMaxSummedLevel));
    if (leads_cell && samples > 0) atomic_widen(tally.levels, Extremes::of(levels.low, levels.high));
    if (thread_index() % kCellThreads == 0) {
      cell_level_units[thread_index() / kCellThreads] = static_cast<std::uint64_t>(levels.sum * kLevelUnits);
    }
  }
  __syncthreads();

  for (unsigned word = threadIdx.x; word < sizeof(Totals) / sizeof(std::uint32_t); word += kThreads) {
    const std::uint32_t amount = reinterpret_cast<const std::uint32_t*>(&tally.totals)[word];
    if (amount != 0) atomicAdd(reinterpret_cast<std::uint32_t*>(&state->tally.totals) + word, amount);
  }
  if (params.needs_levels && thread_index() < kWarpSize) {
    const std::uint64_t units = reduce_lanes(cell_level_units[thread_index()] + cell_level_units[thread_index() + kWarpSize], Plus{});
    if (thread_index() != 0) return;
    atomic_add(state->tally.level_units, units);
    atomic_widen(state->tally.levels, tally.levels);
  }
}

// A thermal scene has few distinct counts, so lanes that agree add once.
__global__ __launch_bounds__(kThreads) void count_samples(const __grid_constant__ Component counts, const Lattice lattice,
                                                          DeviceState* state) {
  const Sample sample = own_sample(lattice);
  await_earlier_work();
  const bool counted = sample.exists && sample.metered;
  const std::uint32_t count = counted ? count_of(read_value(counts, sample.pixel.x, sample.pixel.y)) : kCountBins;
  const unsigned peers = __match_any_sync(kWholeWarp, count);
  if (counted && __ffs(static_cast<int>(peers)) - 1 == thread_index() % kWarpSize) atomicAdd(&state->counts[count], __popc(peers));
}

int blocks_for(const Lattice& lattice) { return ceil_div(lattice.across.cells * lattice.down.cells * kCellThreads, kThreads); }

}  // namespace

void launch_count_samples(const Queue& queue, const FramePlan& plan, DeviceState* state) {
  launch(queue, "count samples", count_samples, blocks_for(plan.lattice), kThreads, plan.input.components[0], plan.lattice, state);
}

void launch_measure(const Queue& queue, const FramePlan& plan, DeviceState* state) {
  const MeasureParams params{.input = plan.input,
                             .decode = plan.pixel.decode,
                             .lattice = plan.lattice,
                             .axis = plan.frame_axis.axis,
                             .axis_on_device = plan.finds_range,
                             .needs_cells = plan.scene.method == Method::kAdaptive,
                             .needs_levels = plan.summarises};
  launch(queue, "measure", measure, blocks_for(plan.lattice), kThreads, params, state);
}

}  // namespace tonemap::cuda
