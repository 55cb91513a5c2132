// Scaling on the tensor cores, where a separable filter is a product with two banded matrices. A block walks down its
// strip. Most warps shade slabs of input rows to display light, in one buffer, while the others filter the other buffer
// and write each tile of output rows as it is finished.
#pragma once

#include "cuda/render/scale/matrix_weights.cuh"
#include "cuda/render/scale/scaled_light.cuh"
#include "cuda/runtime/launch.cuh"

namespace tonemap::cuda {

struct MatrixTarget {
  AlignedTarget aligned;
  float inverse_gamma;
  ScaledLight light;  // is written instead, unless its runs are null
};

template <class Reader, class Shader>
struct MatrixParams {
  Reader::Source source;
  Shader::Params shader;
  MatrixTarget target;
  LightResampling resampling;
  MatrixLayout layout;
};

template <class Shader>
struct alignas(16) MatrixShared {
  Shader::Shared shader;
  AlignedOffsets offsets;
};

// Indexed by channel, and then by the first or the second pair of each lane's four columns.
using TileSums = std::array<std::array<HalfSums, 2>, 3>;
// Indexed by channel, and then by the upper or the lower eight rows.
using Slab = std::array<std::array<HalfSums, 2>, 3>;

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
        row_tiles_(ceil_div(weights.rows().length(), kMatrixSide)),
        light_per_half_(1 / half_white) {}

  // Adds the slab whose first row is `y` of the input. `light` points at its first row, in the tile's first input
  // column.
  __device__ __forceinline__ void add_slab(const std::uint8_t* light, int y) {
    light += lane_offset_bytes(layout_.row_bytes());
    // In an enlargement, a slab reaches more than two tiles of rows. It is then filtered along its rows again, as the
    // registers cannot hold it during a write.
    for (bool is_new = true; row_tile_ < row_tiles_; is_new = false) {
      const int step = is_new ? row_step(row_tile_, y) : -1;
      const int next_step = row_step(row_tile_ + 1, y);
      if (max(step, next_step) >= 0) {
        const Slab slab = filter_along(light);
        if (step >= 0) filter_down(slab, weights_.row_matrix(row_tile_, step), sums_);
        if (next_step >= 0) filter_down(slab, weights_.row_matrix(row_tile_ + 1, next_step), next_sums_);
      }
      if (weights_.input_end(row_tile_) > y + kMatrixSide) return;
      write_tile();
      sums_ = next_sums_;
      next_sums_ = {};
      ++row_tile_;
    }
  }

 private:
  // Which of a tile's matrices of weights belongs to the slab at `y`. It is negative if the tile does not reach it.
  __device__ __forceinline__ int row_step(int row_tile, int y) const {
    return row_tile < row_tiles_ ? (y - weights_.first_input(layout_.filter_warps + row_tile)) >> kMatrixSideBits : -1;
  }

  // The product's rows are output columns, so in a lane's registers it is already the right matrix of the next product.
  __device__ __forceinline__ Slab filter_along(const std::uint8_t* light) const {
    Slab slab{};
#pragma unroll 1
    for (int step = 0; step < layout_.column_steps; ++step, light += std::ptrdiff_t{2} * kMatrixSide) {
      const LeftMatrix weights = weights_.column_matrix(tile_, step);
#pragma unroll
      for (std::ptrdiff_t channel = 0; channel < 3; ++channel) {
        const auto rows = load_transposed(light + (channel * layout_.channel_bytes()));
        add_product(slab[channel][0], weights, rows[0]);
        add_product(slab[channel][1], weights, rows[1]);
      }
    }
    return slab;
  }

  __device__ __forceinline__ static void filter_down(const Slab& slab, const LeftMatrix& weights, TileSums& sums) {
#pragma unroll
    for (int index = 0; index < 6; ++index) {
      const auto& [upper, lower] = slab[index / 2];
      add_product(sums[index / 2][index % 2], weights, {upper[index % 2], lower[index % 2]});
    }
  }

  __device__ __forceinline__ void write_tile() const {
    const int member = thread_index() % 4;
    const Point at{weights_.first_column(tile_) + (member * kTileRunPixels),
                   weights_.rows().begin + (row_tile_ * kMatrixSide) + (thread_index() % kWarpSize / 4 * 2)};
    const bool writes = member * kTileRunPixels >= layout_.lead_columns && at.x < weights_.columns(tile_, 1).end &&
                        at.y < weights_.rows().end;
    if (target_.light.runs != nullptr) {
      if (!writes) return;
      target_.light.at(at.x, at.y) = run_of(0);
      target_.light.at(at.x, at.y + 1) = run_of(1);
      return;
    }
    TileWriter420 writer(target_.aligned, offsets_, at.x, at.y);
#pragma unroll
    for (int row = 0; row < 2; ++row) {
      const Pixels<kTileRunPixels> colors =
          lanes::raise_each(lanes::saturate_each(light_of(run_of(row), light_per_half_)), target_.inverse_gamma);
      const Color left = layout_.lead_columns > 0 ? left_neighbour(kWholeWarp, colors) : Color{};
      if (writes) writer.write_row(row, colors, left);
    }
  }

  __device__ __forceinline__ LightRun run_of(int row) const {
    const auto channel = [&](int index) { return uint2{sums_[index][0][row], sums_[index][1][row]}; };
    return {channel(0), channel(1), channel(2)};
  }

  const MatrixTarget& target_;
  const AlignedOffsets& offsets_;
  const MatrixLayout& layout_;
  const MatrixWeights& weights_;
  int tile_;
  int row_tiles_;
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
__device__ __forceinline__ void matrix_scale(const MatrixParams<Reader, Shader>& params, const DeviceState* state) {
  extern __shared__ uint4 matrix_memory[];  // NOLINT(*-avoid-c-arrays): dynamic shared memory has no other form
  auto& shared = *reinterpret_cast<MatrixShared<Shader>*>(matrix_memory);
  auto* light = reinterpret_cast<std::uint8_t*>(&shared + 1);
  const MatrixLayout& layout = params.layout;
  prefetch_parameters(params);
  const MatrixWeights weights(params.resampling, layout, light + (std::ptrdiff_t{2} * layout.buffer_bytes()));
  const Rect inputs = weights.build();
  if (const Point own = shading_place(layout); own.x < inputs.width && own.y < inputs.height) {
    Reader::prefetch(params.source, inputs.x + own.x, inputs.y + own.y);
  }
  // A weight of zero must never meet a stray infinity.
  for (int index = thread_index(); index < 2 * layout.buffer_bytes() / 16; index += kThreads) {
    reinterpret_cast<uint4*>(light)[index] = {};
  }
  shared.offsets.fill(params.target.aligned.luma, params.target.aligned.cb);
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

template <class Reader, class Shader, int kOwnThreads>
struct MatrixScale {
  static constexpr int kThreads = kOwnThreads;
  static constexpr int kBlocks = 1;
  static constexpr int kFixedBytes = sizeof(MatrixShared<Shader>);
  MatrixParams<Reader, Shader> params;
  const DeviceState* state;

  __device__ __forceinline__ void operator()() const { matrix_scale<Reader, Shader, kThreads>(params, state); }

  static std::optional<MatrixLayout> layout_for(const Queue& queue, const LightResampling& resampling,
                                                bool smooths_chroma, int multiprocessors) {
    return plan_matrix_layout(resampling, smooths_chroma,
                              {multiprocessors, kThreads, queue.block_shared_bytes - kFixedBytes});
  }

  static LaunchShape shape_of(const MatrixLayout& layout) {
    return {dim3(layout.strips, layout.bands), kThreads, static_cast<std::size_t>(kFixedBytes + layout.shared_bytes())};
  }

  // Frames with the same lengths have the same layout.
  LaunchKind kind() const {
    const auto& [across, down, has_alpha] = params.resampling;
    return {across.input_length, across.output_length, down.input_length,
            down.output_length,  down.outputs,         params.layout.lead_columns};
  }

  static void share(const Queue& queue, std::span<MatrixScale> frames, LaunchShape& shape) {
    const MatrixParams<Reader, Shader>& lead = frames.front().params;
    const MatrixLayout layout =
        layout_for(queue, lead.resampling, lead.layout.lead_columns > 0, multiprocessors_for_each(queue, frames.size()))
            .value_or(lead.layout);
    for (MatrixScale& frame : frames) frame.params.layout = layout;
    shape = shape_of(layout);
  }
};

}  // namespace tonemap::cuda
