// The kernels that find a sensor's range and white balance before measuring. Their logic is in core/analysis/.
#include "core/sensor/sensor_range.h"
#include "cuda/block_team.cuh"

namespace tonemap::cuda {
namespace {

constexpr int kSensorThreads = 512;
using Team = BlockTeam<kSensorThreads>;

struct SensorKernelParams {
  explicit SensorKernelParams(const AnalysisPlan& plan)
      : scene(plan.scene),
        sensor(plan.sensor),
        decode(plan.decode),
        setup(plan.setup),
        input(plan.input),
        count_grid(plan.count_grid) {}

  SceneParams scene;
  SensorParams sensor;
  DecodeParams decode;
  FrameSetup setup;
  Picture input;
  SampleGrid count_grid;
};

__global__ __launch_bounds__(kSensorThreads) void find_range(const TONEMAP_GRID_CONSTANT SensorKernelParams params,
                                                             DeviceState* state) {
  __shared__ SceneScratch scratch;
  prefetch_parameters(params);
  wait_for_previous_kernel();
  Team team;
  find_sensor_range(team, params.scene, params.sensor, params.count_grid, params.decode.decompanding, params.setup,
                    state->memory, state->counts, state->sensor, state->setup, scratch);
}

__global__ __launch_bounds__(kSensorThreads) void balance(const TONEMAP_GRID_CONSTANT SensorKernelParams params,
                                                          DeviceState* state) {
  wait_for_previous_kernel();
  Team team;
  find_gains(team, params.scene, params.sensor, params.input, params.decode, state->chroma, state->sensor,
             state->setup);
}

}  // namespace

void launch_find_range(const Queue& queue, const AnalysisPlan& plan, DeviceState* state) {
  launch(queue, "find-range", find_range, 1, kSensorThreads, SensorKernelParams(plan), state);
}

void launch_find_gains(const Queue& queue, const AnalysisPlan& plan, DeviceState* state) {
  launch(queue, "find-gains", balance, 1, kSensorThreads, SensorKernelParams(plan), state);
}

}  // namespace tonemap::cuda
