// The small kernels between a measuring pass and the remap. Their logic is in core/, shared with the CPU engine.
#include "core/analysis/adaptation.h"
#include "core/analysis/summary.h"
#include "cuda/block_team.cuh"

namespace tonemap::cuda {
namespace {

constexpr int kSceneThreads = 512;
using Team = BlockTeam<kSceneThreads>;

struct AdaptParams {
  SceneParams scene;
  EncodeParams encode;
  SampleGrid sample_grid;
  FrameSetup setup;
  bool setup_on_device;
  bool summarises;
  int guide_tiles;
};

// The adaptation kernel is one long dependency chain, so all its data is first copied to shared memory.
struct AdaptSpace {
  SceneScratch scratch;
  SceneMemory memory;
  Measurements measured;
};

// Compile-time assumptions about the scene. As in cuda/analysis/known_input.cuh, code with fewer branches is fetched
// quicker.
struct AnyScene {
  __device__ __forceinline__ static void assume(SceneParams& /*scene*/, FrameSetup& /*frame*/) {}
};

template <Method kMethod, SceneKind kKind>
struct KnownScene {
  static bool fits(const SceneParams& scene) {
    return scene.method == kMethod && scene.kind == kKind && scene.dehaze == 0 && scene.output_peak_level == 0 &&
           !scene.fixed_range;
  }

  __device__ __forceinline__ static void assume(SceneParams& scene, FrameSetup& frame) {
    scene.method = kMethod;
    scene.kind = kKind;
    scene.dehaze = scene.output_peak_level = 0;
    scene.fixed_range = false;
    if (kKind != SceneKind::kCounts) frame.axis = {};
  }
};

// Block 0 builds the tables, while the next ones each filter a tile of the guide. If there is another, it updates the
// white balance.
template <class Scene>
__device__ __forceinline__ void adapt_to_scene(const AdaptParams& params, DeviceState* state) {
  __shared__ union {
    AdaptSpace adapt;
    GuideScratch guide;
  } shared;
  __shared__ Team::Partials partials;
  Team team(partials);
  if (block_index() > params.guide_tiles) {
    wait_for_previous_kernel();
    update_gains(team, params.scene, state->chroma, state->sensor, state->setup);
    return;
  }
  if (block_index() > 0) {
    wait_for_previous_kernel();
    filter_guide_tile(team, params.sample_grid, state->cells, block_index() - 1, state->guide, shared.guide);
    return;
  }
  auto& [scratch, memory, measured] = shared.adapt;
  prefetch_parameters(params);
  block_copy<kSceneThreads>(memory, state->memory);
  wait_for_previous_kernel();
  block_copy<kSceneThreads>(measured, state->measured);
  FrameSetup frame = params.setup;
  if (params.setup_on_device) frame = state->setup;
  SceneParams scene = params.scene;
  Scene::assume(scene, frame);
  __syncthreads();
  block_clear<kSceneThreads>(state->measured);
  const bool cut = adapt(team, scene, measured.totals, frame, memory, state->tables, scratch);
  block_copy<kSceneThreads>(state->memory, memory);
  if (params.summarises) {
    summarise(team, scene, frame, measured, state->tables, params.encode, cut, state->summary, scratch);
  }
}

__global__ __launch_bounds__(kSceneThreads) void scan(int bins, DeviceState* state) {
  __shared__ SceneScratch scratch;
  wait_for_previous_kernel();
  __shared__ Team::Partials partials;
  Team team(partials);
  scan_bins(team, bins, state->equalize, state->tables, state->summary, scratch);
}

template <class Scene>
struct Adapt {
  static constexpr int kThreads = kSceneThreads;
  static constexpr int kBlocks = 0;
  AdaptParams params;
  DeviceState* state;

  __device__ __forceinline__ void operator()() const { adapt_to_scene<Scene>(params, state); }
};

template <class... Scenes>
void launch_for_scene(const Queue& queue, const AdaptParams& params, int blocks, DeviceState* state) {
  const auto start = [&]<class Scene>(Scene, const char* name) {
    launch_work(queue, name, Adapt<Scene>{params, state}, blocks);
    return true;
  };
  if (queue.uses_quick_paths && ((Scenes::fits(params.scene) && start(Scenes{}, "adapt/known-scene")) || ...)) return;
  start(AnyScene{}, "adapt");
}

}  // namespace

void launch_adapt(const Queue& queue, const AnalysisPlan& plan, DeviceState* state) {
  const AdaptParams params{plan.scene,         plan.encode,     plan.sample_grid,       plan.setup,
                           plan.finds_setup(), plan.summarises, plan.guide_tile_count()};
  const int blocks = 1 + params.guide_tiles + (plan.balances_beside_scene ? 1 : 0);
  launch_for_scene<KnownScene<Method::kNatural, SceneKind::kHdr>, KnownScene<Method::kAdaptive, SceneKind::kHdr>,
                   KnownScene<Method::kAdaptive, SceneKind::kSdr>, KnownScene<Method::kAdaptive, SceneKind::kCounts>>(
      queue, params, blocks, state);
}

void launch_scan_bins(const Queue& queue, int bins, DeviceState* state) {
  launch(queue, "scan-bins", scan, 1, kSceneThreads, bins, state);
}

}  // namespace tonemap::cuda
