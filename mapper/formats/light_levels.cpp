#include "mapper/formats/light_levels.h"

#include <algorithm>
#include <cmath>

#include "core/plan/output_plan.h"
#include "core/plan/step_plan.h"

namespace tonemap {
namespace {

constexpr double kLeastMasteringPeakNits = 5;  // the lowest that SMPTE ST 2086 allows
constexpr double kMasteringBlackNits = 0.0001;

// Some cameras write these numbers in the wrong unit.
bool is_possible(const MasteringDisplay& display) {
  return display.max_nits >= kLeastMasteringPeakNits && display.max_nits <= kPqPeakNits &&
         display.min_nits < display.max_nits;
}

bool is_possible(const ContentLight& content) {
  return content.max_nits <= kPqPeakNits &&
         content.max_average_nits <= (content.max_nits > 0 ? content.max_nits : kPqPeakNits);
}

// Whether the output holds the same light as the input, as far as the input's MaxCLL tells.
bool keeps_pq_light(const VideoFormat& input, const LightLevels& stated, const Colorimetry& output,
                    const Settings& settings) {
  const bool stays_pq = input.colorimetry.transfer == Transfer::kPq && output.transfer == Transfer::kPq &&
                        !input.is_dolby && input.colorimetry.primaries == output.primaries;
  const bool only_rolls_off =
      settings.method == Method::kAuto || settings.method == Method::kNatural || settings.method == Method::kNone;
  const bool is_plain = settings.exposure_stops == 0 && keeps_colors(settings) && settings.view == View::kPicture &&
                        !settings.show_scope && input.pixels->family != Family::kGray;
  const bool knows_peak = stated.content && stated.content->max_nits > 0 && is_possible(*stated.content);
  const double content_nits = knows_peak ? stated.content->max_nits : kPqPeakNits;
  return stays_pq && only_rolls_off && is_plain &&
         std::max(content_nits, settings.source_peak_nits) <= settings.target_peak_nits;
}

}  // namespace

LightLevels output_light_levels(const Reading& input, const LightLevels& stated, const Colorimetry& output,
                                const Settings& options) {
  if (!output.function().is_hdr()) return {};
  const Settings settings = treated_settings(options, input);
  const MasteringDisplay display{output.primaries, kMasteringBlackNits, settings.target_peak_nits};
  // These stages work on output codes, so their light may exceed the peak and MaxCLL is unknown.
  if (settings.lut || settings.sharpen_amount > 0 || settings.view == View::kGradient ||
      settings.border == Border::kConstant) {
    return {display, ContentLight{}};
  }
  if (keeps_pq_light(input.format, stated, output, settings)) {
    LightLevels kept = stated;
    if (kept.display && !is_possible(*kept.display)) kept.display = display;
    if (kept.content && !is_possible(*kept.content)) kept.content = ContentLight{};
    return kept;
  }
  const bool ends_at_white =
      input.is_sdr() && !input.may_be_hdr() && input.format.colorimetry.transfer != Transfer::kCounts;
  // MaxFALL is not known until the stream ends.
  const double peak_nits = ends_at_white ? output_white_nits(settings) : settings.target_peak_nits;
  return {display, ContentLight{static_cast<int>(std::ceil(peak_nits))}};
}

}  // namespace tonemap
