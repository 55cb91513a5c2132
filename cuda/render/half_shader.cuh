// The default picture of HDR video, with the gamut mapping in half precision, two pixels to an instruction. That
// is exact enough for 8-bit Y'CbCr alone. The EOTF, the curve and the encoding are tables without interpolation.
#pragma once

#include "core/plan/table_shading.h"
#include "cuda/halves.cuh"
#include "cuda/render/tables.cuh"

namespace tonemap::cuda {

// With kEncodes this shader gives output codes through colors(). Without, it gives display light through half_light().
template <bool kEncodes, bool kHasCameraGamut = false>
class HalfShader {
  static constexpr int kLightNodes = 8192;  // an eighth of a 10-bit code apart
  static constexpr float kTopLight = 0x1p14F;
  static constexpr unsigned kTopLightBits = 0x7400;
  static constexpr unsigned kOneBits = 0x3C00;
  // The other two tables are indexed by the bits of a half, less some low ones. So their steps are even in stops.
  static constexpr unsigned kCurveShift = 3;
  static constexpr unsigned kCodeShift = 2;
  static constexpr int kCurveNodes = (kTopLightBits >> kCurveShift) + 4;  // rounding may take a level past the top
  static constexpr int kCodeNodes = kEncodes ? (kOneBits >> kCodeShift) + 4 : 4;

 public:
  static constexpr float kHalfWhite = 1;

  struct Params {
    Params(const FramePlan& plan, const FieldPlan& /*field*/)
        : Params(plan.render.pixel, plan.render.pixel.decode.channel_level) {}
    Params(const PixelParams& pixel, float unit)
        : matrix(pixel.decode.matrix),
          input_luminance(pixel.decode.luminance, unit),
          to_output{lanes::UnitWeights(pixel.render.to_output[0], unit),
                    lanes::UnitWeights(pixel.render.to_output[1], unit),
                    lanes::UnitWeights(pixel.render.to_output[2], unit)},
          output_luminance(pixel.render.luminance),
          level_of(pixel),
          encode(pixel.encode) {}

    ChromaToRgb matrix;
    lanes::UnitWeights input_luminance;
    std::array<lanes::UnitWeights, 3> to_output;
    lanes::UnitWeights output_luminance;
    LevelOfShare level_of;
    EncodeParams encode;
  };

  struct Shared {
    Table<__half, kLightNodes> light;
    Table<Halves, kCurveNodes> curve;  // the output luminance, and the whitening
    Table<float, kCodeNodes> codes;
  };

  static Fit fits(const Queue& queue, const FramePlan& plan, int /*run_width*/) {
    constexpr Steps kMoreSteps =
        (kEncodes ? step::kToGamma | step::kToSrgb : 0) | (kHasCameraGamut ? step::kCameraGamut : 0);
    return needs(queue.has_quick_halves && suits_table_shading(plan.render, kMoreSteps), Obstacle::kSettings);
  }

  // As Shader::load(). Most of the work on the tables is done while the analysis still runs.
  template <int kThreads, class Await>
  __device__ __forceinline__ static HalfShader load(const Params& params, const DeviceState& state, Shared& shared,
                                                    Await await) {
    for_own_nodes<kThreads, kLightNodes>([&](int node, int /*turn*/) {
      shared.light[node] = __float2half(
          kTopLight * lanes::interpolate(state.transfer.data(), static_cast<float>(node) / (kLightNodes - 1)));
    });
    if (kEncodes) {
      for_own_nodes<kThreads, kCodeNodes>(
          [&](int node, int /*turn*/) { shared.codes[node] = code_at(params.encode, node); });
    }
    Floats<ceil_div(kCurveNodes, kThreads)> positions;
    for_own_nodes<kThreads, kCurveNodes>([&](int node, int turn) {
      positions[turn] = lanes::light_position(params.level_of(middle_of<kCurveShift>(node) / kTopLight));
    });
    await();
    const Line whitening = state.tables.whitening;
    const HalfShader shader(params, shared, state.tables.look);
    for_own_nodes<kThreads, kCurveNodes>([&](int node, int turn) {
      shared.curve[node] = {lanes::interpolate(state.tables.curve.data(), positions[turn]),
                            lanes::whitening_at(whitening, positions[turn])};
    });
    __syncthreads();
    return shader;
  }

  // Only a mosaic's reader uses the last two parameters.
  template <class Reader>
  __device__ __forceinline__ Reader read(const Reader::Source& source, int x, int y) const {
    return Reader(source, DecodeParams{}, SensorLevels{}, x, y);
  }

  template <int kCount>
  __device__ __forceinline__ HalfPixels<kCount> half_light(const Pixels<kCount>& values, int /*x*/, int /*y*/) const {
    const Pixels<kCount> signal = lanes::yuv_to_rgb(params_.matrix, values);
    HalfPixels<kCount> light;
#pragma unroll
    for (int lane = 0; lane < kCount; lane += 2) {
      const auto decoded = [&](const Floats<kCount>& run) {
        return Halves(__halves2half2(light_of(run[lane]), light_of(run[lane + 1])));
      };
      light[lane / 2] = map_pair({decoded(signal.first), decoded(signal.second), decoded(signal.third)});
    }
    return light;
  }

  template <int kCount>
  __device__ __forceinline__ Pixels<kCount> colors(const Pixels<kCount>& values, int x, int y) const {
    const HalfPixels<kCount> light = half_light(values, x, y);
    const auto encoded = [&](Halves lanes::Triple<Halves>::* channel) {
      return Floats<kCount>::of(
          [&](int lane) { return entry_of<kCodeShift>(shared_.codes, light[lane / 2].*channel, lane % 2); });
    };
    using Pair = lanes::Triple<Halves>;
    return {encoded(&Pair::first), encoded(&Pair::second), encoded(&Pair::third)};
  }

 private:
  struct Look {
    Halves vibrance;
    Halves knee_softness;
    Halves warmth;
  };

  __device__ __forceinline__ HalfShader(const Params& params, const Shared& shared, const ColorLook& look)
      : params_(params),
        shared_(shared),
        look_{Halves(look.vibrance), Halves(look.knee_softness), Halves(look.warmth)} {}

  template <int kThreads, int kCount, class Visit>
  __device__ __forceinline__ static void for_own_nodes(Visit visit) {
#pragma unroll
    for (int first = 0; first < kCount; first += kThreads) {
      if (first + kThreads <= kCount || first + thread_index() < kCount) {
        visit(first + thread_index(), first / kThreads);
      }
    }
  }

  // The mean of the halves that share a node. The first node is black.
  template <unsigned kShift>
  __device__ __forceinline__ static float middle_of(unsigned node) {
    return node == 0 ? 0 : (half_to_float(node << kShift) + half_to_float(((node + 1) << kShift) - 1)) / 2;
  }

  // White may have been rounded down into the node below it, and must still give the code of white.
  __device__ __forceinline__ static float code_at(const EncodeParams& encode, unsigned node) {
    if (node + 1 >= kOneBits >> kCodeShift) return 1;
    const Color light = lanes::grey(middle_of<kCodeShift>(node));
    return (encode.transfer == Transfer::kSrgb ? lanes::encode_srgb(encode, light)
                                               : lanes::raise_each(light, encode.inverse_gamma))
        .first;
  }

  // The four-byte entry for one of a pair of halves. One mask turns both into byte offsets, and drops the sign of a
  // zero.
  template <unsigned kShift, class Entries>
  __device__ __forceinline__ static auto entry_of(const Entries& table, Halves pair, int place) {
    const unsigned offsets = (pair.bits() >> (kShift - 2)) & (((0x7FFFU >> kShift) << 2U) * 0x10001U);
    const unsigned offset = place == 0 ? offsets & 0xFFFFU : offsets >> 16U;
    return *reinterpret_cast<const Entries::value_type*>(reinterpret_cast<const char*>(table.data()) + offset);
  }

  __device__ __forceinline__ __half light_of(float signal) const {
    return shared_.light[lanes::nearest_whole(signal, kLightNodes - 1)];
  }

  __device__ __forceinline__ lanes::Triple<Halves> map_pair(const lanes::Triple<Halves>& light) const {
    Halves level = weigh(params_.input_luminance, light);
    if (kHasCameraGamut) level = lanes::bounded_luminance(level, light, kTopLight);
    const unsigned first = entry_of<kCurveShift>(shared_.curve, level, 0).bits();
    const unsigned second = entry_of<kCurveShift>(shared_.curve, level, 1).bits();
    const Halves luminance = Halves::of_bits(__byte_perm(first, second, 0x5410));
    const Halves whitening = Halves::of_bits(__byte_perm(first, second, 0x7632));
    // The roll-off squares colours, so they are first brought near 1. Any factor will do, as it scales them again.
    const Halves factor = Halves::of_bits((2 * kOneBits * 0x10001U) - level.bits());
    const lanes::Triple<Halves> near_one{light.first * factor, light.second * factor, light.third * factor};
    lanes::Triple<Halves> color = lanes::enrich_within_gamut(look_, lanes::transform(params_.to_output, near_one));
    const Halves shown = lanes::roll_off(params_.output_luminance, look_, color, luminance);
    return lanes::whiten(look_, color, whitening, luminance, shown);
  }

  const Params& params_;
  const Shared& shared_;
  Look look_;
};

}  // namespace tonemap::cuda
