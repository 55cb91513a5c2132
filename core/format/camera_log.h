// The log curves of cameras, each with its maker's gamut.
#pragma once

#include <span>

#include "core/format/colorimetry.h"

namespace tonemap {

// Each channel's scene light is raised to this power, which shows a grey card at 26 nits if white is 203, as BT.2408
// does for HLG.
inline constexpr double kLogSystemGamma = 1.2;

struct CameraLog {
  const char* nick;
  const char* description;
  // From a code as a share of the whole range, to light in which a grey card is 0.18. It is negative below black.
  double (*to_scene_light)(double signal);
  Primaries primaries;
};

std::span<const CameraLog> camera_logs();

}  // namespace tonemap
