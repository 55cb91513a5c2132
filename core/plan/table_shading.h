// What the quick shaders of HDR video have in common. They look the EOTF and the curve up in fine
// tables without interpolation, and know a pixel's light only as a share of the input's highest.
#pragma once

#include <algorithm>
#include <cmath>

#include "core/plan/frame_plan.h"

namespace tonemap {

// Whether the output is 8-bit Y'CbCr, or half floats that each average many pixels.
inline bool hides_table_rounding(const RenderPlan& plan) {
  constexpr int kLeastReduction = 4;
  const Picture& output = plan.fields()[0].target;
  if (output.family == Family::kYuv) return output.components[0].storage == Storage::kU8;
  const Picture& input = plan.fields()[0].source;
  const Size size = plan.fields()[0].target.size();
  return output.components[0].storage == Storage::kF16 && input.width() >= kLeastReduction * size.width &&
         input.height() >= kLeastReduction * size.height;
}

// Whether a frame is the default picture of HDR video, for an output that is too coarse to show their rounding.
// `more_steps` are those that the shader can take besides the usual ones.
inline bool suits_table_shading(const RenderPlan& plan, Steps more_steps) {
  using namespace step;
  const PixelParams& pixel = plan.pixel;
  const auto keeps_grey_and_range = [&](const Weights& row) {
    constexpr float kMostGain = 4;  // squares of larger colours could overflow a half float
    const float unit = pixel.decode.channel_level;
    return std::abs(row[0] + row[1] + row[2] - unit) < 1e-4F * unit &&
           std::abs(row[0]) + std::abs(row[1]) + std::abs(row[2]) < kMostGain * unit;
  };
  // Sharpening and the gradient would amplify the rounding.
  return (pixel.steps & ~(kFromHlg | more_steps)) == (kFromYuv | kTransfer | kCurve | kRollOff) &&
         hides_table_rounding(plan) && plan.fields()[0].pass_count == 0 &&
         std::ranges::all_of(pixel.render.to_output, keeps_grey_and_range);
}

// The level of a pixel, from the luminance of its light as the EOTF table gives it. Only the ratios of its channels
// matter to the gamut mapping, so the OOTF of HLG acts here alone.
struct LevelOfShare {
  explicit LevelOfShare(const PixelParams& pixel)
      : top_level(pixel.decode.channel_level),
        system_gamma(pixel.steps & step::kFromHlg ? static_cast<float>(kHlgSystemGamma) : 1) {}

  TONEMAP_SHARED float operator()(float share) const { return top_level * power(share, system_gamma); }

  float top_level;
  float system_gamma;
};

}  // namespace tonemap
