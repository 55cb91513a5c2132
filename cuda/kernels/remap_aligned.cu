// The remap from aligned 4:2:0 to aligned 4:2:0, which is what decoders give and encoders take. It is bound by
// instructions, so all that can be known when it is compiled is.
#include "cuda/io/aligned_writer.cuh"
#include "cuda/kernels/frame_walk.cuh"
#include "cuda/kernels/remap_tables.cuh"

namespace tonemap::cuda {
namespace {

constexpr int kWidth = AlignedWriter::kWidth;

struct AlignedParams {
  AlignedSource source;
  AlignedTarget target;
  PixelParams pixel;
  GuidePlaces guide;
};

// The usual cases: a curve from PQ to video, global or with local contrast. Their loops have next to no branches,
// so the compiler can spread the special functions, which are the scarcest unit, over all of the work.
enum class Case : std::uint8_t { kAny, kGlobal, kLocal };

// As many as leave each enough registers.
constexpr int threads_for(Case kind) { return kind == Case::kGlobal ? 768 : 512; }

Case case_of(const AlignedParams& params) {
  const RenderParams& render = params.pixel.render;
  const bool usual = params.pixel.decode.transfer == Transfer::kPq && render.rendering == Rendering::kCurve &&
                     !params.pixel.encode.srgb && params.target.cosited_x && params.target.cb.is_bytes;
  if (!usual) return Case::kAny;
  if (render.local_contrast) return Case::kLocal;
  return params.target.luma.is_bytes ? Case::kGlobal : Case::kAny;
}

template <class Word, Case kCase>
__global__ __launch_bounds__(threads_for(kCase), 1) void remap_aligned(const __grid_constant__ AlignedParams params,
                                                                       const DeviceState* state) {
  using Reader = AlignedReader<Word, true>;
  __shared__ AlignedOffsets offsets;
  offsets.fill(params.target.luma, params.target.cb);
  const FrameWalk<kWidth> walk(params.source.width(), params.source.height());
  const auto prefetch = [&](Point at) {
    if (walk.holds(at)) Reader::prefetch(params.source, at.x, at.y);
  };
  prefetch(walk.first());
  lanes::Tables tables = await_tables<threads_for(kCase)>(params.pixel.render, *state);
  tables.axis = {};
  PixelParams pixel = params.pixel;
  pixel.decode = known_for_aligned(pixel.decode);
  pixel.render.counts = false;
  AlignedTarget target = params.target;
  if constexpr (kCase != Case::kAny) {
    pixel.decode.transfer = Transfer::kPq;
    pixel.render.rendering = Rendering::kCurve;
    pixel.render.local_contrast = kCase == Case::kLocal;
    pixel.render.is_hdr = true;
    pixel.encode.srgb = false;
    target.cb.is_bytes = target.cosited_x = true;
    target.luma.is_bytes = target.luma.is_bytes || kCase == Case::kGlobal;
  }
  walk.each([&](int x, int y) {
    const Reader reader(params.source, x, y);
    prefetch(walk.after({x, y}));
    AlignedWriter writer(target, offsets, x, y);
#pragma unroll
    for (int row = 0; row < 2; ++row) {
      const Pixels<kWidth> light = lanes::decode(pixel.decode, tables.transfer, reader.row(row));
      writer.write_row(row, lanes::render(pixel, tables, light,
                                          [&] { return guide_of<kWidth>(params.guide, state->guide, x, y + row); }));
    }
  });
}

}  // namespace

bool launch_aligned_remap(const Queue& queue, const FramePlan& plan, const FieldPlan& field, const DeviceState* state) {
  const RenderParams& render = plan.pixel.render;
  const bool cells_fit = !render.local_contrast || plan.sample_grid.across.cell_pixels() >= kWidth;
  if (!is_aligned(field.source) || !is_aligned(field.target) || plan.grades || !cells_fit ||
      render.rendering == Rendering::kSignal)
    return false;

  AlignedParams params{AlignedSource(field.source), AlignedTarget(field.target, plan.pixel.encode), plan.pixel,
                       GuidePlaces(plan.sample_grid, field)};
  params.pixel.decode = aligned_decode_params(params.pixel.decode, field.source);
  const std::array kernels{remap_aligned<std::uint16_t, Case::kAny>, remap_aligned<std::uint16_t, Case::kGlobal>,
                           remap_aligned<std::uint16_t, Case::kLocal>};
  const bool bytes = field.source.components[0].storage == Storage::kU8;
  const Case kind = bytes ? Case::kAny : case_of(params);
  launch(queue, "remap", bytes ? remap_aligned<std::uint8_t, Case::kAny> : kernels.at(static_cast<std::size_t>(kind)),
         resident_blocks(queue, field.target, kWidth, threads_for(kind), 1), threads_for(kind), params, state);
  return true;
}

}  // namespace tonemap::cuda
