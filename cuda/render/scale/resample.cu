// Resamples codes: on the tensor cores where half floats are exact enough, and otherwise in floats.
#include <array>
#include <optional>

#include "cuda/io/quantise.cuh"
#include "cuda/render/scale/code_layout.h"
#include "cuda/render/scale/fragments.cuh"
#include "cuda/runtime/launch.cuh"

namespace tonemap::cuda {
namespace {

// A byte is read as a subnormal half, which is 2^-24 of its code. The two sets of weights undo that between them.
constexpr float kAcrossGain = 0x1p14F;
constexpr float kDownGain = 0x1p10F;
constexpr int kWeightThreads = 128;

// One lane's part of a matrix of weights. Along the rows, the order of inputs is that in which a lane loads its bytes,
// and the order of outputs leaves each lane with four neighbouring columns.
__device__ __forceinline__ LeftMatrix weight_matrix(const CodeDirection& direction, bool is_across, int index) {
  const CodeAxis& axis = direction.axis;
  const int tile = index / (2 * direction.squares);
  const int start = direction.start_of(tile) + (index / 2 % direction.squares * kCodeSquareSide) - direction.offset;
  const int group = thread_index() % kWarpSize / 4;
  const int member = thread_index() % 4;
  LeftMatrix matrix{};
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    const int output =
        (tile * kMatrixSide) + (is_across ? (group / 2 * 4) + (half * 2) + (group % 2) : group + (half * 8));
    if (output >= axis.outputs) continue;
    const Span taps = axis.taps(output);
    const float gain = (is_across ? kAcrossGain : kDownGain) / axis.total_weight(output);
    const auto weight = [&](int pair, int second) {
      const int place = start + second +
                        (is_across ? (8 * member) + (index % 2 * 4) + (2 * pair)
                                   : (index % 2 * kMatrixSide) + (2 * member) + (8 * pair));
      const int byte = place % direction.step;
      if (place < 0 || byte >= direction.sample_bytes || !taps.holds(place / direction.step)) return 0.0F;
      return axis.weight(place / direction.step, output) * gain * (byte + 1 < direction.sample_bytes ? 0x1p-8F : 1);
    };
    matrix.words[half] = Halves(weight(0, 0), weight(0, 1)).bits();
    matrix.words[half + 2] = Halves(weight(1, 0), weight(1, 1)).bits();
  }
  return matrix;
}

// A warp makes one matrix.
__global__ __launch_bounds__(kWeightThreads) void code_weights(const TONEMAP_GRID_CONSTANT CodeLayout layout,
                                                               LeftMatrix* matrices) {
  wait_for_previous_kernel();
  const CodeDirection& direction = layout[blockIdx.y];
  const int index = ((block_index() * kWeightThreads) + thread_index()) / kWarpSize;
  if (index >= direction.matrices()) return;
  matrices[((direction.first_matrix + index) * kWarpSize) + (thread_index() % kWarpSize)] =
      weight_matrix(direction, blockIdx.y % 2 == 0, index);
}

// A warp multiplies the bytes of a tile by both matrices of weights, in its registers.
struct TensorResample {
  static constexpr Size kTiles{4, 2};  // of a block
  static constexpr int kThreads = kTiles.width * kTiles.height * kWarpSize;
  static constexpr int kBlocks = 4;

  struct Plane {
    const std::uint8_t* rows;  // from a multiple of kCodeLoadBytes; null for opaque alpha
    int stride_bytes;
    int last_load;  // in a row
    unsigned mask;
    float value_per_sum;
    float value_of_zero;
    Component target;
  };

  std::array<Plane, 4> planes;
  CodeLayout layout;
  const LeftMatrix* matrices;
  unsigned blocks_down;  // half of the blocks draw the first and the fourth component, and the others the two between

  __device__ __forceinline__ void operator()() const {
    const int warp = thread_index() / kWarpSize;
    const Point tile{(block_index() * kTiles.width) + (warp % kTiles.width),
                     (static_cast<int>(blockIdx.y % blocks_down) * kTiles.height) + (warp / kTiles.width)};
    const bool is_outer = blockIdx.y < blocks_down;
    wait_for_previous_kernel();
#pragma unroll 1
    for (unsigned index = is_outer ? 0 : 1; index < (is_outer ? 4U : 3U); index += is_outer ? 3 : 1) {
      const Plane& plane = planes[index];
      if (tile.x * kMatrixSide >= plane.target.width || tile.y * kMatrixSide >= plane.target.height) continue;
      std::array<FloatSums, 2> sums{};
      const unsigned across = 2 * index;
      if (plane.rows != nullptr) filter(plane, layout[across], layout[across + 1], tile, sums);
      write(plane, tile, sums);
    }
  }

  __device__ __forceinline__ void filter(const Plane& plane, const CodeDirection& across, const CodeDirection& down,
                                         Point tile, std::array<FloatSums, 2>& sums) const {
    const int lane = thread_index() % kWarpSize;
    const Point start{across.start_of(tile.x) + (lane % 4 * kCodeLoadBytes), down.start_of(tile.y) + (lane / 4)};
    const LeftMatrix* across_weights =
        matrices + (((across.first_matrix + (2 * across.squares * tile.x)) * kWarpSize) + lane);
    const LeftMatrix* down_weights =
        matrices + (((down.first_matrix + (2 * down.squares * tile.y)) * kWarpSize) + lane);
#pragma unroll 1
    for (int y = start.y; y < start.y + (down.squares * kCodeSquareSide); y += kCodeSquareSide) {
      std::array<FloatSums, 4> eighths{};  // each has eight rows, filtered along
      const LeftMatrix* weights = across_weights;
#pragma unroll 2
      for (int square = 0; square < across.squares; ++square, weights += std::ptrdiff_t{2} * kWarpSize) {
        const int x = min(start.x + (square * kCodeSquareSide), plane.last_load);
        const std::array pair{weights[0], weights[kWarpSize]};
#pragma unroll
        for (int part = 0; part < 4; ++part) {
          const int row = min(y + (8 * part), down.axis.inputs.end - 1);
          const uint2 bytes =
              *reinterpret_cast<const uint2*>(plane.rows + static_cast<unsigned>((row * plane.stride_bytes) + x));
          add_product(eighths[part], pair[0], halves_of(bytes.x & plane.mask));
          add_product(eighths[part], pair[1], halves_of(bytes.y & plane.mask));
        }
      }
#pragma unroll
      for (std::size_t part = 0; part < 4; part += 2, down_weights += kWarpSize) {
        const LeftMatrix own = *down_weights;
        const FloatSums& upper = eighths[part];
        const FloatSums& lower = eighths[part + 1];
        add_product(sums[0], own, {Halves(upper[0], upper[1]).bits(), Halves(lower[0], lower[1]).bits()});
        add_product(sums[1], own, {Halves(upper[2], upper[3]).bits(), Halves(lower[2], lower[3]).bits()});
      }
    }
  }

  __device__ __forceinline__ static RightMatrix halves_of(unsigned bytes) {
    return {__byte_perm(bytes, 0, 0x4140), __byte_perm(bytes, 0, 0x4342)};
  }

  __device__ __forceinline__ static void write(const Plane& plane, Point tile, const std::array<FloatSums, 2>& sums) {
    const int lane = thread_index() % kWarpSize;
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      const int y = (tile.y * kMatrixSide) + (lane / 4) + (8 * half);
      const auto values = Floats<4>::of([&](int column) {
        return fmaf(sums[column / 2][(2 * half) + (column % 2)], plane.value_per_sum, plane.value_of_zero);
      });
      if (y < plane.target.height) write_run(plane.target, (tile.x * kMatrixSide) + (lane % 4 * 4), y, values);
    }
  }
};

TensorResample::Plane tensor_plane(const PlaneResampling& plane, const CodeDirection& across) {
  const Component& source = plane.source;
  if (source.plane == nullptr) return {nullptr, 0, 0, 0, 0, 1, plane.target};
  const bool is_bytes = source.storage == Storage::kU8;
  return {source.plane + source.offset - across.offset,
          static_cast<int>(source.stride_bytes),
          (across.offset + ((across.axis.inputs.end - 1) * across.step)) & -kCodeLoadBytes,
          is_bytes ? ~0U : (source.max_code << source.shift_bits) * 0x10001U,
          source.value_per_code * (is_bytes ? 1 : 0x1p8F / static_cast<float>(1 << source.shift_bits)),
          source.value_of(0),
          plane.target};
}

// A block draws a square of each component in turn. It filters a chunk of input rows along, and then adds it to its
// outputs.
struct AnyResample {
  static constexpr int kSide = kWarpSize;
  static constexpr int kRows = 4;  // for each thread
  static constexpr int kThreads = kSide * kSide / kRows;
  static constexpr int kBlocks = 0;
  using Chunk = std::array<std::array<float, kSide>, kSide>;

  CodeResampling plan;

  __device__ __forceinline__ void operator()() const {
    __shared__ Chunk chunk;
    const Point corner{block_index() * kSide, static_cast<int>(blockIdx.y) * kSide};
    const Point own{corner.x + (thread_index() % kSide), corner.y + (thread_index() / kSide * kRows)};
    wait_for_previous_kernel();
    Floats<kRows> alpha(1);
#pragma unroll 1
    for (int index = 3; index >= 0; --index) {
      const PlaneResampling& plane = plan.planes[index];
      if (corner.x >= plane.target.width || corner.y >= plane.target.height) continue;
      const bool is_weighted = plan.has_alpha && index < 3;
      const Floats<kRows> values =
          plane.source.plane == nullptr ? alpha : filter(plane, is_weighted, corner.y, own, chunk);
      if (index == 3) alpha = values;
#pragma unroll
      for (int row = 0; row < kRows; ++row) {
        if (own.x >= plane.target.width || own.y + row >= plane.target.height) break;
        write_value(plane.target, own.x, own.y + row,
                    is_weighted ? without_alpha_weight(values[row], alpha[row]) : values[row]);
      }
    }
  }

  __device__ __forceinline__ Floats<kRows> filter_along(const PlaneResampling& plane, bool is_weighted, int x, int y,
                                                        int last_y) const {
    const Span taps = plane.across.taps(x);
    const float first = plane.across.kernel_distance(taps.begin, x);
    const float step = plane.across.distance_per_input();
    Floats<kRows> sums(0);
    float total = 0;
    with_sample_reader(plane.source.storage, [&](auto read) {
      for (int tap = 0; tap < taps.length(); ++tap) {
        const float weight = plane.across.weight_at(fmaf(static_cast<float>(tap), step, first));
        total += weight;
#pragma unroll
        for (int row = 0; row < kRows; ++row) {
          const Point at{taps.begin + tap, min(y + row, last_y)};
          const float seen = is_weighted ? read_value(plan.planes[3].source, at.x, at.y) + kLeastAlphaWeight : 1;
          sums[row] = fmaf(read(plane.source, at.x, at.y), weight * seen, sums[row]);
        }
      }
    });
    return sums * Floats<kRows>(1 / total);
  }

  __device__ __forceinline__ Floats<kRows> filter(const PlaneResampling& plane, bool is_weighted, int top, Point own,
                                                  Chunk& chunk) const {
    const CodeAxis& down = plane.down;
    const Span inputs{down.taps(top).begin, down.taps(min(top + kSide, down.outputs) - 1).end};
    // Each of a warp's first lanes works out the taps of one of its rows.
    const int lane_row = min(own.y + (thread_index() % kRows), down.outputs - 1);
    const Span lane_taps = down.taps(lane_row);
    const float lane_first = down.kernel_distance(lane_taps.begin, lane_row);
    const float step = down.distance_per_input();
    const int column = thread_index() % kSide;
    Floats<kRows> sums(0);
    Floats<kRows> totals(0);
    for (int chunk_y = inputs.begin; chunk_y < inputs.end; chunk_y += kSide) {
      const int y = chunk_y + own.y - top;
      const Floats<kRows> along =
          y < inputs.end ? filter_along(plane, is_weighted, min(own.x, plane.across.outputs - 1), y, inputs.end - 1)
                         : Floats<kRows>(0);
      __syncthreads();
#pragma unroll
      for (int row = 0; row < kRows; ++row) chunk[own.y - top + row][column] = along[row];
      __syncthreads();
#pragma unroll
      for (int row = 0; row < kRows; ++row) {
        const Span taps{__shfl_sync(kWholeWarp, lane_taps.begin, row), __shfl_sync(kWholeWarp, lane_taps.end, row)};
        const float first = __shfl_sync(kWholeWarp, lane_first, row);
        for (int input = max(taps.begin, chunk_y); input < min(taps.end, chunk_y + kSide); ++input) {
          const float weight = down.weight_at(fmaf(static_cast<float>(input - taps.begin), step, first));
          totals[row] += weight;
          sums[row] = fmaf(chunk[input - chunk_y][column], weight, sums[row]);
        }
      }
    }
    return sums * reciprocal(totals);
  }
};

}  // namespace

void launch_resample(const Queue& queue, const CodeResampling& plan, CodeWeights& weights) {
  const Size size = plan.most_outputs();
  const bool may_be_quick = queue.uses_quick_paths && queue.has_quick_halves;
  const std::optional<CodeLayout> layout = may_be_quick ? plan_code_layout(plan, weights.most_matrices) : std::nullopt;
  if (!layout) {
    launch_work(queue, "resample", AnyResample{plan},
                dim3(ceil_div(size.width, AnyResample::kSide), ceil_div(size.height, AnyResample::kSide)));
    return;
  }
  auto* matrices = reinterpret_cast<LeftMatrix*>(weights.matrices.get());
  if (weights.made_for != *layout) {
    const int most = std::ranges::max(*layout, {}, &CodeDirection::matrices).matrices();
    launch(queue, "code-weights", code_weights, dim3(ceil_div(most * kWarpSize, kWeightThreads), layout->size()),
           kWeightThreads, *layout, matrices);
    weights.made_for = *layout;
  }
  TensorResample work{
      {}, *layout, matrices, static_cast<unsigned>(ceil_div(size.height, TensorResample::kTiles.height * kMatrixSide))};
  for (std::size_t index = 0; index < work.planes.size(); ++index) {
    work.planes.at(index) = tensor_plane(plan.planes.at(index), layout->at(2 * index));
  }
  launch_work(queue, "resample/tensor", work,
              dim3(ceil_div(size.width, TensorResample::kTiles.width * kMatrixSide), 2 * work.blocks_down));
}

}  // namespace tonemap::cuda
