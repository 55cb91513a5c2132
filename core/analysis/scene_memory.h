// What the analysis of a frame starts from, works in, and keeps for the next frame.
#pragma once

#include <array>
#include <cstdint>

#include "core/analysis/report.h"
#include "core/analysis/sample_grid.h"
#include "core/pixel/pixel_params.h"
#include "core/tone/scene.h"

namespace tonemap {

// The axis and levels with which a frame is measured and read. For sensor input, the analysis computes them from the
// frame.
struct FrameSetup {
  Axis axis;
  Axis counts_axis;  // where a sensor's counts lie on `axis`; it differs only for a mosaic, whose reader makes light
  SensorLevels levels;
  float slope_limit;  // max-gain codes per count, as output code values per stop
  float dark_light;   // decoded light at or below this, or at or above clipped_light, has clipped
  float clipped_light;
  float units_per_level;   // nits or counts
  float dark_noise_level;  // the noise of the darkest cells, from Darkest::noise
  SensorReading reading;
  Weights metered_gains;  // those that the frame is measured with; see AnalysisPlan::balances_beside_scene
  bool follows_cut;       // the previous frame was a scene cut
  bool restarts;          // the meaning of levels has changed, so adaptation must start again
  bool fades_in;          // an estimate has changed in a steady scene, so the picture must not jump
};

// What is kept from frame to frame. A zeroed struct means that nothing is known yet.
struct alignas(16) SceneMemory {
  bool has_profile;
  bool has_thumbnail;
  bool was_cut;        // the latest frame was a scene cut
  float motion_stops;  // how much the thumbnail has been changing from frame to frame
  float key_stops;     // the key of the latest frame that influenced adaptation
  Profile shown;
  Profile ahead;                                 // half a frame later than `shown`
  std::array<float, kThumbnailCells> thumbnail;  // in stops, or in levels on a linear axis
};

// Temporary storage for the analysis. On the GPU it is in shared memory.
struct SceneScratch {
  Profile target;
  NodeValues first;
  NodeValues second;
  Table<std::uint32_t, kNodes> cumulative;
  float found;
};

}  // namespace tonemap
