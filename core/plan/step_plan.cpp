#include "core/plan/step_plan.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace tonemap {
namespace {

using namespace step;

Steps decoding_steps(const DecodeParams& decode, bool uses_quick_paths) {
  if (decode.is_mosaic) return kLinear;
  if (decode.is_rgb && decode.transfer == Transfer::kLinear) return kLinear | kGains;
  if (decode.is_dolby) {
    if (decode.dolby.has_chroma_mmr && uses_quick_paths) return kFromDolby | kTransfer | kChromaMmr;
    return kFromDolby | kTransfer | (std::ranges::any_of(decode.dolby.has_mmr, std::identity{}) ? kMmr : 0);
  }
  const Steps signal = decode.is_rgb ? kFromRgb : kFromYuv;
  if (decode.transfer == Transfer::kCounts) {
    return signal | kCounts | kGaps | kStops | (decode.decompanding.knees > 0 ? kDecompand : 0);
  }
  if (decode.transfer == Transfer::kCameraLog && !decode.level_is_max_rgb) return signal | kTransfer | kCameraGamut;
  return signal | kTransfer | (decode.transfer == Transfer::kHlg ? kFromHlg : 0);
}

Steps tone_steps(const RenderParams& render) {
  if (render.rendering == Rendering::kEqualize) return kEqualize | kClip;
  if (render.rendering != Rendering::kCurve) return kClip;
  const Steps curve = kCurve | (render.local_contrast ? kLocal : 0);
  if (render.keeps_highlights) return curve;
  if (render.kind == SceneKind::kHdr) return curve | kRollOff;
  return curve | kSdrColor | (render.dehazes ? kDehaze : 0);
}

Steps encoding_step(const PixelParams& pixel) {
  if (pixel.render.wraps_sdr_in_hdr) return kToGamma;
  if (pixel.encode.transfer == Transfer::kPq) return kToPq;
  if (pixel.encode.transfer == Transfer::kHlg) return kToHlg;
  return pixel.encode.transfer == Transfer::kSrgb ? kToSrgb : kToGamma;
}

Steps grading_steps(const RenderPlan& render, const Settings& settings, bool is_grey) {
  if (!render.pixel.render.grades) return 0;
  const bool only_tables = settings.view == View::kPicture && !render.pixel.render.wraps_sdr_in_hdr;
  if (only_tables && is_grey && !render.lut) return kPalette;
  return only_tables && !render.palette && render.lut->cubic && !render.shaper ? kCube : kGrade;
}

}  // namespace

Steps plan_steps(const StreamConfig& config, const AnalysisPlan& analysis, const RenderPlan& render,
                 const Settings& settings) {
  const PixelParams& pixel = render.pixel;
  const Colorimetry& from = config.input.colorimetry;
  const Colorimetry& to = config.output.colorimetry;
  Steps steps = decoding_steps(pixel.decode, config.uses_quick_paths) | tone_steps(pixel.render) | encoding_step(pixel);
  if (pixel.render.keeps_highlights) steps |= kHighlights;
  if ((steps & kLocal) != 0 && render.scaling == Scaling::kCodesFirst) steps |= kScaledGuide;
  if (!config.uses_quick_paths) return steps | (pixel.render.grades ? kGrade : 0);

  const bool is_plain = keeps_colors(settings) && (steps & (kCurve | kToGamma | kDehaze)) == (kCurve | kToGamma);
  const bool is_grey = is_plain && analysis.input.family == Family::kGray && !(steps & kFromHlg);
  steps |= grading_steps(render, settings, is_grey);
  // grade() needs the light of all three channels.
  if (is_grey && !(steps & kGrade)) {
    return kGrey | (steps & ~(kFromYuv | kCameraGamut | kRollOff | kSdrColor | kToGamma));
  }
  // The `adaptive` curve keeps black at black, so without a change of primaries each pixel needs only a gain.
  const bool needs_only_gain =
      keeps_colors(settings) && (steps & (kTransfer | kSdrColor | kDehaze)) == (kTransfer | kSdrColor) &&
      analysis.scene.method == Method::kAdaptive && from.primaries == to.primaries && !pixel.render.wraps_sdr_in_hdr;
  if (!needs_only_gain) return steps;
  const bool same_gamma =
      from.transfer == Transfer::kGamma && to.transfer == Transfer::kGamma && from.gamma == to.gamma;
  return same_gamma ? kScaleCodes | (steps & ~(kSdrColor | kToGamma)) : kScaleLight | (steps & ~kSdrColor);
}

void stop_at_light(PixelParams& pixel) {
  // The HLG encoding dims some colours, and counts ignore the output's transfer, so both are part of the picture.
  constexpr Steps kNeedCodes = kUnchanged | kGrey | kCounts | kEqualize | kToHlg | kPalette | kCube | kGrade;
  if (pixel.steps & kNeedCodes) {
    pixel.steps |= kBackToLight;
    pixel.scaled_encode.share_of_range = 1;
    return;
  }
  pixel.steps &= ~kAnyEncoding;
}

void describe_plan(const FramePlan& plan, FramePath& path) {
  constexpr auto kShortcuts = std::to_array<std::pair<Steps, std::string_view>>({{kUnchanged, "unchanged"},
                                                                                 {kPalette, "grey-palette"},
                                                                                 {kGrey, "grey"},
                                                                                 {kScaleCodes, "gain-on-codes"},
                                                                                 {kScaleLight, "gain-on-light"},
                                                                                 {kCube, "cube-only"},
                                                                                 {kChromaMmr, "one-piece-mmr"}});
  path.method = plan.analysis.scene.method;
  for (const auto& [step, name] : kShortcuts) {
    if ((plan.render.pixel.steps & step) != 0 && path.shader_shortcut.empty()) path.shader_shortcut = name;
  }
}

}  // namespace tonemap
