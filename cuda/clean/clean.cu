// The kernels of the stage that cleans the input. Their logic is in core/clean/, shared with the CPU engine.
#include <cub/block/block_merge_sort.cuh>

#include "core/clean/noise.h"
#include "core/clean/repair.h"
#include "core/clean/stripes.h"
#include "cuda/block_team.cuh"

namespace tonemap::cuda {
namespace {

constexpr int kTileThreads = 256;
#if __CUDA_ARCH__ == 750
constexpr int kTilesPerMultiprocessor = 4;  // Turing's hold only 1024 threads
#else
constexpr int kTilesPerMultiprocessor = 5;
#endif
// A thread measures a whole line or block, and waits for memory most of the time. Small blocks spread those waits.
constexpr int kSurveyThreads = kWarpSize;
constexpr int kFittingThreads = 512;
constexpr int kVignettingRows = 8;  // for each thread

class SortingTeam : public BlockTeam<kFittingThreads> {
 public:
  using BlockTeam::BlockTeam;

  template <class Key>
  __device__ static void sort(int count, SortKeys& keys, Key key) {
    constexpr int kItems = kNodes / kFittingThreads;
    using Sort = cub::BlockMergeSort<std::uint32_t, kFittingThreads, kItems>;
    std::uint32_t own[kItems];  // NOLINT(*-avoid-c-arrays): CUB takes no other
#pragma unroll
    for (int item = 0; item < kItems; ++item) {
      const int index = (thread_index() * kItems) + item;
      own[item] = index < count ? key(index) : UINT32_MAX;
    }
    Sort(storage<Sort>()).Sort(own, std::less<>{});
#pragma unroll
    for (int item = 0; item < kItems; ++item) keys[(thread_index() * kItems) + item] = own[item];
    __syncthreads();
  }

 private:
  template <class Sort>
  __device__ static Sort::TempStorage& storage() {
    __shared__ typename Sort::TempStorage shared;
    return shared;
  }
};

__device__ __forceinline__ int item_index() { return (block_index() * static_cast<int>(blockDim.x)) + thread_index(); }

__global__ __launch_bounds__(kSurveyThreads) void measure_lines(const TONEMAP_GRID_CONSTANT CleanPlan plan) {
  wait_for_previous_kernel();
  measure_line(plan, plan.planes[blockIdx.y], static_cast<int>(blockIdx.z), item_index());
}

// The last block of each direction finds how the offsets are to be used.
__global__ __launch_bounds__(kFittingThreads) void fit_offsets(const TONEMAP_GRID_CONSTANT CleanPlan plan) {
  __shared__ StripeScratch scratch;
  wait_for_previous_kernel();
  const CleanPlane& plane = plan.planes[blockIdx.y];
  const auto direction = static_cast<int>(blockIdx.z);
  __shared__ SortingTeam::Partials partials;
  SortingTeam team(partials);
  if (blockIdx.x + 1 == gridDim.x) {
    find_stripe_use(team, plan, plane, direction, scratch);
  } else if (block_index() * kNodes < line_count(plane, direction)) {
    find_offsets(team, plan, plane, direction, block_index() * kNodes, scratch.keys);
  }
}

__global__ __launch_bounds__(kPanProbes) void try_pans(const TONEMAP_GRID_CONSTANT CleanPlan plan) {
  wait_for_previous_kernel();
  __shared__ BlockTeam<kPanProbes>::Partials partials;
  BlockTeam<kPanProbes> team(partials);
  try_pan(team, plan, plan.planes[blockIdx.y], block_index());
}

__global__ __launch_bounds__(kSurveyThreads) void survey_noise(const TONEMAP_GRID_CONSTANT CleanPlan plan) {
  const CleanPlane& plane = plan.planes[blockIdx.y];
  const Component& noisy = plan.noisy(plane);
  const NoiseGrid grid(noisy, plan.site_step);
  const Point corner = grid.corner(min(item_index(), grid.count() - 1));
  // The rows of a block are read one after another, so they are first brought into the cache together.
  for (int row = 0; row < kNoiseBlockSide && noisy.storage != Storage::kV210; ++row) {
    const int y = min(corner.y + (row * plan.site_step), noisy.height - 1);
    for (const int reach : {0, (kNoiseBlockSide - 1) * plan.site_step}) {
      const int x = min(corner.x + reach, noisy.width - 1);
      prefetch_to_l2(noisy.address(x, y));
      prefetch_to_l2(&plane.old_history.at(x, y));
    }
  }
  wait_for_previous_kernel();
  const std::uint64_t key = reduce_lanes(least_pan_key(*plane.survey, thread_index(), kWarpSize),
                                         [](std::uint64_t a, std::uint64_t b) { return minimum(a, b); });
  if (item_index() < grid.count()) survey_block(plan, plane, chosen_pan(plan, *plane.survey, key), item_index());
}

__global__ __launch_bounds__(kFittingThreads) void fit_noise(const TONEMAP_GRID_CONSTANT CleanPlan plan) {
  __shared__ NoiseScratch scratch;
  wait_for_previous_kernel();
  __shared__ SortingTeam::Partials partials;
  SortingTeam team(partials);
  fit_noise_model(team, plan, plan.planes[block_index()], scratch);
}

using TileTeam = BlockTeam<kTileThreads>;

template <int kSiteStep>
struct RepairScratchOf : RepairScratch {};

template <int kSiteStep>
__device__ __forceinline__ void run_tile(TileTeam& team, const CleanPlan& plan, RepairScratchOf<kSiteStep>& scratch) {
  repair_tile<kSiteStep>(team, plan, block_index(), scratch);
}
__device__ __forceinline__ void run_tile(TileTeam& team, const CleanPlan& plan, TemporalScratch& scratch) {
  follow_tile(team, plan, block_index(), scratch);
}
template <int kSiteStep>
__device__ __forceinline__ void run_tile(TileTeam& team, const CleanPlan& plan, SpatialScratch<kSiteStep>& scratch) {
  smooth_tile(team, plan, block_index(), scratch);
}

// The type of the scratch picks the pass.
template <class Scratch>
__global__ __launch_bounds__(kTileThreads,
                             kTilesPerMultiprocessor) void clean_tile(const TONEMAP_GRID_CONSTANT CleanPlan plan) {
  __shared__ Scratch scratch;
  wait_for_previous_kernel();
  __shared__ TileTeam::Partials partials;
  TileTeam team(partials);
  run_tile(team, plan, scratch);
}

// `kSetupOnDevice` is a template parameter because nvcc 12.0 and 13.0 miscompile a run-time choice between memory and a
// whole kernel parameter: the member at offset 0 always comes from the parameter. Choosing a member of a parameter is
// safe.
template <bool kSetupOnDevice>
__global__ __launch_bounds__(kTileThreads) void vignetting(const TONEMAP_GRID_CONSTANT VignettingPlan plan,
                                                           const TONEMAP_GRID_CONSTANT FrameSetup planned,
                                                           const DeviceState* state) {
  wait_for_previous_kernel();
  const FrameSetup setup = kSetupOnDevice ? state->setup : planned;
  const int first_row = static_cast<int>(blockIdx.y) * kVignettingRows;
  for (int y = first_row; y < min(first_row + kVignettingRows, plan.blocks().height); ++y) {
    if (item_index() < plan.blocks().width) correct_block(plan, setup, {item_index(), y});
  }
}

}  // namespace

void launch_find_stripes(const Queue& queue, const CleanPlan& plan) {
  const int lines = std::max(plan.planes[0].input.width, plan.planes[0].input.height);
  launch(queue, "measure-lines", measure_lines, dim3(ceil_div(lines, kSurveyThreads), plan.plane_count, 2),
         kSurveyThreads, plan);
  launch(queue, "find-stripes", fit_offsets, dim3(ceil_div(lines, kNodes) + 1, plan.plane_count, 2), kFittingThreads,
         plan);
}

void launch_repair(const Queue& queue, const CleanPlan& plan) {
  launch(queue, "repair", plan.site_step == 1 ? clean_tile<RepairScratchOf<1>> : clean_tile<RepairScratchOf<2>>,
         plan.tile_count, kTileThreads, plan);
}

void launch_measure_noise(const Queue& queue, const CleanPlan& plan) {
  if (plan.has_history) launch(queue, "try-pans", try_pans, dim3(kPans, plan.plane_count), kPanProbes, plan);
  launch(queue, "survey-noise", survey_noise, dim3(kNodes / kSurveyThreads, plan.plane_count), kSurveyThreads, plan);
  launch(queue, "measure-noise", fit_noise, plan.plane_count, kFittingThreads, plan);
}

void launch_denoise(const Queue& queue, const CleanPlan& plan) {
  launch(queue, "denoise-in-time", clean_tile<TemporalScratch>, plan.tile_count, kTileThreads, plan);
  launch(queue, "denoise-in-space", plan.site_step == 1 ? clean_tile<SpatialScratch<1>> : clean_tile<SpatialScratch<2>>,
         plan.tile_count, kTileThreads, plan);
}

void launch_correct_vignetting(const Queue& queue, const VignettingPlan& plan, const AnalysisPlan& analysis,
                               const DeviceState* state) {
  launch(queue, "vignetting", analysis.finds_setup() ? vignetting<true> : vignetting<false>,
         dim3(ceil_div(plan.blocks().width, kTileThreads), ceil_div(plan.blocks().height, kVignettingRows)),
         kTileThreads, plan, analysis.setup, state);
}

}  // namespace tonemap::cuda
