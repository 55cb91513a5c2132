// What is known about the scene: the settings for one frame, and the profile from which its curve follows.
#pragma once

#include <array>
#include <cstdint>

#include "core/settings/settings.h"
#include "core/tone/axis.h"

namespace tonemap {

enum class SceneKind : std::uint8_t {
  kHdr,     // light that may exceed white
  kSdr,     // already rendered, with white at 1
  kCounts,  // sensor readings on a linear axis
};

struct SceneParams {
  Method method;  // never kAuto
  SceneKind kind;
  float white_nits;
  float ceiling_level;      // the highest level that the input format can carry
  float fixed_peak_level;   // from source-peak; 0 if the peak is measured
  float output_peak_level;  // the peak of HDR output; 0 for SDR output
  float exposure_gain;
  float peak_gain;  // the part of exposure_gain that the shoulder makes room for
  float strength;
  float max_gain;
  float local_contrast;
  float dehaze;
  float elapsed;  // since the previous frame, in units of adaptation-time; a huge value disables smoothing
  // The level at the top of a light sensor's range. It is above 1 if the sensor compands and the method is `adaptive`.
  float sensor_top_level;
  float sensor_clip_level;  // where a light sensor saturates; 0 for other input
  bool keeps_exposure;      // a bright scene is not dimmed
  bool restart;
  bool is_reframed;  // the crop has jumped, so a change from the previous frame says nothing about the scene
  bool freeze;
  bool follows_offset;  // the curve follows the drifting offset of thermal counts
  bool fixed_range;     // the ends of the axis of counts are shown as black and white

  // The output's light for reference white.
  TONEMAP_SHARED float white_light() const { return 1 / maximum(output_peak_level, 1.0F); }
  bool operator==(const SceneParams&) const = default;
};

using NodeValues = std::array<float, kNodes>;

struct Traits {
  float peak_position;
  float end_position;    // where the curve's shoulder ends; what lies beyond shares the headroom
  float key_stops;       // the scene's brightness: log2 of nits, or of the spread of counts
  float key_gain_stops;  // the gain that `adaptive` gives the mid-tones of an HDR scene
  float detail_slope;    // the contrast that texture should have, in output code values per stop
  float shadow_lift;     // SDR: the wanted slope at black
  float black_code;      // SDR: what dehaze takes to black and to white
  float white_code;
  float highlights;  // SDR: how bright the brightest tenth is
  float look;        // HDR: the share of the HDR look that the measured peak calls for
};

// The curve and traits that suit a scene, independent of the settings. Adaptation interpolates between profiles.
struct alignas(16) Profile {
  Axis axis;
  Traits traits;
  float headroom_share;    // for thermal counts, how far the headroom has grown, from 0 to 1
  float reach_position;    // like peak_position, but it rises without delay
  NodeValues share_below;  // the cumulative histogram of the samples that are not black
  NodeValues curve;        // the `adaptive` curve, in output code values
};

TONEMAP_SHARED float node_position(int node) { return static_cast<float>(node) / kLastNode; }

TONEMAP_SHARED float value_at(const NodeValues& values, float position) {
  const float place = clamped(position, 0.0F, 1.0F) * kLastNode;
  const int node = minimum(static_cast<int>(place), kNodes - 2);
  return mix(values[node], values[node + 1], place - static_cast<float>(node));
}

TONEMAP_SHARED float light_to_code(float light) { return power(light, 1 / 2.4F); }
TONEMAP_SHARED float code_to_light(float code) { return power(code, 2.4F); }

}  // namespace tonemap
