// The histograms of a sensor's samples: of counts, and of colours.
#include "cuda/analysis/chroma_column.cuh"
#include "cuda/runtime/launch.cuh"

namespace tonemap::cuda {
namespace {

// A scene occupies only a few thousand counts, and global atomics on so few cache lines serialise. Each block therefore
// counts in a direct-mapped cache of chunks in shared memory, where the fullest chunk wins each slot.
struct CountCache {
  static constexpr int kSlots = 64;

  __device__ __forceinline__ void choose_owner(int slot) {
    std::uint32_t fullest = 0;
#pragma unroll
    for (int first = 0; first < kNodes; first += kSlots) {
      fullest = max(fullest, (chunks[first + slot] * kNodes) + first + slot);
    }
    owners[slot] = fullest % kNodes;
  }

  // Adds the cached counts to the histogram. Neighbouring lanes write neighbouring counts, so the atomics coalesce.
  __device__ __forceinline__ void flush(CountHistogram& histogram) const {
    for_own_words<kSamplingThreads, decltype(counts), TotalPair>([&](int pair) {
      constexpr int kPairs = kCountsPerChunk / 2;
      add_pair_to_global(counts[pair / kPairs], histogram.counts[owners[pair / kPairs]], pair % kPairs);
    });
  }

  Table<std::uint32_t, kNodes> chunks;
  std::array<Table<std::uint32_t, kCountsPerChunk>, kSlots> counts;
  std::array<std::uint32_t, kSlots> owners;
};

// The value that lane `from` of this thread's cell holds.
template <class T>
__device__ __forceinline__ T from_cell_lane(T own, int from) {
  return __shfl_sync(kWholeWarp, own, from, kCellSamples);
}

// Stores the darkest of the group of cells that this warp covers.
__device__ __forceinline__ void keep_darkest_cell(const Column& column, const std::array<Sites, kCellSamples>& rows,
                                                  DarkCells& dark_cells) {
  static_assert(kCellsPerGroup * kCellSamples == kWarpSize);
  bool exists = column.metered;
#pragma unroll
  for (int row = 0; row < kCellSamples; ++row) exists = exists && column.exists(row);
  const auto [own, dead_rows] = SiteColumn::of(rows, exists);
  std::array<SiteColumn, kCellSamples> columns;
#pragma unroll
  for (int lane = 0; lane < kCellSamples; ++lane) {
    columns[lane] = {{from_cell_lane(own.picker, lane), from_cell_lane(own.red, lane), from_cell_lane(own.green, lane),
                      from_cell_lane(own.blue, lane)},
                     from_cell_lane(dead_rows, lane)};
  }
  const Sites cell = dark_cell_of(columns);
  // Of equally dark cells the leftmost is kept, as on the CPU.
  const unsigned darkest_lanes = __ballot_sync(kWholeWarp, cell.picker == reduce_lanes(cell.picker, Least{}));
  if (thread_index() % kWarpSize == __ffs(static_cast<int>(darkest_lanes)) - 1) {
    dark_cells[(column.cell.y * kGroupsPerRow) + (column.cell.x / kCellsPerGroup)] = cell;
  }
}

template <class Input>
struct CountSamplesWork {
  static constexpr int kThreads = kSamplingThreads;
  static constexpr int kBlocks = 0;
  Picture input;
  SampleGrid sample_grid;
  SensorParams sensor;
  bool restart;
  DeviceState* state;

  __device__ __forceinline__ void operator()() const {
    __shared__ CountCache cache;
    const Column column(sample_grid);
    const Picture& picture = Input::picture(input);
    column.prefetch(picture);
    block_clear<kSamplingThreads>(cache);
    __syncthreads();
    wait_for_previous_kernel();
    const bool needs_dark_cells = may_be_light(sensor, restart, state->sensor);
    std::array<Sites, kCellSamples> rows;
    with_sample_reader(picture.components[0].storage, [&](auto read) {
#pragma unroll
      for (int row = 0; row < kCellSamples; ++row) {
        rows[row] = read_sites(picture, max(column.pixels[row].x, 0), max(column.pixels[row].y, 0), read);
      }
    });
    CountHistogram& histogram = state->counts.histogram;
    const auto each_count = [&](auto use) {
#pragma unroll
      for (int row = 0; row < kCellSamples; ++row) {
        const std::uint32_t count = count_of(counted_value(picture, rows[row], column.pixels[row].x));
        if (column.exists(row) && column.metered) use(count, count / kCountsPerChunk);
      }
    };
    each_count([&](std::uint32_t /*count*/, std::uint32_t chunk) { atomicAdd(&cache.chunks[chunk], 1U); });
    __syncthreads();
    if (thread_index() < CountCache::kSlots) cache.choose_owner(thread_index());
    add_to_global<kSamplingThreads>(cache.chunks, histogram.chunks);
    __syncthreads();
    each_count([&](std::uint32_t count, std::uint32_t chunk) {
      const std::uint32_t slot = chunk % CountCache::kSlots;
      if (cache.owners[slot] == chunk) {
        atomicAdd(&cache.counts[slot][count % kCountsPerChunk], 1U);
      } else {
        atomicAdd(&histogram.at(count), 1U);
      }
    });
    __syncthreads();
    cache.flush(histogram);
    if (needs_dark_cells) keep_darkest_cell(column, rows, state->counts.dark_cells);
  }
};

template <class Input>
struct CountChromaWork {
  static constexpr int kThreads = kSamplingThreads;
  static constexpr int kBlocks = 0;
  Picture input;
  DecodeParams decode;
  SampleGrid sample_grid;
  SensorParams sensor;
  DeviceState* state;

  __device__ __forceinline__ void operator()() const {
    __shared__ ChromaHistogram own_histogram;
    block_clear<kSamplingThreads>(own_histogram);
    const Column column(sample_grid);
    __syncthreads();
    wait_for_previous_kernel();
    const Pixels<kCellSamples> values = column.read(Input::picture(input));
    add_column_chroma(column, unbalanced_light(Input::decode(decode), state->setup.levels, values),
                      GreyRange(sensor, state->setup), own_histogram);
    __syncthreads();
    add_to_global<kSamplingThreads>(own_histogram, state->chroma);
  }
};

}  // namespace

void launch_count_samples(const Queue& queue, const AnalysisPlan& plan, DeviceState* state) {
  with_known_input<GreyWords, MosaicWords>(queue, plan, [&]<class Input>(Input, bool is_known) {
    launch_work(queue, is_known ? "count-samples/known-input" : "count-samples",
                CountSamplesWork<Input>{plan.counted, plan.count_grid, plan.sensor, plan.scene.restart, state},
                blocks_for(plan.count_grid));
  });
}

void launch_count_chroma(const Queue& queue, const AnalysisPlan& plan, DeviceState* state) {
  with_known_input<MosaicWords>(queue, plan, [&]<class Input>(Input, bool is_known) {
    launch_work(queue, is_known ? "count-chroma/known-input" : "count-chroma",
                CountChromaWork<Input>{plan.balanced, plan.decode, plan.sample_grid, plan.sensor, state},
                blocks_for(plan.sample_grid));
  });
}

}  // namespace tonemap::cuda
