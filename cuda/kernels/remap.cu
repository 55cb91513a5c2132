// Reads a field of any layout once, renders it and writes it once.
#include "cuda/io/readers.cuh"
#include "cuda/io/writers.cuh"
#include "cuda/kernels/frame_walk.cuh"
#include "cuda/kernels/remap_tables.cuh"

namespace tonemap::cuda {
namespace {

constexpr int kThreads = 256;
constexpr int kBlocksPerMultiprocessor = 2;

struct RemapParams {
  Picture source;
  Picture target;
  PixelParams pixel;
  GuidePlaces guide;
  bool grades;
};

// Each chroma sample is its two pixels interpolated to where it lies.
template <int kCount>
__device__ __forceinline__ Floats<kCount / 2> narrow_chroma(const Floats<kCount>& chroma, float phase) {
  return Floats<kCount / 2>::of([&](int lane) { return mix(chroma[2 * lane], chroma[(2 * lane) + 1], phase); });
}

class BlockRemapper {
 public:
  static constexpr int kWidth = AnyReader::kWidth;
  using Values = Floats<kWidth>;
  using Chroma = Floats<kWidth / 2>;

  __device__ __forceinline__ BlockRemapper(const RemapParams& params, const lanes::Tables& tables,
                                           const GuideGrid& guide, int x, int y)
      : params_(params),
        target_(params.target),
        tables_(tables),
        guide_(guide),
        reader_(params.source, x, y),
        x_(x),
        y_(y) {}

  __device__ __forceinline__ void remap() const {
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

 private:
  __device__ __forceinline__ Pixels<kWidth> render_row(int row) const {
    const Pixels<kWidth> values = reader_.row(row);
    if (params_.pixel.render.rendering == Rendering::kSignal)
      return lanes::unclipped_signal(params_.pixel.decode, values);
    const Pixels<kWidth> light = lanes::decode(params_.pixel.decode, tables_.transfer, values);
    const Pixels<kWidth> rgb = lanes::render(params_.pixel, tables_, light,
                                             [&] { return guide_of<kWidth>(params_.guide, guide_, x_, y_ + row); });
    if (!params_.grades) return rgb;
    const auto columns = Values::of([&](int lane) { return static_cast<float>(min(x_ + lane, target_.width() - 1)); });
    return lanes::grade(params_.pixel, tables_, light, rgb, columns);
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
  AnyReader reader_;
  int x_;
  int y_;
};

__global__ __launch_bounds__(kThreads, kBlocksPerMultiprocessor) void remap(const __grid_constant__ RemapParams params,
                                                                            const DeviceState* state) {
  const lanes::Tables tables = await_tables<kThreads>(params.pixel.render, *state);
  FrameWalk<AnyReader::kWidth>(params.target.width(), params.target.height()).each([&](int x, int y) {
    BlockRemapper(params, tables, state->guide, x, y).remap();
  });
}

}  // namespace

void launch_remap(const Queue& queue, const FramePlan& plan, const FieldPlan& field, const DeviceState* state) {
  if (launch_aligned_remap(queue, plan, field, state)) return;
  launch(queue, "remap", remap,
         resident_blocks(queue, field.target, AnyReader::kWidth, kThreads, kBlocksPerMultiprocessor), kThreads,
         RemapParams{field.source, field.target, plan.pixel, GuidePlaces(plan.sample_grid, field), plan.grades}, state);
}

}  // namespace tonemap::cuda
