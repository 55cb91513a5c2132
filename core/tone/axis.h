// The axis on which histograms and curves are kept, and the tables that the pixel loop reads.
#pragma once

#include <array>

#include "core/base/line_table.h"
#include "core/base/portable.h"
#include "core/settings/settings.h"

namespace tonemap {

// The position of a level is proportional to log2(1 + level / kBlackOffset), so black is at 0. The axis length puts
// white exactly on a node, where interpolation is exact. The axis ends at 1690 times white.
inline constexpr float kBlackOffset = 1e-4F;
inline constexpr int kWhiteNode = 566;
inline constexpr float kWhiteStops = 13.2878566F;
inline constexpr float kLightAxisStops = kWhiteStops * kLastNode / kWhiteNode;

// With white at 203 nits, levels below 0.01 nit count as black and are ignored. Levels from there to 0.1 nit may be a
// dark scene, or letterbox bars that are not quite black.
inline constexpr int kFirstDarkNode = 25;
inline constexpr int kFirstLitNode = 109;

// A linear axis of counts has no stops; its slopes and thresholds treat it as this many.
inline constexpr float kCountAxisStops = 8;

enum class AxisKind : std::uint8_t {
  kLight,
  kLightCounts,  // like kLight, applied to (level - low_level) * position_per_level * top_light
  kLinear,
};

// An empty stretch of a linear axis, most of which is left out.
struct Gap {
  float start_level;
  float inverse_length;
  float removed_level;  // the length that is cut out; 0 if this gap is unused
};

// Maps levels to positions. A zeroed struct is the logarithmic axis of light.
struct Axis {
  AxisKind kind;
  float low_level;  // the level at position 0, after gaps are closed
  float position_per_level;
  std::array<Gap, 4> gaps;  // longest first
  float top_light;          // for kLightCounts, the light at the top of the sensor's range

  TONEMAP_SHARED bool is_linear() const { return kind == AxisKind::kLinear; }
  TONEMAP_SHARED bool has_gaps() const { return gaps[0].removed_level > 0; }
  TONEMAP_SHARED float stops() const { return is_linear() ? kCountAxisStops : kLightAxisStops; }

  TONEMAP_SHARED float level(float position) const {
    if (is_linear()) return with_gaps(low_level + (position / position_per_level));
    const float light = kBlackOffset * (exp2f(position * kLightAxisStops) - 1);
    return kind == AxisKind::kLight ? light : low_level + counts_of_light(light);
  }

  // Converts light to counts above black, as a fraction of full scale.
  TONEMAP_SHARED float counts_of_light(float light) const { return light / (position_per_level * top_light); }

  TONEMAP_SHARED void shift(float offset_level) {
    low_level += offset_level;
    for (Gap& gap : gaps) gap.start_level += offset_level;
  }

  TONEMAP_SHARED static Axis between(float low_level, float high_level) {
    return {AxisKind::kLinear, low_level, 1 / (high_level - low_level)};
  }

 private:
  // Undoes close_gaps().
  TONEMAP_SHARED float with_gaps(float closed_level) const {
    float level = closed_level;
    for (const Gap& gap : gaps) {
      if (gap.removed_level == 0) break;
      float closed_start = gap.start_level;
      for (const Gap& other : gaps) closed_start -= other.start_level < gap.start_level ? other.removed_level : 0;
      level += gap.removed_level * ramp(closed_level - closed_start, 0, (1 / gap.inverse_length) - gap.removed_level);
    }
    return level;
  }
};

// Where the bins of `equalize` lie, in stops above black.
struct BinRange {
  float low_stops;
  float bins_per_stop;  // 0 for a constant frame
  float last_bin;
};

// The strength of the HDR look's colour adjustments. core/pixel/tuning.h explains each.
struct ColorLook {
  float vibrance;
  float knee_softness;
  float warmth;
};

// The curve that was shown before an estimate of the sensor changed. See core/analysis/fade.h.
struct FadingCurve {
  Axis latest_axis;  // that of the counts of the latest frame
  Axis axis;
  float share;
  Table<float, kNodes> codes;
};

// The tables that the shader reads. They are rebuilt for each frame, on the GPU if it is used.
struct ToneTables {
  LineTable curve;                   // position to output luminance
  Table<float, kNodes> detail;       // stops of output per stop of local detail
  Table<float, kMaxBins> bin_codes;  // the output code of each bin of `equalize`
  Axis axis;
  BinRange bins;
  float veil_level;  // the level of haze that dehazing subtracts from SDR colours
  Line whitening;    // how far bright colours are desaturated, from 0 to 1, as a function of position
  ColorLook look;
  FadingCurve fading;
};

}  // namespace tonemap
