// The kernels that find a sensor's range and white balance before measuring. Their logic is in core/analysis/.
#include "core/sensor/sensor_range.h"
#include "cuda/block_team.cuh"

namespace tonemap::cuda {
namespace {

constexpr int kSensorThreads = 512;
using Team = BlockTeam<kSensorThreads>;

struct FindRange {
  static constexpr int kThreads = kSensorThreads;
  static constexpr int kBlocks = 0;
  SceneParams scene;
  SensorParams sensor;
  Decompanding decompanding;
  FrameSetup setup;
  SampleGrid count_grid;
  DeviceState* state;

  __device__ __forceinline__ void operator()() const {
    __shared__ SceneScratch scratch;
    prefetch_parameters(*this);
    wait_for_previous_kernel();
    __shared__ Team::Partials partials;
    Team team(partials);
    find_sensor_range(team, scene, sensor, count_grid, decompanding, setup, state->memory, state->counts, state->sensor,
                      state->setup, scratch);
  }
};

struct FindGains {
  static constexpr int kThreads = kSensorThreads;
  static constexpr int kBlocks = 0;
  SceneParams scene;
  SensorParams sensor;
  DecodeParams decode;
  Picture input;
  DeviceState* state;

  __device__ __forceinline__ void operator()() const {
    wait_for_previous_kernel();
    __shared__ Team::Partials partials;
    Team team(partials);
    find_gains(team, scene, sensor, input, decode, state->chroma, state->sensor, state->setup);
  }
};

}  // namespace

void launch_find_range(const Queue& queue, const AnalysisPlan& plan, DeviceState* state) {
  launch_work(queue, "find-range",
              FindRange{plan.scene, plan.sensor, plan.decode.decompanding, plan.setup, plan.count_grid, state}, 1);
}

void launch_find_gains(const Queue& queue, const AnalysisPlan& plan, DeviceState* state) {
  launch_work(queue, "find-gains", FindGains{plan.scene, plan.sensor, plan.decode, plan.input, state}, 1);
}

}  // namespace tonemap::cuda
