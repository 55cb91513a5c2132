// Every shader is shade(), specialised for a set of steps. With fewer branches, the compiler can spread the work of the
// special function units, which are the bottleneck, over the whole kernel.
#pragma once

#include "cuda/render/float_shader.cuh"

namespace tonemap::cuda::shaders {

using namespace step;

inline constexpr Steps kVideo = kFromYuv | kTransfer;
inline constexpr Steps kToSdr = kCurve | kRollOff | kToGamma;
inline constexpr Steps kRare = kUnchanged | kMmr | kChromaMmr | kGrade | kBackToLight;
inline constexpr Steps kOfGrey = kGrey | kCounts | kDecompand | kGaps | kStops | kPalette;

using Pq = Shader<kVideo | kToSdr>;
using PqLocal = Shader<kVideo | kToSdr | kLocal>;
using PqCube = Shader<kVideo | kToSdr | kCube>;
using PqEqualize = Shader<kVideo, kEqualize | kClip | kToGamma>;
using PqToHdr = Shader<kVideo | kCurve | kHighlights, kToPq | kToHlg>;
using Hlg = Shader<kVideo | kFromHlg | kToSdr>;
using Log = Shader<kVideo | kCameraGamut | kToSdr>;
using Dolby = Shader<kFromDolby | kTransfer | kToSdr>;
using DolbyPhone = Shader<kFromDolby | kChromaMmr | kTransfer | kToSdr>;
using Hdr = Shader<kVideo | kCurve | kRollOff, kFromHlg | kCameraGamut | kToGamma | kToSrgb>;
using Convert = Shader<kUnchanged | kClip>;
using Camera = Shader<kVideo | kCurve | kLocal | kScaleCodes>;
using RgbCamera = Shader<kFromRgb | kTransfer | kCurve | kLocal | kScaleLight | kToSrgb>;
using Thermal = Shader<kGrey | kCounts | kCurve | kLocal, kGaps | kStops | kPalette>;
using Grey = Shader<kGrey | kCurve, (kOfGrey & ~kGrey) | kTransfer | kLocal | kScaledGuide>;
using Mosaic = Shader<kLinear | kCurve | kLocal | kRollOff, kToGamma | kToSrgb>;
using LinearRgb = Shader<kLinear | kGains | kCurve | kLocal | kRollOff, kToGamma | kToSrgb>;
using AnyColor = Shader<0, ~(kRare | kOfGrey)>;
using Any = Shader<0, ~Steps{0}>;

}  // namespace tonemap::cuda::shaders
