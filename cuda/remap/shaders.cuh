// Every shader is shade(), specialised for a set of steps. With fewer branches, the compiler can spread the work of the
// special function units, which are the bottleneck, over the whole kernel.
#pragma once

#include "cuda/remap/tables.cuh"

namespace tonemap::cuda {

// A shader that always takes the steps in kAlways, and optionally those in kMaybe.
template <Steps kAlways, Steps kMaybe = 0>
struct Shader {
  static bool fits(Steps steps) { return (steps & ~kMaybe) == kAlways; }
  __device__ __forceinline__ static Steps known(Steps steps) { return kAlways | (steps & kMaybe); }
};

namespace shaders {

using namespace step;

inline constexpr Steps kVideo = kFromYuv | kTransfer;
inline constexpr Steps kToSdr = kCurve | kRollOff | kToGamma;
inline constexpr Steps kRare = kUnchanged | kMmr | kChromaMmr | kGrade;
inline constexpr Steps kOfGrey = kGrey | kCounts | kDecompand | kGaps | kStops | kPalette;

using Pq = Shader<kVideo | kToSdr>;
using PqLocal = Shader<kVideo | kToSdr | kLocal>;
using PqCube = Shader<kVideo | kToSdr | kCube>;
using PqEqualize = Shader<kVideo, kEqualize | kClip | kToGamma>;
using PqToHdr = Shader<kVideo | kCurve | kHighlights, kToPq | kToHlg>;
using Hlg = Shader<kVideo | kFromHlg | kToSdr>;
using Dolby = Shader<kFromDolby | kTransfer | kToSdr>;
using DolbyPhone = Shader<kFromDolby | kChromaMmr | kTransfer | kToSdr>;
using Hdr = Shader<kVideo | kCurve | kRollOff, kFromHlg | kToGamma | kToSrgb>;
using Camera = Shader<kVideo | kCurve | kLocal | kScaleCodes>;
using RgbCamera = Shader<kFromRgb | kTransfer | kCurve | kLocal | kScaleLight | kToSrgb>;
using Thermal = Shader<kGrey | kCounts | kCurve | kLocal, kGaps | kStops | kPalette>;
using Grey = Shader<kGrey | kCurve, (kOfGrey & ~kGrey) | kTransfer | kLocal>;
using Mosaic = Shader<kLinear | kCurve | kLocal | kRollOff, kToGamma | kToSrgb>;
using LinearRgb = Shader<kLinear | kGains | kCurve | kLocal | kRollOff, kToGamma | kToSrgb>;
using Color = Shader<0, ~(kRare | kOfGrey)>;
using Any = Shader<0, ~Steps{0}>;

}  // namespace shaders

// The GPU's implementation of the Run that shade() works on: one thread's pixels in one row.
template <int kCount>
class ThreadRun {
 public:
  __device__ __forceinline__ ThreadRun(const Pixels<kCount>& values, const GuidePlaces& places, const GuideGrid& grid,
                                       int x, int y)
      : places_(places), grid_(grid), x_(x), y_(y) {
    each_at(
        [&](Pixel& pixel, int lane) { pixel.signal = {values.first[lane], values.second[lane], values.third[lane]}; });
  }

  template <class Body>
  __device__ __forceinline__ void each(Body body) {
    each_at([&](Pixel& pixel, int) { body(pixel); });
  }

  __device__ __forceinline__ void find_guide() {
    const auto guide = guide_of<kCount>(places_, grid_, x_, y_);
    each_at([&](Pixel& pixel, int lane) { pixel.guide = {guide.kept[lane], guide.offset_stops[lane]}; });
  }

  __device__ __forceinline__ void find_columns() {
    each_at([&](Pixel& pixel, int lane) { pixel.column = static_cast<float>(x_ + lane); });
  }

  __device__ __forceinline__ Pixels<kCount> colors() {
    Pixels<kCount> rgb;
    each_at([&](Pixel& pixel, int lane) {
      rgb.first[lane] = pixel.color.first;
      rgb.second[lane] = pixel.color.second;
      rgb.third[lane] = pixel.color.third;
    });
    return rgb;
  }

 private:
  using Pixel = lanes::Shading<float>;

  template <class Body>
  __device__ __forceinline__ void each_at(Body body) {
#pragma unroll
    for (int lane = 0; lane < kCount; ++lane) body(pixels_[lane], lane);
  }

  std::array<Pixel, kCount> pixels_;
  const GuidePlaces& places_;
  const GuideGrid& grid_;
  int x_;
  int y_;
};

}  // namespace tonemap::cuda
