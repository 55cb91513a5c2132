// The two passes of equalisation over every pixel. Each computes luminance again, which is quicker than storing it.
#include "cuda/analysis/histogram.cuh"
#include "cuda/frame_walk.cuh"
#include "cuda/io/aligned_reader.cuh"
#include "cuda/io/mosaic_reader.cuh"

namespace tonemap::cuda {
namespace {

constexpr int kEqualizeThreads = 512;
constexpr int kEqualizeBlocksPerMultiprocessor = 2;

template <class Reader>
struct EqualizeParams {
  Reader::Source source;
  DecodeParams decode;
  SensorLevels levels;
  Strip strip;
  Rect region;  // in the field's own rows
  int bins;
  bool setup_on_device;
  Component alpha;  // its plane is null unless transparent pixels are skipped
};

// The stops above black of a run. The aligned path only handles whole Y'CbCr frames, so it tests no pixel for
// exclusion.
template <bool kIsAligned, int kCount>
__device__ __forceinline__ Floats<kCount> stops_of(const DecodeParams& decode, const SensorLevels& levels,
                                                   const Line* transfer, const Pixels<kCount>& values) {
  if constexpr (kIsAligned) {
    Pixels<kCount> light = lanes::interpolate_each(transfer, lanes::yuv_to_rgb(decode.matrix, values));
    if (decode.transfer == Transfer::kHlg) light = lanes::hlg_display_light(decode, light);
    return lanes::stops_above_black(lanes::weigh(decode.luminance, light));
  } else {
    return lanes::measurable_stops(decode, lanes::decode(decode, levels, transfer, values));
  }
}

template <class Reader, class Take>
__device__ __forceinline__ void produce_stops(const EqualizeParams<Reader>& params, const DeviceState& state,
                                              const Line* transfer, Take take) {
  const SensorLevels levels = params.setup_on_device ? state.setup.levels : params.levels;
  const auto is_metered = [&](int x, int y) {
    return params.region.contains(x, y) && (params.alpha.plane == nullptr || !is_transparent(params.alpha, x, y));
  };
  const FrameWalk<Reader::kWidth> walk(params.strip);
  for (Point at = walk.first(); walk.holds(at); at = walk.after(at)) {
    const int x = at.x;
    const int y = at.y;
    Reader reader(params.source, params.decode, levels, x, y);
    const auto take_row = [&](int row) {
      const auto stops = stops_of<Reader::kIsAligned>(params.decode, levels, transfer, reader.row(row));
#pragma unroll
      for (int lane = 0; lane < Reader::kWidth; ++lane) {
        if (Reader::kIsAligned || (stops[lane] != kUnmeasurable && is_metered(x + lane, y + row))) take(stops[lane]);
      }
    };
    [[maybe_unused]] constexpr int kUnrolledRows = Reader::kUnrolledRows;
#pragma unroll kUnrolledRows
    for (int row = 0; row < 2; ++row) take_row(row);
  }
}

template <class Reader, EqualizePass kPass>
__global__ __launch_bounds__(kEqualizeThreads, kEqualizeBlocksPerMultiprocessor) void equalize_pass(
    const TONEMAP_GRID_CONSTANT EqualizeParams<Reader> params, DeviceState* state) {
  __shared__ LineTable transfer;
  block_copy<kEqualizeThreads>(transfer, state->transfer);
  wait_for_previous_kernel();
  const auto produce = [&](auto take) { produce_stops<Reader>(params, *state, transfer.data(), take); };
  if constexpr (kPass == EqualizePass::kBins) {
    count_into_bins(state->equalize, params.bins, produce);
  } else {
    reduce_extremes(state->equalize, produce);
  }
}

template <class Reader>
void launch_with(const Queue& queue, const AnalysisPlan& plan, const Picture& source, const Rect& region,
                 EqualizePass pass, DeviceState* state) {
  const Strip strip{0, source.width(), source.height()};
  const EqualizeParams<Reader> params{typename Reader::Source(source),
                                      plan.decode,
                                      plan.setup.levels,
                                      strip,
                                      region,
                                      plan.bins,
                                      plan.finds_setup(),
                                      plan.skips_transparent ? source.components[3] : Component{}};
  const bool fills = pass == EqualizePass::kBins;
  launch(queue, Reader::kIsAligned ? "equalize/420" : "equalize",
         fills ? equalize_pass<Reader, EqualizePass::kBins> : equalize_pass<Reader, EqualizePass::kExtremes>,
         resident_blocks(queue, strip, Reader::kWidth, kEqualizeBlocksPerMultiprocessor), kEqualizeThreads, params,
         state);
}

}  // namespace

void launch_equalize_pass(const Queue& queue, const AnalysisPlan& plan, const Field& field, EqualizePass pass,
                          DeviceState* state) {
  const auto field_row = [&](int frame_row) { return ceil_div(frame_row - field.first_row, field.row_step); };
  const int top = field_row(plan.region.y);
  const Picture& source = field.source;
  const Rect region{plan.region.x, top, plan.region.width, field_row(plan.region.bottom()) - top};
  const bool whole = queue.uses_quick_paths && !plan.decode.is_dolby && !plan.decode.level_is_max_rgb &&
                     !plan.skips_transparent && source.width() % kVectorPixels == 0 &&
                     region == Rect{0, 0, source.width(), source.height()};
  if (whole && AlignedReader<std::uint8_t>::fits(source)) {
    launch_with<AlignedReader<std::uint8_t>>(queue, plan, source, region, pass, state);
  } else if (whole && AlignedReader<std::uint16_t>::fits(source)) {
    launch_with<AlignedReader<std::uint16_t>>(queue, plan, source, region, pass, state);
  } else if (AnyMosaicReader::fits(source)) {
    launch_with<AnyMosaicReader>(queue, plan, source, region, pass, state);
  } else {
    launch_with<AnyReader>(queue, plan, source, region, pass, state);
  }
}

}  // namespace tonemap::cuda
