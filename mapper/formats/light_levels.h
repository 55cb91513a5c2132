// The static metadata of HDR output.
#pragma once

#include <optional>

#include "mapper/formats/reading.h"

namespace tonemap {

// As in SMPTE ST 2086.
struct MasteringDisplay {
  Primaries primaries;
  double min_nits;
  double max_nits;
  bool operator==(const MasteringDisplay&) const = default;
};

// MaxCLL and MaxFALL, where 0 is unknown.
struct ContentLight {
  int max_nits = 0;
  int max_average_nits = 0;
  bool operator==(const ContentLight&) const = default;
};

struct LightLevels {
  std::optional<MasteringDisplay> display;
  std::optional<ContentLight> content;
  bool operator==(const LightLevels&) const = default;
};

// `stated` is the input's metadata. The result is empty for SDR output.
LightLevels output_light_levels(const Reading& input, const LightLevels& stated, const Colorimetry& output,
                                const Settings& options);

}  // namespace tonemap
