// Scaling on the tensor cores, where a separable filter is a product with two banded matrices. A block walks down its
// strip. Most warps shade slabs of input rows to display light, in one buffer, while the others filter the other buffer
// and write each tile of output rows as it is finished.
#pragma once

#include "cuda/io/aligned_writer.cuh"
#include "cuda/io/any_writer.cuh"
#include "cuda/runtime/launch.cuh"
#include "cuda/scale/matrix_weights.cuh"

namespace tonemap::cuda {

inline constexpr int kTileRunPixels = 4;
using TileWriter420 = AlignedWriter<Target420::kAny, kTileRunPixels>;

struct MatrixTarget {
  AnyTarget any;
  AlignedTarget aligned;
  bool is_usual;  // it is aligned 4:2:0 in whole runs, with a plain gamma
  EncodeParams encode;
};

template <class Reader, class Shader>
struct MatrixParams {
  Reader::Source source;
  Shader::Params shader;
  MatrixTarget target;
  Resampling resampling;
  MatrixLayout layout;
};

template <class Shader>
struct alignas(16) MatrixShared {
  Shader::Shared shader;
  AlignedOffsets offsets;
};

// Both are indexed by channel, and then by the first or the second pair of each lane's four columns.
using Slab = std::array<std::array<RightMatrix, 2>, 3>;
using TileSums = std::array<std::array<HalfSums, 2>, 3>;

__device__ __forceinline__ Pixels<kTileRunPixels> light_of(const TileSums& sums, int row, float light_per_half) {
  const auto channel = [&](int index) {
    return Floats<kTileRunPixels>::of([&](int lane) {
      const Halves pair = Halves::of_bits(row == 0 ? sums[index][lane / 2][0] : sums[index][lane / 2][1]);
      return (lane % 2 == 0 ? pair.first() : pair.second()) * light_per_half;
    });
  };
  return {channel(0), channel(1), channel(2)};
}

// A whole warp calls this. It is not inlined, because with its many branches inside the filter's loops, nvcc takes
// minutes for each kernel.
inline __device__ __noinline__ void write_any_tile(const MatrixTarget& target, TileSums sums, float light_per_half,
                                                   Point at, bool writes) {
  AnyWriter<kTileRunPixels> writer(target.any, {}, at.x, at.y);
#pragma unroll 1
  for (int row = 0; row < 2; ++row) {
    const Pixels<kTileRunPixels> colors = lanes::encode_resampled(target.encode, light_of(sums, row, light_per_half));
    const Color left = left_neighbour(kWholeWarp, colors);
    if (writes) writer.write_row(row, colors, left, Floats<kTileRunPixels>(1));
  }
}

// One warp's tile of columns, all the way down the band.
class TileFilter {
 public:
  __device__ __forceinline__ TileFilter(const MatrixTarget& target, const AlignedOffsets& offsets,
                                        const MatrixLayout& layout, const MatrixWeights& weights, int tile,
                                        float half_white)
      : target_(target),
        offsets_(offsets),
        layout_(layout),
        weights_(weights),
        tile_(tile),
        light_per_half_(1 / half_white) {}

  // Adds the slab whose first row is `y` of the input. `light` points at its first row, in the tile's first input
  // column.
  __device__ __forceinline__ void add_slab(const std::uint8_t* light, int y) {
    const Slab slab = filter_along(light + lane_offset_bytes(layout_.row_bytes()));
    const int rows = weights_.rows().length();
    for (; row_tile_ * kMatrixSide < rows; ++row_tile_) {
      filter_down(slab, y, row_tile_, sums_);
      if (weights_.input_end(min((row_tile_ + 1) * kMatrixSide, rows) - 1) > y + kMatrixSide) break;
      write_tile();
      sums_ = next_sums_;
      next_sums_ = {};
    }
    if ((row_tile_ + 1) * kMatrixSide < rows) filter_down(slab, y, row_tile_ + 1, next_sums_);
  }

 private:
  // The product's rows are output columns, so in a lane's registers it is already the right matrix of the next product.
  __device__ __forceinline__ Slab filter_along(const std::uint8_t* light) const {
    std::array<std::array<FloatSums, 2>, 3> sums{};
#pragma unroll 1
    for (std::ptrdiff_t step = 0; step < layout_.column_steps; ++step) {
      const LeftMatrix weights = weights_.column_matrix(tile_, static_cast<int>(step));
#pragma unroll
      for (std::ptrdiff_t channel = 0; channel < 3; ++channel) {
        const auto rows = load_transposed(light + (channel * layout_.channel_bytes()) + (step * 2 * kMatrixSide));
        add_product(sums[channel][0], weights, rows[0]);
        add_product(sums[channel][1], weights, rows[1]);
      }
    }
    Slab slab;
#pragma unroll
    for (std::size_t index = 0; index < 12; ++index) {
      const FloatSums& eight_rows = sums[index / 4][index % 2];
      const std::size_t pair = index / 2 % 2;
      slab[index / 4][pair][index % 2] = Halves(eight_rows[2 * pair], eight_rows[(2 * pair) + 1]).bits();
    }
    return slab;
  }

  __device__ __forceinline__ void filter_down(const Slab& slab, int y, int row_tile, TileSums& sums) const {
    const int rows_in = y - weights_.first_input(layout_.filter_warps + row_tile);
    if (rows_in < 0) return;
    const LeftMatrix weights = weights_.row_matrix(row_tile, rows_in / kMatrixSide);
#pragma unroll
    for (int index = 0; index < 6; ++index)
      add_product(sums[index / 2][index % 2], weights, slab[index / 2][index % 2]);
  }

  __device__ __forceinline__ void write_tile() const {
    const int member = thread_index() % 4;
    const Point at{weights_.first_column(tile_) + (member * kTileRunPixels),
                   weights_.rows().begin + (row_tile_ * kMatrixSide) + (thread_index() % kWarpSize / 4 * 2)};
    const bool writes = member * kTileRunPixels >= layout_.lead_columns && at.x < target_.any.picture.width() &&
                        at.y < weights_.rows().end;
    if (!target_.is_usual) {
      write_any_tile(target_, sums_, light_per_half_, at, writes);
      return;
    }
    TileWriter420 writer(target_.aligned, offsets_, at.x, at.y);
#pragma unroll
    for (int row = 0; row < 2; ++row) {
      const Pixels<kTileRunPixels> colors =
          lanes::raise_each(lanes::saturate_each(light_of(sums_, row, light_per_half_)), target_.encode.inverse_gamma);
      const Color left = left_neighbour(kWholeWarp, colors);
      if (writes) writer.write_row(row, colors, left);
    }
  }

  const MatrixTarget& target_;
  const AlignedOffsets& offsets_;
  const MatrixLayout& layout_;
  const MatrixWeights& weights_;
  int tile_;
  float light_per_half_;
  int row_tile_ = 0;  // the first that is unfinished
  TileSums sums_{};
  TileSums next_sums_{};
};

__device__ __forceinline__ void filter_strip(TileFilter filter, const MatrixLayout& layout, const Rect& inputs,
                                             const std::uint8_t* light) {
  for (int step = 0, y = inputs.y; y < inputs.bottom(); ++step) {
    meet(layout.working_threads());
    const std::uint8_t* slab = light + (step % 2 == 0 ? 0 : layout.buffer_bytes());
    for (int index = 0; index < layout.step_slabs && y < inputs.bottom(); ++index) {
      filter.add_slab(slab, y);
      slab += std::ptrdiff_t{kMatrixSide} * layout.row_bytes();
      y += kMatrixSide;
    }
  }
}

// The block of pixels that this thread shades in each step, relative to the step's first pixel.
__device__ __forceinline__ Point shading_place(const MatrixLayout& layout) {
  return {thread_index() % layout.runs * kVectorPixels, thread_index() / layout.runs * 2};
}

template <class Reader, class Shader>
__device__ __forceinline__ void shade_strip(const MatrixParams<Reader, Shader>& params, const Shader& shader,
                                            const Rect& inputs, std::uint8_t* light) {
  const MatrixLayout& layout = params.layout;
  const int step_rows = layout.step_slabs * kMatrixSide;
  const Point own = shading_place(layout);
  const bool has_column = own.x < inputs.width && own.y < step_rows;
  const int x = inputs.x + (has_column ? own.x : 0);
  light += (own.y * layout.row_bytes()) + (2 * own.x);
  for (int step = 0, top = inputs.y; top < inputs.bottom(); ++step, top += step_rows) {
    const bool works = has_column && top + own.y < inputs.bottom();
    const int y = works ? top + own.y : top;
    __builtin_assume(x >= 0 && y >= 0);
    // The loads are under way while the thread waits for the step before.
    auto reader = shader.template read<Reader>(params.source, x, y);
    if (y + step_rows < inputs.bottom()) Reader::prefetch(params.source, x, y + step_rows);
    if (step > 0) meet(layout.working_threads());
    if (!works) continue;
    std::uint8_t* buffer = light + (step % 2 == 0 ? 0 : layout.buffer_bytes());
    [[maybe_unused]] constexpr int kUnrolledRows = Reader::kUnrolledRows;
#pragma unroll kUnrolledRows
    for (int row = 0; row < 2; ++row) {
      const HalfPixels<kVectorPixels> pairs = shader.half_light(reader.row(row), x, y + row);
      const auto store = [&](int channel, Halves lanes::Triple<Halves>::* member) {
        *reinterpret_cast<uint4*>(buffer + ((channel * layout.channel_bytes()) + (row * layout.row_bytes()))) = {
            (pairs[0].*member).bits(), (pairs[1].*member).bits(), (pairs[2].*member).bits(), (pairs[3].*member).bits()};
      };
      store(0, &lanes::Triple<Halves>::first);
      store(1, &lanes::Triple<Halves>::second);
      store(2, &lanes::Triple<Halves>::third);
    }
  }
  meet(layout.working_threads());
}

template <class Reader, class Shader, int kThreads>
__global__ __launch_bounds__(kThreads,
                             1) void matrix_scale(const TONEMAP_GRID_CONSTANT MatrixParams<Reader, Shader> params,
                                                  const DeviceState* state) {
  extern __shared__ uint4 matrix_memory[];  // NOLINT(*-avoid-c-arrays): dynamic shared memory has no other form
  auto& shared = *reinterpret_cast<MatrixShared<Shader>*>(matrix_memory);
  auto* light = reinterpret_cast<std::uint8_t*>(&shared + 1);
  const MatrixLayout& layout = params.layout;
  prefetch_parameters(params);
  const MatrixWeights weights(params.resampling, layout, light + (std::ptrdiff_t{2} * layout.buffer_bytes()));
  const Rect inputs = weights.inputs();
  if (const Point own = shading_place(layout); own.x < inputs.width && own.y < inputs.height) {
    Reader::prefetch(params.source, inputs.x + own.x, inputs.y + own.y);
  }
  // A weight of zero must never meet a stray infinity.
  for (int index = thread_index(); index < 2 * layout.buffer_bytes() / 16; index += kThreads)
    reinterpret_cast<uint4*>(light)[index] = {};
  shared.offsets.fill(params.target.aligned.luma, params.target.aligned.cb);
  weights.build(inputs);
  const Shader shader =
      Shader::template load<kThreads>(params.shader, *state, shared.shader, [] { wait_for_previous_kernel(); });

  const int tile = (thread_index() / kWarpSize) - ceil_div(layout.shading_threads(), kWarpSize);
  if (tile < 0) {
    shade_strip(params, shader, inputs, light);
  } else if (tile < layout.filter_warps) {
    filter_strip({params.target, shared.offsets, layout, weights, tile, Shader::kHalfWhite}, layout, inputs,
                 light + (std::ptrdiff_t{2} * (weights.first_input(tile) - inputs.x)));
  }
}

struct MatrixScale {
  const Queue& queue;
  const FramePlan& plan;
  const FieldPlan& field;
  const Resampling& resampling;
  const DeviceState* state;

  // Launches this kernel and returns true, unless its reader or shader does not fit the frame, or no layout the ratio.
  template <class Reader, class Shader, int kThreads>
  bool launch_with(const char* name) const {
    const bool has_whole_runs = field.source.width() % kVectorPixels == 0 || !Reader::kMayHaveFullChroma;
    if (!Shader::fits(plan, kVectorPixels) || !Reader::fits(field.source) || !has_whole_runs) return false;
    constexpr int kFixedBytes = sizeof(MatrixShared<Shader>);
    const std::optional<MatrixLayout> layout =
        plan_matrix_layout(resampling, field.target.smooths_chroma,
                           {queue.multiprocessors, kThreads, queue.block_shared_bytes - kFixedBytes});
    if (!layout) return false;
    const PixelParams& pixel = plan.render.pixel;
    const bool is_usual = TileWriter420::fits(field, pixel) && field.target.width() % kTileRunPixels == 0 &&
                          pixel.scaled_encode.transfer == Transfer::kGamma;
    const MatrixParams<Reader, Shader> params{
        typename Reader::Source(field.source),
        {plan, field},
        {{field, pixel.encode}, {field, pixel.encode}, is_usual, pixel.scaled_encode},
        resampling,
        *layout};
    launch_with_shared(queue, name, matrix_scale<Reader, Shader, kThreads>, dim3(layout->strips, layout->bands),
                       kThreads, kFixedBytes + layout->shared_bytes(), params, state);
    return true;
  }
};

}  // namespace tonemap::cuda
