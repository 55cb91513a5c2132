// What comes before measuring, for a sensor: its range and its white balance. The logic is in core/analysis/.
#include "core/analysis/sensor_range.h"
#include "cuda/kernels/block_team.cuh"

namespace tonemap::cuda {
namespace {

constexpr int kThreads = 512;
constexpr int kChromaThreads = 64;
using Team = BlockTeam<kThreads>;

struct SensorKernelParams {
  explicit SensorKernelParams(const FramePlan& plan)
      : scene(plan.scene),
        sensor(plan.sensor),
        decode(plan.pixel.decode),
        setup(plan.setup),
        input(plan.input),
        sample_grid(plan.sample_grid) {}

  SceneParams scene;
  SensorParams sensor;
  DecodeParams decode;
  FrameSetup setup;
  Picture input;
  SampleGrid sample_grid;
};

__global__ __launch_bounds__(kThreads) void find_range(const TONEMAP_GRID_CONSTANT SensorKernelParams params,
                                                       DeviceState* state) {
  __shared__ SceneScratch scratch;
  await_earlier_work();
  Team team;
  find_sensor_range(team, params.scene, params.sensor, params.decode.decompanding, params.setup, state->memory,
                    state->counts, state->sensor, state->setup, scratch);
}

// A thread for each cell.
__global__ __launch_bounds__(kChromaThreads) void count_chroma(const TONEMAP_GRID_CONSTANT SensorKernelParams params,
                                                               DeviceState* state) {
  await_earlier_work();
  const SensorLevels levels = state->setup.levels;
  add_cell_chroma(params.input, params.decode, levels, params.sample_grid, (block_index() * kChromaThreads) + thread_index(),
                  static_cast<int>(blockIdx.y), state->chroma,
                  [](std::uint32_t& total, std::uint32_t amount) { atomicAdd(&total, amount); });
}

__global__ __launch_bounds__(kThreads) void balance(const TONEMAP_GRID_CONSTANT SensorKernelParams params,
                                                    DeviceState* state) {
  await_earlier_work();
  Team team;
  find_gains(team, params.scene, params.sensor, params.input, params.decode, state->chroma, state->sensor,
             state->setup);
}

}  // namespace

void launch_find_range(const Queue& queue, const FramePlan& plan, DeviceState* state) {
  launch(queue, "find the range of counts", find_range, 1, kThreads, SensorKernelParams(plan), state);
}

void launch_count_chroma(const Queue& queue, const FramePlan& plan, DeviceState* state) {
  const dim3 blocks(ceil_div(plan.sample_grid.across.cells, kChromaThreads), plan.sample_grid.down.cells);
  launch(queue, "count colours", count_chroma, blocks, kChromaThreads, SensorKernelParams(plan), state);
}

void launch_find_gains(const Queue& queue, const FramePlan& plan, DeviceState* state) {
  launch(queue, "find the white balance", balance, 1, kThreads, SensorKernelParams(plan), state);
}

}  // namespace tonemap::cuda
