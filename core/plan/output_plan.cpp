#include "core/plan/output_plan.h"

#include <cmath>

#include "core/pixel/lanes.h"
#include "core/sensor/sensor_plan.h"

namespace tonemap {
namespace {

// The HLG system gamma of BT.2100, using its extended formula for displays outside 400 to 2000 nits.
double hlg_system_gamma(double peak_nits) {
  const double ratio = peak_nits / kHlgPeakNits;
  if (peak_nits >= 400 && peak_nits <= 2000) return kHlgSystemGamma + (0.42 * std::log10(ratio));
  return kHlgSystemGamma * std::pow(1.111, std::log2(ratio));
}

}  // namespace

Palette palette_of(const Settings& settings, const VideoFormat& input) {
  if (settings.view == View::kFalseColor) return Palette::kTurbo;
  return input.pixels->family == Family::kGray ? settings.palette : Palette::kGray;
}

OutputRange output_range(const Settings& settings, const StreamPlan& stream) {
  if (!stream.output.colorimetry.function().is_hdr()) return OutputRange::kSdr;
  if (palette_of(settings, stream.input) != Palette::kGray || settings.method == Method::kEqualize ||
      settings.lut_gives_sdr) {
    return OutputRange::kCodesInHdr;
  }
  return stream.kind == SceneKind::kSdr ? OutputRange::kSdrInHdr : OutputRange::kHdr;
}

Method resolve_method(const Settings& settings, const VideoFormat& input, const Colorimetry& output) {
  if (settings.method != Method::kAuto) return settings.method;
  // Input with an absolute scale uses `natural`, which keeps its light as far as the output allows.
  if (input.colorimetry.function().is_hdr()) return Method::kNatural;
  if (!output.function().is_hdr() || has_counts(input)) return Method::kAdaptive;
  if (input.pixels->is_float() && input.colorimetry.transfer == Transfer::kLinear) return Method::kNatural;
  // SDR is only converted to HDR. `natural` leaves it as it is too, and unlike `none` it can dehaze.
  return settings.dehaze > 0 ? Method::kNatural : Method::kNone;
}

double signal_peak_nits(const Settings& settings, const Colorimetry& input, const Colorimetry& output) {
  const bool stays_hlg = input.transfer == Transfer::kHlg && output.transfer == Transfer::kHlg;
  return stays_hlg && settings.method == Method::kNone ? kHlgPeakNits : settings.target_peak_nits;
}

double output_white_nits(const Settings& settings) {
  return std::min(settings.reference_white_nits, settings.target_peak_nits);
}

EncodeParams plan_encoding(const Settings& settings, const Colorimetry& output, OutputRange range, bool is_counts) {
  // Counts are not light, so for SDR output their curve gives the code directly, whatever the output's transfer
  // function.
  const bool is_own_code = is_counts && range == OutputRange::kSdr;
  const double top_nits = range == OutputRange::kHdr ? settings.target_peak_nits : output_white_nits(settings);
  const double range_nits = output.transfer == Transfer::kPq ? kPqPeakNits : settings.target_peak_nits;
  return {.transfer = is_own_code ? Transfer::kGamma : output.transfer,
          .inverse_gamma = static_cast<float>(1 / (is_own_code ? kDisplayGamma : output.gamma)),
          .share_of_range = static_cast<float>(top_nits / range_nits),
          .hlg_exponent = static_cast<float>((1 / hlg_system_gamma(settings.target_peak_nits)) - 1),
          .luminance = narrowed(luminance_weights(output.primaries)),
          .monochrome = settings.view == View::kGradient,
          .luma = narrowed(Vector3{output.kr, 1 - output.kr - output.kb, output.kb}),
          .cb_per_blue = static_cast<float>(0.5 / (1 - output.kb)),
          .cr_per_red = static_cast<float>(0.5 / (1 - output.kr))};
}

bool spans_whole_signal(const Settings& settings, const Colorimetry& output) {
  if (output.transfer == Transfer::kPq) return settings.target_peak_nits == kPqPeakNits;
  // HLG has codes above white, which exceed any peak.
  return output.transfer != Transfer::kHlg;
}

float white_code(const Settings& settings, const Colorimetry& output) {
  if (!output.function().is_hdr()) return 1;
  return lanes::encode(plan_encoding(settings, output, OutputRange::kSdrInHdr, false), lanes::Triple<float>{1, 1, 1})
      .second;
}

}  // namespace tonemap
