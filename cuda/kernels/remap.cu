// Reads a field once, shades it and writes it once. A kernel is a reader, a shader and a writer.
#include "cuda/io/aligned_writer.cuh"
#include "cuda/io/any_writer.cuh"
#include "cuda/io/mosaic_reader.cuh"
#include "cuda/kernels/frame_walk.cuh"
#include "cuda/kernels/remap_tables.cuh"
#include "cuda/kernels/shaders.cuh"

namespace tonemap::cuda {
namespace {

template <class Reader, class Writer>
struct RemapParams {
  typename Reader::Source source;
  typename Writer::Target target;
  PixelParams pixel;
  GuidePlaces guide;
  bool setup_on_device;
};

// A multiprocessor runs one block, of as many threads as leave each enough registers.
template <class Reader, class Shader, class Writer, int kThreads>
__global__ __launch_bounds__(kThreads, 1) void remap(const TONEMAP_GRID_CONSTANT RemapParams<Reader, Writer> params,
                                                     const DeviceState* state) {
  constexpr int kWidth = Reader::kWidth;
  static_assert(kWidth == Writer::kWidth);
  __shared__ typename Writer::Shared shared;
  const auto& target = Writer::prepare(params.target, shared);
  const int width = params.source.width();
  const int height = params.source.height();
  const FrameWalk<kWidth> walk(width, height);
  const auto prefetch = [&](Point at) {
    if (walk.holds(at)) Reader::prefetch(params.source, at.x, at.y);
  };
  prefetch(walk.first());
  lanes::Tables tables = await_tables<kThreads>(params.pixel.render, *state);
  PixelParams pixel = Shader::known(params.pixel, tables);
  pixel.decode = Reader::known(pixel.decode);
  if (!Reader::kIsAligned && params.setup_on_device) pixel.decode.levels = state->setup.levels;

  walk.each([&](int x, int y) {
    const Reader reader(params.source, pixel.decode, x, y);
    prefetch(walk.after({x, y}));
    Writer writer(target, shared, x, y);
    [[maybe_unused]] constexpr int kUnrolledRows = Reader::kUnrolledRows;
#pragma unroll kUnrolledRows
    for (int row = 0; row < 2; ++row) {
      const auto find_guide = [&] { return guide_of<kWidth>(params.guide, state->guide, x, y + row); };
      const auto find_columns = [&] {
        return Floats<kWidth>::of([&](int lane) { return static_cast<float>(x + lane); });
      };
      if (!Reader::kIsAligned && y + row == height) break;
      writer.write_row(row, lanes::shade(pixel, tables, reader.row(row), find_guide, find_columns));
    }
  });
}

struct Remap {
  const Queue& queue;
  const FramePlan& plan;
  const FieldPlan& field;
  const DeviceState* state;

  // False if one of the three does not fit.
  template <class Reader, class Shader, class Writer, int kThreads = 512>
  bool launch_with() const {
    const bool cells_fit = !plan.pixel.render.local_contrast || plan.sample_grid.across.cell_pixels() >= Reader::kWidth;
    if (!Reader::fits(field.source) || !Shader::fits(plan.pixel) || !Writer::fits(field, plan.pixel) || !cells_fit)
      return false;
    RemapParams<Reader, Writer> params{typename Reader::Source(field.source),
                                       {field, plan.pixel.encode},
                                       plan.pixel,
                                       {plan.sample_grid, field},
                                       plan.finds_setup()};
    params.pixel.decode = Reader::adapted(params.pixel.decode, field.source);
    launch(queue, "remap", remap<Reader, Shader, Writer, kThreads>,
           resident_blocks(queue, field.target, Reader::kWidth, kThreads, 1), kThreads, params, state);
    return true;
  }
};

}  // namespace

// The quickest combination that fits. The last two fit everything.
void launch_remap(const Queue& queue, const FramePlan& plan, const FieldPlan& field, const DeviceState* state) {
  using Bytes420 = AlignedReader<std::uint8_t, true>;
  using Words420 = AlignedReader<std::uint16_t, true>;
  const Remap remap{queue, plan, field, state};
  remap.launch_with<Words420, PqShader<false>, AlignedWriter<Target420::kBytes>, 768>() ||
      remap.launch_with<Words420, PqShader<true>, AlignedWriter<Target420::kByteChroma>>() ||
      remap.launch_with<Words420, UngradedShader, AlignedWriter<Target420::kAny>>() ||
      remap.launch_with<Bytes420, UngradedShader, AlignedWriter<Target420::kAny>>() ||
      remap.launch_with<MosaicReader, AnyShader, AnyWriter<4>>() ||
      remap.launch_with<AnyReader, AnyShader, AnyWriter<4>>();
}

}  // namespace tonemap::cuda
