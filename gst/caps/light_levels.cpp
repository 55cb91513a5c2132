#include "gst/caps/light_levels.h"

#include <algorithm>
#include <cmath>

#include "core/plan/output_plan.h"
#include "core/plan/step_plan.h"

namespace tonemap::gst {
namespace {

constexpr double kUnitsPerChromaticity = 50000;
constexpr double kUnitsPerNit = 10000;

GstVideoMasteringDisplayInfoCoordinates coordinates_of(const Chromaticity& color) {
  return {static_cast<guint16>(std::lround(color.x * kUnitsPerChromaticity)),
          static_cast<guint16>(std::lround(color.y * kUnitsPerChromaticity))};
}

// Whether PQ output would hold the same light as the input, as far as the input's MaxCLL tells.
bool keeps_pq_light(const Settings& settings, const VideoCaps& input) {
  const bool is_pq = input.format.colorimetry.transfer == Transfer::kPq && !input.format.is_dolby;
  const bool only_rolls_off =
      settings.method == Method::kAuto || settings.method == Method::kNatural || settings.method == Method::kNone;
  const bool is_plain = settings.exposure_stops == 0 && keeps_colors(settings) && settings.view == View::kPicture &&
                        !settings.show_scope && input.format.pixels->family != Family::kGray;
  const double content_nits = input.max_content_nits > 0 ? input.max_content_nits : kPqPeakNits;
  return is_pq && only_rolls_off && is_plain &&
         std::max(content_nits, settings.source_peak_nits) <= settings.target_peak_nits;
}

}  // namespace

LightLevels light_levels_of(const Settings& settings, const VideoCaps& input) {
  // These stages work on output codes, so their light may exceed the peak and MaxCLL is unknown.
  if (settings.lut || settings.sharpen_amount > 0 || settings.view == View::kGradient ||
      settings.border == Border::kConstant) {
    return {settings.target_peak_nits, 0};
  }
  const Transfer transfer = input.format.colorimetry.transfer;
  const bool ends_at_white = input.is_sdr() && transfer != Transfer::kCounts;
  return {settings.target_peak_nits,
          static_cast<int>(std::ceil(ends_at_white ? output_white_nits(settings) : settings.target_peak_nits)),
          keeps_pq_light(settings, input)};
}

void add_light_levels(GstCaps* caps, const LightLevels& levels, const GstCaps* input_caps, const VideoCaps& input) {
  GstStructure* fields = gst_caps_get_structure(caps, 0);
  const Colorimetry output = parse_output_caps(caps).format.colorimetry;
  if (levels.keeps_pq_light && output.transfer == Transfer::kPq &&
      output.primaries == input.format.colorimetry.primaries) {
    for (const char* field : {"mastering-display-info", "content-light-level"}) {
      const GValue* value = gst_structure_get_value(gst_caps_get_structure(input_caps, 0), field);
      if (value != nullptr && !gst_structure_has_field(fields, field)) gst_structure_set_value(fields, field, value);
    }
    return;
  }
  if (!gst_structure_has_field(fields, "mastering-display-info")) {
    const auto [red, green, blue, white] = output.primaries;
    const GstVideoMasteringDisplayInfo display{
        .display_primaries = {coordinates_of(red), coordinates_of(green), coordinates_of(blue)},
        .white_point = coordinates_of(white),
        .max_display_mastering_luminance = static_cast<guint32>(std::lround(levels.target_peak_nits * kUnitsPerNit)),
        .min_display_mastering_luminance = 1};
    gst_video_mastering_display_info_add_to_caps(&display, caps);
  }
  if (!gst_structure_has_field(fields, "content-light-level")) {
    // MaxFALL is left at 0 (unknown), because it is not known until the stream ends.
    const GstVideoContentLightLevel content{.max_content_light_level = static_cast<guint16>(levels.max_content_nits)};
    gst_video_content_light_level_add_to_caps(&content, caps);
  }
}

}  // namespace tonemap::gst
