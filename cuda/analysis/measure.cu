// Samples a frame on its sample grid.
#include "cuda/analysis/chroma_column.cuh"
#include "cuda/runtime/launch.cuh"

namespace tonemap::cuda {
namespace {

// Blocks start wherever the previous frame's remap first leaves room, and four on one multiprocessor take much longer
// than two. So a block has as many threads again, which only fill and empty its shared memory.
constexpr int kMeasureThreads = 2 * kSamplingThreads;

struct MeasureParams {
  Picture input;
  DecodeParams decode;
  SampleGrid sample_grid;
  FrameSetup setup;
  bool setup_on_device;
  bool needs_cells;
  bool needs_levels;
  bool skips_transparent;
  bool counts_chroma;
  SensorParams sensor;
};

// Sums a cell's values over the rows for which `included(row)` is true.
template <class Included>
__device__ __forceinline__ CellSums sum_cell(const Samples& values, Included included) {
  CellSums own;
#pragma unroll
  for (int row = 0; row < kCellSamples; ++row) {
    if (included(row)) own.add(CellSums::of(values[row]));
  }
  return {sum_over_cell(own.samples), sum_over_cell(own.sum), sum_over_cell(own.sum_of_squares),
          reduce_lanes<kCellSamples>(own.low, Least{}), reduce_lanes<kCellSamples>(own.high, Most{})};
}

// Adds the totals that only a report needs, over the rows for which `included(row)` is true.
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
    for (int part = 0; part < 4; ++part) sums[part] += clamped(parts[part], 0.0F, kMaxSummedLevel);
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

struct MeasureShared {
  LineTable transfer;
  Totals totals;
  ChromaHistogram chroma;
};

// The work of a thread that has a column.
template <class Input>
__device__ __forceinline__ void measure_column(const MeasureParams& params, MeasureShared& shared, DeviceState* state) {
  LineTable& transfer = shared.transfer;
  Totals& totals = shared.totals;
  const Column column(params.sample_grid);
  const Picture& picture = Input::picture(params.input);
  column.prefetch(picture);
  const bool leads_cell = thread_index() % kCellSamples == 0 && column.cell.x < params.sample_grid.across.cells;
  const int thumbnail_index = params.sample_grid.thumbnail_index(column.cell.x, column.cell.y);
  meet_block();
  wait_for_previous_kernel();

  FrameSetup setup = params.setup;
  if (params.setup_on_device) setup = state->setup;
  const Axis& axis = Input::axis(setup.axis);
  const Pixels<kCellSamples> values = column.read(picture);
  std::array<bool, kCellSamples> is_hidden{};
  if (params.skips_transparent && Input::kMayHaveAlpha) {
    const Component& alpha = picture.components[3];
#pragma unroll
    for (int row = 0; row < kCellSamples; ++row) {
      is_hidden[row] = is_transparent(alpha, max(column.pixels[row].x, 0), max(column.pixels[row].y, 0));
    }
  }
  const DecodeParams& decode = Input::decode(params.decode);
  const Pixels<kCellSamples> light = lanes::decode_sample(decode, setup.levels, transfer.data(), values);
  const Samples levels = lanes::measurable_level(decode, light);
  const Samples positions = lanes::axis_position(axis, maximum(levels, Samples(0)));
  const auto is_measured = [&](int row) { return column.exists(row) && levels[row] >= 0 && !is_hidden[row]; };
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
    const auto is_lit_row = [&](int row) { return is_measured(row) && LitRange(axis).holds(positions[row]); };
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
  if (Input::kMayBeMosaic && params.counts_chroma) {
    add_column_chroma(column, unbalanced_light(decode, setup.levels, values), GreyRange(params.sensor, setup),
                      shared.chroma);
  }
}

template <class Input>
__device__ __forceinline__ void measure(const MeasureParams& params, DeviceState* state) {
  __shared__ MeasureShared shared;
  prefetch_parameters(params);
  const bool counts_chroma = Input::kMayBeMosaic && params.counts_chroma;
  block_copy<kMeasureThreads>(shared.transfer, state->transfer);
  block_clear<kMeasureThreads>(shared.totals);
  if (counts_chroma) block_clear<kMeasureThreads>(shared.chroma);
  if (thread_index() < kSamplingThreads) {
    measure_column<Input>(params, shared, state);
  } else {
    meet_block();
    wait_for_previous_kernel();
  }
  __syncthreads();
  add_to_global<kMeasureThreads>(shared.totals, state->measured.totals);
  if (counts_chroma) add_to_global<kMeasureThreads>(shared.chroma, state->chroma);
}

template <class Input>
struct Measure {
  static constexpr int kThreads = kMeasureThreads;
  static constexpr int kBlocks = 2;
  MeasureParams params;
  DeviceState* state;

  __device__ __forceinline__ void operator()() const { measure<Input>(params, state); }
};

}  // namespace

void launch_measure(const Queue& queue, const AnalysisPlan& plan, DeviceState* state) {
  const MeasureParams params{plan.input,
                             plan.decode,
                             plan.sample_grid,
                             plan.setup,
                             plan.finds_setup(),
                             plan.needs_cells(),
                             plan.summarises,
                             plan.skips_transparent,
                             plan.counts_chroma_in_measure(),
                             plan.sensor};
  with_known_input<KnownInput<Family::kYuv, Storage::kU16>, KnownInput<Family::kYuv, Storage::kU8>,
                   KnownInput<Family::kRgb, Storage::kU8>, GreyWords, MosaicWords>(
      queue, plan, [&]<class Input>(Input, bool is_known) {
        launch_work(queue, is_known ? "measure/known-input" : "measure", Measure<Input>{params, state},
                    blocks_for(plan.sample_grid));
      });
}

}  // namespace tonemap::cuda
