// Reads a field once, renders it and writes it once.
#include "cuda/readers.cuh"
#include "cuda/writers.cuh"

namespace tonemap::cuda {
namespace {

constexpr int kThreads = 256;
constexpr int kBlocksPerMultiprocessor = 2;

struct RemapParams {
  Picture source;
  Picture target;
  PixelParams pixel;
  Lattice lattice;
  int first_row;
  int row_step;
  bool grades;
};

// A run is no wider than a cell, so it meets at most three columns of the guide.
template <int kCount>
__device__ __forceinline__ lanes::Guide<Run<kCount>> guide_of(const RemapParams& params, const GuideGrid& grid, int x, int y) {
  const float place_x = params.lattice.across.guide_place(x);
  const float place_y = params.lattice.down.guide_place(params.first_row + (y * params.row_step));
  const float share_y = place_y - floorf(place_y);
  const GuideCell* above = &grid[(static_cast<int>(place_y) * kCellPitch) + static_cast<int>(place_x)];
  const GuideCell* below = above + kCellPitch;
  const auto kept = Run<3>::of([&](int at) { return mix(above[at].kept, below[at].kept, share_y); });
  const auto offset = Run<3>::of([&](int at) { return mix(above[at].offset_stops, below[at].offset_stops, share_y); });
  const float start = place_x - floorf(place_x);
  const float step = 1 / static_cast<float>(params.lattice.across.cell_pixels());
  const auto spread = [&](const Run<3>& columns) {
    return Run<kCount>::of([&](int lane) {
      const float first_share = __saturatef(fmaf(static_cast<float>(lane), step, start));
      const float second_share = __saturatef(fmaf(static_cast<float>(lane), step, start - 1));
      return fmaf(columns[2] - columns[1], second_share, fmaf(columns[1] - columns[0], first_share, columns[0]));
    });
  };
  return {spread(kept), spread(offset)};
}

// Each chroma sample is its two pixels interpolated to where it lies.
template <int kCount>
__device__ __forceinline__ Run<kCount / 2> narrow_chroma(const Run<kCount>& chroma, float phase) {
  return Run<kCount / 2>::of([&](int lane) { return mix(chroma[2 * lane], chroma[(2 * lane) + 1], phase); });
}

template <class Reader>
class BlockRemapper {
 public:
  static constexpr int kWidth = Reader::kWidth;
  using Values = Run<kWidth>;
  using Chroma = Run<kWidth / 2>;

  __device__ __forceinline__ BlockRemapper(const RemapParams& params, const lanes::Tables& tables, const GuideGrid& guide, int x, int y)
      : params_(params), target_(params.target), tables_(tables), guide_(guide), reader_(params.source, x, y), x_(x), y_(y) {}

  __device__ __forceinline__ void remap() {
    if constexpr (Reader::kIsWide) {
      remap_wide();
    } else {
      remap_any();
    }
  }

 private:
  __device__ __forceinline__ Pixels<kWidth> render_row(int row) const {
    PixelParams pixel = params_.pixel;
    if constexpr (Reader::kIsWide) pixel.decode.is_rgb = pixel.render.counts = false;  // known, so never tested
    const Pixels<kWidth> light = lanes::decode(pixel.decode, tables_.transfer, reader_.row(row));
    const int y = min(y_ + row, target_.height() - 1);
    const Pixels<kWidth> rgb = lanes::render(pixel, tables_, light, [&] { return guide_of<kWidth>(params_, guide_, x_, y); });
    if (Reader::kIsWide || !params_.grades) return rgb;
    const auto columns = Values::of([&](int lane) { return static_cast<float>(min(x_ + lane, target_.width() - 1)); });
    return lanes::grade(params_.pixel, tables_, light, rgb, columns);
  }

  __device__ __forceinline__ void remap_wide() const {
    const auto& [luma, cb, cr, fourth] = target_.components;
    std::array<Chroma, 2> blue;
    std::array<Chroma, 2> red;
#pragma unroll
    for (int row = 0; row < 2; ++row) {
      const Pixels<kWidth> rgb = render_row(row);
      const Values values = lanes::weigh(params_.pixel.encode.luma, rgb);
      store_vector(luma, luma.address(x_, y_ + row), quantise(luma, x_, y_ + row, values));
      blue[row] = narrow_chroma(rgb.third - values, target_.chroma_phase_x);
      red[row] = narrow_chroma(rgb.first - values, target_.chroma_phase_x);
    }
    const Chroma phase(target_.chroma_phase_y);
    const Point at{x_ / 2, y_ / 2};
    // Both have the same depth and range, and so the same constants.
    const auto b = quantise(cb, at.x, at.y, lanes::blend(blue[0], blue[1], phase) * Chroma(params_.pixel.encode.cb_per_blue));
    const auto r = quantise(cb, at.x, at.y, lanes::blend(red[0], red[1], phase) * Chroma(params_.pixel.encode.cr_per_red));
    if (cb.step == word_bytes(cb)) {
      store_vector(cb, cb.address(at.x, at.y), b);
      store_vector(cr, cr.address(at.x, at.y), r);
    } else {
      store_vector(cb, cb.address(at.x, at.y), Codes<kWidth>{b[0], r[0], b[1], r[1], b[2], r[2], b[3], r[3]});
    }
  }

  __device__ __forceinline__ void remap_any() const {
    const auto& [first, second, third, fourth] = target_.components;
    Chroma cb(0);
    Chroma cr(0);
    const int rows = min(2, target_.height() - y_);
#pragma unroll 1
    for (int row = 0; row < rows; ++row) {
      const int y = y_ + row;
      Pixels<kWidth> pixels = render_row(row);
      if (target_.family != Family::kRgb) pixels = lanes::rgb_to_yuv(params_.pixel.encode, pixels);
      if (fourth.plane != nullptr && write_with_alpha(pixels, y)) continue;
      write_run(first, x_, y, pixels.first);
      if (target_.family == Family::kGray) continue;
      if (target_.chroma_shift_x == 0) {
        write_run(second, x_, y, pixels.second);
        write_run(third, x_, y, pixels.third);
        continue;
      }
      const Chroma share(row == 0 || target_.chroma_shift_y == 0 ? 1 : target_.chroma_phase_y);
      cb = lanes::blend(cb, narrow_chroma(repeat_edge(pixels.second), target_.chroma_phase_x), share);
      cr = lanes::blend(cr, narrow_chroma(repeat_edge(pixels.third), target_.chroma_phase_x), share);
      const int chroma_y = y >> target_.chroma_shift_y;
      if ((target_.chroma_shift_y != 0 && row + 1 < rows) || chroma_y >= second.height) continue;
      write_run(second, x_ / 2, chroma_y, cb);
      write_run(third, x_ / 2, chroma_y, cr);
    }
  }

  __device__ __forceinline__ Values repeat_edge(const Values& values) const {
    return Values::of([&](int lane) { return x_ + lane < target_.width() ? values[lane] : values[lane & ~1]; });
  }

  // Writes alpha, and returns true if it could write the colours in the same store.
  __device__ __forceinline__ bool write_with_alpha(const Pixels<kWidth>& rgb, int y) const {
    const auto& [red, green, blue, fourth] = target_.components;
    const Component& source = params_.source.components[3];
    const Values alpha = source.plane == nullptr ? Values(1) : AnyReader::read_run<kWidth>(source, x_, y);
    std::uint8_t* address = fourth.row(y) + (std::ptrdiff_t{4} * x_);
    const bool whole = x_ + kWidth <= target_.width() && reinterpret_cast<std::uintptr_t>(address) % 16 == 0;
    if (fourth.step != 4 || red.plane != fourth.plane || !whole) {
      write_run(fourth, x_, y, alpha);
      return false;
    }
    Packed<4 * kWidth> packed{};
    const auto merge = [&](const Component& component, const Values& values) {
      const Codes<kWidth> codes = quantise(component, x_, y, values);
#pragma unroll
      for (int lane = 0; lane < kWidth; ++lane) packed.words[lane] |= (codes[lane] & 0xFFU) << (8 * component.offset);
    };
    merge(red, rgb.first);
    merge(green, rgb.second);
    merge(blue, rgb.third);
    merge(fourth, alpha);
    *reinterpret_cast<Packed<4 * kWidth>*>(address) = packed;
    return true;
  }

  const RemapParams& params_;
  const Picture& target_;
  const lanes::Tables& tables_;
  const GuideGrid& guide_;
  Reader reader_;
  int x_;
  int y_;
};

template <class Reader>
__global__ __launch_bounds__(kThreads, kBlocksPerMultiprocessor) void remap(const __grid_constant__ RemapParams params,
                                                                            const DeviceState* state) {
  __shared__ LineTable transfer;
  __shared__ ToneTables own;
  block_copy(transfer, state->transfer);
  await_earlier_work();
  if (params.pixel.render.rendering == Rendering::kEqualize) {
    block_copy(own.levels, state->tables.levels);
  } else {
    block_copy(own.curve, state->tables.curve);
    if (params.pixel.render.local_contrast) block_copy(own.detail, state->tables.detail);
  }
  lanes::Tables tables{transfer.data(), own.curve.data(), own.detail.data(), own.levels.data(), state->tables.axis, state->tables.bins};
  if constexpr (Reader::kIsWide) tables.axis = {};
  __syncthreads();
  for_each_block<Reader::kWidth>(params.target.width(), params.target.height(), [&](int x, int y) {
    BlockRemapper<Reader>(params, tables, state->guide, x, y).remap();
  });
}

template <class Reader>
void launch_with(const Queue& queue, RemapParams params, const DeviceState* state) {
  if (Reader::kIsWide) params.pixel.decode = wide_decode_params(params.pixel.decode, params.source);
  launch(queue, "remap", remap<Reader>, resident_blocks(queue, params.target, Reader::kWidth, kThreads, kBlocksPerMultiprocessor),
         kThreads, params, state);
}

}  // namespace

void launch_remap(const Queue& queue, const FramePlan& plan, const FieldPlan& field, const DeviceState* state) {
  const RemapParams params{field.source, field.target, plan.pixel, plan.lattice, field.first_row, field.row_step, plan.grades};
  const bool cells_fit = !plan.pixel.render.local_contrast || plan.lattice.across.cell_pixels() >= 8;
  if (!is_wide(field.source) || !is_wide(field.target) || plan.grades || !cells_fit) {
    launch_with<AnyReader>(queue, params, state);
  } else if (field.source.components[0].storage == Storage::kU8) {
    launch_with<WideReader<std::uint8_t>>(queue, params, state);
  } else {
    launch_with<WideReader<std::uint16_t>>(queue, params, state);
  }
}

}  // namespace tonemap::cuda
