// Equalisation's two passes over every pixel. Luminance is worked out afresh in each, which beats storing it.
#include "cuda/io/aligned_reader.cuh"
#include "cuda/io/mosaic_reader.cuh"
#include "cuda/kernels/frame_walk.cuh"
#include "cuda/kernels/histogram.cuh"

namespace tonemap::cuda {
namespace {

constexpr int kThreads = 512;
constexpr int kBlocksPerMultiprocessor = 2;

template <class Reader>
struct EqualizeParams {
  Reader::Source source;
  DecodeParams decode;
  Rect region;  // in the field's own rows
  int bins;
  bool setup_on_device;
};

template <class Reader, class Take>
__device__ __forceinline__ void produce_stops(const EqualizeParams<Reader>& params, const DeviceState& state,
                                              const Line* transfer, Take take) {
  DecodeParams decode = Reader::known(params.decode);
  if (!Reader::kIsAligned && params.setup_on_device) decode.levels = state.setup.levels;
  FrameWalk<Reader::kWidth>(params.source.width(), params.source.height()).each([&](int x, int y) {
    const Reader reader(params.source, decode, x, y);
    const auto take_row = [&](int row) {
      const auto light = lanes::decode(decode, transfer, reader.row(row));
      // The aligned path is only taken for a whole frame of integers, so there every pixel counts.
      const auto stops = Reader::kIsAligned ? lanes::stops_above_black(lanes::weigh(decode.luminance, light))
                                            : lanes::measurable_stops(decode, light);
#pragma unroll
      for (int lane = 0; lane < Reader::kWidth; ++lane) {
        if (Reader::kIsAligned || (stops[lane] != kUnmeasurable && params.region.contains(x + lane, y + row))) {
          take(stops[lane]);
        }
      }
    };
    [[maybe_unused]] constexpr int kUnrolledRows = Reader::kUnrolledRows;
#pragma unroll kUnrolledRows
    for (int row = 0; row < 2; ++row) take_row(row);
  });
}

template <class Reader, EqualizePass kPass>
__global__ __launch_bounds__(kThreads, kBlocksPerMultiprocessor) void equalize_pass(
    const TONEMAP_GRID_CONSTANT EqualizeParams<Reader> params, DeviceState* state) {
  __shared__ LineTable transfer;
  block_copy<kThreads>(transfer, state->transfer);
  await_earlier_work();
  const auto produce = [&](auto take) { produce_stops<Reader>(params, *state, transfer.data(), take); };
  if constexpr (kPass == EqualizePass::kBins) {
    count_into_bins(state->equalize, params.bins, produce);
  } else {
    reduce_extremes(state->equalize, produce);
  }
}

template <class Reader>
void launch_with(const Queue& queue, const FramePlan& plan, const Picture& source, const Rect& region,
                 EqualizePass pass, DeviceState* state) {
  const EqualizeParams<Reader> params{typename Reader::Source(source), Reader::adapted(plan.pixel.decode, source),
                                      region, plan.bins, plan.finds_setup()};
  const bool fills = pass == EqualizePass::kBins;
  launch(queue, fills ? "count the histogram" : "reduce luminance",
         fills ? equalize_pass<Reader, EqualizePass::kBins> : equalize_pass<Reader, EqualizePass::kExtremes>,
         resident_blocks(queue, source, Reader::kWidth, kThreads, kBlocksPerMultiprocessor), kThreads, params, state);
}

}  // namespace

void launch_equalize_pass(const Queue& queue, const FramePlan& plan, const FieldPlan& field, EqualizePass pass,
                          DeviceState* state) {
  const auto field_row = [&](int frame_row) { return ceil_div(frame_row - field.first_row, field.row_step); };
  const int top = field_row(plan.region.y);
  const Picture& source = field.source;
  const Rect region{plan.region.x, top, plan.region.width, field_row(plan.region.bottom()) - top};
  const bool whole = !plan.pixel.decode.is_dolby && region == Rect{0, 0, source.width(), source.height()};
  if (whole && AlignedReader<std::uint8_t>::fits(source)) {
    launch_with<AlignedReader<std::uint8_t>>(queue, plan, source, region, pass, state);
  } else if (whole && AlignedReader<std::uint16_t>::fits(source)) {
    launch_with<AlignedReader<std::uint16_t>>(queue, plan, source, region, pass, state);
  } else if (MosaicReader::fits(source)) {
    launch_with<MosaicReader>(queue, plan, source, region, pass, state);
  } else {
    launch_with<AnyReader>(queue, plan, source, region, pass, state);
  }
}

}  // namespace tonemap::cuda
