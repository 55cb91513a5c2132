// The histograms of a sensor's samples: of counts, and of colours.
#include "cuda/kernels/sample_column.cuh"
#include "cuda/runtime/launch.cuh"

namespace tonemap::cuda {
namespace {

// A thermal scene has few distinct counts, so lanes that agree add once.
__device__ __forceinline__ void add_one(std::uint32_t& total, [[maybe_unused]] std::uint32_t count) {
#if __CUDA_ARCH__ >= 700
  const unsigned peers = __match_any_sync(__activemask(), count);
  if (__ffs(static_cast<int>(peers)) - 1 == thread_index() % kWarpSize) atomicAdd(&total, __popc(peers));
#else
  atomicAdd(&total, 1U);
#endif
}

template <class Input>
__global__ __launch_bounds__(kSamplingThreads) void count_samples(const TONEMAP_GRID_CONSTANT Picture input,
                                                                  const SampleGrid sample_grid, DeviceState* state) {
  __shared__ Table<std::uint32_t, kNodes> chunks;
  block_clear<kSamplingThreads>(chunks);
  const Column column(sample_grid);
  __syncthreads();
  await_earlier_work();
  const Picture& picture = Input::picture(input);
  const auto [first, second, third] = column.read(picture);
  const Samples values = picture.family == Family::kBayer ? minimum(first, minimum(second, third)) : first;
#pragma unroll
  for (int row = 0; row < kCellSamples; ++row) {
    const bool counted = column.exists(row) && column.metered;
    const std::uint32_t count = count_of(values[row]);
    if (counted) add_one(state->counts.at(count), count);
    if (counted) atomicAdd(&chunks[count / kCountsPerChunk], 1U);
  }
  __syncthreads();
  for (int chunk = thread_index(); chunk < kNodes; chunk += kSamplingThreads) {
    if (chunks[chunk] != 0) atomicAdd(&state->counts.chunks[chunk], chunks[chunk]);
  }
}

template <class Input>
__global__ __launch_bounds__(kSamplingThreads) void count_chroma(const TONEMAP_GRID_CONSTANT Picture input,
                                                                 const TONEMAP_GRID_CONSTANT DecodeParams decode,
                                                                 const SampleGrid sample_grid, DeviceState* state) {
  const Column column(sample_grid);
  await_earlier_work();
  const auto [red, green, blue] =
      unbalanced_light(Input::decode(decode), state->setup.levels, column.read(Input::picture(input)));
  CellColor own;
#pragma unroll
  for (int row = 0; row < kCellSamples; ++row) {
    if (column.exists(row)) own.add(red[row], green[row], blue[row]);
  }
  const CellColor cell{
      {sum_over_cell(own.total.first), sum_over_cell(own.total.second), sum_over_cell(own.total.third)},
      sum_over_cell(own.samples),
      reduce_lanes<kCellSamples>(own.highest, Most{})};
  if (!column.metered || thread_index() % kCellSamples != 0) return;
  add_cell_chroma(cell, state->chroma, [](std::uint32_t& total, std::uint32_t amount) { atomicAdd(&total, amount); });
}

}  // namespace

void launch_count_samples(const Queue& queue, const FramePlan& plan, DeviceState* state) {
  const auto kernel =
      kernel_for_input<GreyWords, MosaicWords>(plan, []<class Input>(Input) { return count_samples<Input>; });
  launch(queue, "count samples", kernel, blocks_for(plan.sample_grid), kSamplingThreads, plan.input, plan.sample_grid,
         state);
}

void launch_count_chroma(const Queue& queue, const FramePlan& plan, DeviceState* state) {
  const auto kernel = kernel_for_input<MosaicWords>(plan, []<class Input>(Input) { return count_chroma<Input>; });
  launch(queue, "count colours", kernel, blocks_for(plan.sample_grid), kSamplingThreads, plan.input, plan.pixel.decode,
         plan.sample_grid, state);
}

}  // namespace tonemap::cuda
