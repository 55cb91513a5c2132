// The small kernels between a measuring pass and the remap. Their logic is in core/, shared with the CPU engine.
#include "core/tone/adaptation.h"
#include "cuda/kernels/block_team.cuh"

namespace tonemap::cuda {
namespace {

constexpr int kThreads = 512;
using Team = BlockTeam<kThreads>;

struct AdaptParams {
  SceneParams scene;
  EncodeParams encode;
  SampleGrid sample_grid;
  FrameAxis frame_axis;
  bool axis_on_device;
  bool summarises;
};

// The work is one long chain of dependent steps, so all that it touches is brought into shared memory first.
struct AdaptSpace {
  SceneScratch scratch;
  SceneMemory memory;
  Measurements measured;
};

// Block 0 builds the tables, while the others each filter a tile of the guide.
__global__ __launch_bounds__(kThreads) void adapt_to_scene(const TONEMAP_GRID_CONSTANT AdaptParams params,
                                                           DeviceState* state) {
  __shared__ union {
    AdaptSpace adapt;
    GuideScratch guide;
  } shared;
  Team team;
  if (block_index() > 0) {
    await_earlier_work();
    filter_guide_tile(team, params.sample_grid, state->cells, block_index() - 1, state->guide, shared.guide);
    return;
  }
  auto& [scratch, memory, measured] = shared.adapt;
  block_copy<kThreads>(memory, state->memory);
  await_earlier_work();
  block_copy<kThreads>(measured, state->measured);
  const FrameAxis frame = params.axis_on_device ? state->frame_axis : params.frame_axis;
  __syncthreads();
  block_clear<kThreads>(state->measured);
  const bool cut = adapt(team, params.scene, measured.totals, frame, memory, state->tables, scratch);
  block_copy<kThreads>(state->memory, memory);
  if (params.summarises) summarise(team, params.scene, measured, state->tables, params.encode, cut, state->summary);
}

__global__ __launch_bounds__(kThreads) void find_range(const SceneParams params, DeviceState* state) {
  __shared__ SceneScratch scratch;
  await_earlier_work();
  Team team;
  find_count_range(team, params, state->memory, state->counts, state->frame_axis, scratch);
}

__global__ __launch_bounds__(kThreads) void scan(int bins, DeviceState* state) {
  __shared__ SceneScratch scratch;
  await_earlier_work();
  Team team;
  scan_bins(team, bins, state->equalize, state->tables, state->summary, scratch);
}

}  // namespace

void launch_find_count_range(const Queue& queue, const FramePlan& plan, DeviceState* state) {
  launch(queue, "find the range of counts", find_range, 1, kThreads, plan.scene, state);
}

void launch_adapt(const Queue& queue, const FramePlan& plan, DeviceState* state) {
  const AdaptParams params{plan.scene,      plan.pixel.encode,  plan.sample_grid,
                           plan.frame_axis, plan.finds_range(), plan.summarises()};
  launch(queue, "build the curve", adapt_to_scene, 1 + plan.guide_tile_count(), kThreads, params, state);
}

void launch_scan_bins(const Queue& queue, int bins, DeviceState* state) {
  launch(queue, "scan the histogram", scan, 1, kThreads, bins, state);
}

}  // namespace tonemap::cuda
