// What is known about the scene: its settings for one frame, and its memory from frame to frame.
#pragma once

#include <array>
#include <cstdint>

#include "core/analysis/sample_grid.h"
#include "core/settings.h"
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
  float ceiling_level;      // the most that the input can carry
  float fixed_peak_level;   // 0 measures it
  float output_peak_level;  // of an output that keeps highlights; else 0
  float exposure_gain;
  float strength;
  float max_gain;
  float local_contrast;
  float dehaze;
  float elapsed;  // in adaptation times; very many judge the frame alone
  // The level at the top of a light sensor's range. It is above 1 if the sensor compands and the method is `adaptive`.
  float sensor_top_level;
  float sensor_clip_level;  // where a light sensor saturates; 0 for other input
  bool restart;
  bool freeze;
  bool follows_offset;  // of counts
  bool fixed_range;     // of counts: the ends of the axis are black and white

  // The output's light for reference white.
  TONEMAP_SHARED float white_light() const { return 1 / maximum(output_peak_level, 1.0F); }
  bool operator==(const SceneParams&) const = default;
};

using NodeValues = std::array<float, kNodes>;

struct Traits {
  float peak_position;
  float end_position;    // where the curve's shoulder ends; what lies beyond shares the headroom
  float key_stops;       // the scene's brightness: log2 of nits, or of the spread of counts
  float key_gain_stops;  // what `adaptive` does to the middle of an HDR scene
  float detail_slope;    // the contrast that texture should have, in output code values per stop
  float shadow_lift;     // SDR: the wanted slope at black
  float black_code;      // SDR: what dehaze takes to black and to white
  float white_code;
  float highlights;  // SDR: how bright the brightest tenth is
  float look;        // HDR: the share of the HDR look that the measured peak calls for
};

// How a scene wants to be shown, whatever the settings. Adaptation mixes profiles.
struct alignas(16) Profile {
  Axis axis;
  Traits traits;
  float headroom_share;    // of thermal counts: how far the headroom has grown
  float reach_position;    // the peak, but followed upwards at once
  NodeValues share_below;  // the cumulative histogram of lit samples
  NodeValues curve;        // of `adaptive`, in output code values
};

// All zeros is a scene of which nothing is known.
struct alignas(16) SceneMemory {
  bool has_profile;
  bool has_thumbnail;
  bool was_cut;        // the latest frame
  float motion_stops;  // how much the thumbnail has been changing from frame to frame
  float key_stops;     // of the latest frame that steered
  Profile shown;
  Profile ahead;                                 // half a frame later than `shown`
  std::array<float, kThumbnailCells> thumbnail;  // in stops, or in levels on a linear axis
};

// Working space; shared memory on the device.
struct SceneScratch {
  Profile target;
  NodeValues first;
  NodeValues second;
  Table<std::uint32_t, kNodes> cumulative;
  float found;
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
