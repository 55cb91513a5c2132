// Equalisation's two passes over every pixel. Luminance is worked out afresh in each, which beats storing it.
#include "cuda/frame_walk.cuh"
#include "cuda/readers.cuh"
#include "cuda/value_tally.cuh"
#include "cuda/wide_reader.cuh"

namespace tonemap::cuda {
namespace {

constexpr int kThreads = 512;
constexpr int kBlocksPerMultiprocessor = 2;

template <class Reader>
struct TallyParams {
  Reader::Source source;
  DecodeParams decode;
  Rect region;  // in the field's own rows
  int bins;
};

template <class Reader, class Take>
__device__ __forceinline__ void produce_stops(const TallyParams<Reader>& params, const Line* transfer, Take take) {
  FrameWalk<Reader::kWidth>(params.source.width(), params.source.height()).each([&](int x, int y) {
    const Reader reader(params.source, x, y);
    const auto take_row = [&](int row) {
      const DecodeParams decode = Reader::kIsWide ? known_for_wide(params.decode) : params.decode;
      const auto light = lanes::decode(decode, transfer, reader.row(row));
      // The wide path is only taken for a whole frame of integers, so there every pixel counts.
      const auto stops = Reader::kIsWide ? lanes::stops_above_black(lanes::weigh(decode.luminance, light))
                                         : lanes::measurable_stops(decode, light);
#pragma unroll
      for (int lane = 0; lane < Reader::kWidth; ++lane) {
        if (Reader::kIsWide || (stops[lane] != kUnmeasurable && params.region.contains(x + lane, y + row))) {
          take(stops[lane]);
        }
      }
    };
    [[maybe_unused]] constexpr int kUnrolledRows = Reader::kIsWide ? 2 : 1;
#pragma unroll kUnrolledRows
    for (int row = 0; row < 2; ++row) take_row(row);
  });
}

template <class Reader, bool kCounts>
__global__ __launch_bounds__(kThreads, kBlocksPerMultiprocessor) void tally_pixels(
    const __grid_constant__ TallyParams<Reader> params, DeviceState* state) {
  __shared__ LineTable transfer;
  block_copy<kThreads>(transfer, state->transfer);
  await_earlier_work();
  const auto produce = [&](auto take) { produce_stops<Reader>(params, transfer.data(), take); };
  if constexpr (kCounts) {
    count_into_bins(state->equalize, params.bins, produce);
  } else {
    reduce_extremes(state->equalize, produce);
  }
}

template <class Reader>
void launch_with(const Queue& queue, const Picture& source, const DecodeParams& decode, const Rect& region, int bins,
                 DeviceState* state) {
  const TallyParams<Reader> params{typename Reader::Source(source),
                                   Reader::kIsWide ? wide_decode_params(decode, source) : decode, region, bins};
  const bool counts = bins > 0;
  launch(queue, counts ? "count the histogram" : "reduce luminance",
         counts ? tally_pixels<Reader, true> : tally_pixels<Reader, false>,
         resident_blocks(queue, source, Reader::kWidth, kThreads, kBlocksPerMultiprocessor), kThreads, params, state);
}

}  // namespace

void launch_tally_pixels(const Queue& queue, const FramePlan& plan, const FieldPlan& field, int bins,
                         DeviceState* state) {
  const auto field_row = [&](int frame_row) { return ceil_div(frame_row - field.first_row, field.row_step); };
  const int top = field_row(plan.region.y);
  const Rect region{plan.region.x, top, plan.region.width, field_row(plan.region.bottom()) - top};
  if (!is_wide(field.source) || region != Rect{0, 0, field.source.width(), field.source.height()}) {
    launch_with<AnyReader>(queue, field.source, plan.pixel.decode, region, bins, state);
  } else if (field.source.components[0].storage == Storage::kU8) {
    launch_with<WideReader<std::uint8_t>>(queue, field.source, plan.pixel.decode, region, bins, state);
  } else {
    launch_with<WideReader<std::uint16_t>>(queue, field.source, plan.pixel.decode, region, bins, state);
  }
}

}  // namespace tonemap::cuda
