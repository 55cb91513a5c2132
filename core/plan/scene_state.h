// What an engine has learnt of a scene, so that another can carry on after a change of size or format.
#pragma once

#include "core/format/pixel_format.h"
#include "core/sensor/sensor.h"
#include "core/tone/scene.h"

namespace tonemap {

// The analysis that runs on the sample grid before the remap.
enum class Analysis : std::uint8_t {
  kNone,
  kScene,           // measure, adapt and build the tables
  kSensorAndScene,  // like kScene, after finding a sensor's range and white balance
};

// A change of any of these makes the memory of the scene meaningless.
struct SceneIdentity {
  Method method = Method::kAuto;
  bool fixed_range = false;
  Analysis sensor_analysis = Analysis::kNone;
  int bins = 0;
  float sensor_top_level = 0;
  bool operator==(const SceneIdentity&) const = default;
};

// The left, top, right and bottom edges of a crop, as shares of the frame's sides.
using CropShares = std::array<float, 4>;

// What the plan of a frame's analysis needs to know about the previous frame's.
struct SceneHistory {
  SceneIdentity identity;
  Analysis extent = Analysis::kNone;
  WhiteBalance balance = WhiteBalance::kAuto;
  Point grey_probe;
  CropShares crop_shares{0, 0, 1, 1};
};

struct SceneState {
  SceneMemory scene;
  SensorMemory sensor;
  // These describe the stream and the settings that the two memories were learnt under.
  const PixelFormat* input;
  SceneKind kind;
  bool is_hdr_output;
  SceneHistory history;
};

}  // namespace tonemap
