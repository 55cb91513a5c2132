// The kernels that run on the finished picture: the report and the scope.
#include "core/post/scope.h"
#include "cuda/block_team.cuh"

namespace tonemap::cuda {
namespace {

constexpr int kInspectThreads = 512;

// Block 0 copies the summary to the report. Each other block measures the sharpness of one band, or one probe.
struct Inspect {
  static constexpr int kThreads = kInspectThreads;
  static constexpr int kBlocks = 2;
  InspectParams params;
  const DeviceState* state;
  Report* report;

  __device__ __forceinline__ void operator()() const {
    prefetch_parameters(params);
    wait_for_previous_kernel();
    __shared__ BlockTeam<kInspectThreads>::Partials partials;
    BlockTeam<kInspectThreads> team(partials);
    const SensorLevels levels = params.setup_on_device ? state->setup.levels : params.levels;
    if (const int probe = block_index() - 1 - kSharpnessBands; probe >= 0) {
      read_probe(team, params, levels, state->transfer.data(), probe, report->probes[probe]);
      return;
    }
    if (const int band = block_index() - 1; band >= 0) {
      measure_sharpness(team, params, band, report->sharpness_shares[band]);
      return;
    }
    block_copy<kInspectThreads>(report->scene.figures, state->summary.figures);
    team.each(state->summary.figures.bins, [&](int bin) {
      report->scene.histogram[bin] = state->summary.histogram[bin];
      report->scene.curve[bin] = state->summary.curve[bin];
    });
    team.start(1, [&](int) { report->scene.figures.channel_gains = levels.gains; });
  }
};

__global__ __launch_bounds__(kInspectThreads) void scope(const TONEMAP_GRID_CONSTANT Picture output, float white_code,
                                                         const DeviceState* state) {
  wait_for_previous_kernel();
  __shared__ BlockTeam<kInspectThreads>::Partials partials;
  BlockTeam<kInspectThreads> team(partials);
  draw_scope(team, state->summary, output, white_code);
}

}  // namespace

void launch_inspect(const Queue& queue, const InspectParams& params, const DeviceState* state, Report* report) {
  launch_work(queue, "report", Inspect{params, state, report}, 1 + kSharpnessBands + params.probes.count);
}

void launch_draw_scope(const Queue& queue, const RenderPlan& plan, const DeviceState* state) {
  launch(queue, "scope", scope, 1, kInspectThreads, plan.output, plan.scope_white_code, state);
}

}  // namespace tonemap::cuda
