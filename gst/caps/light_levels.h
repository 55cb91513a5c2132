// The static metadata of HDR output.
#pragma once

#include "gst/caps/video_caps.h"

namespace tonemap::gst {

struct LightLevels {
  double target_peak_nits = 0;
  int max_content_nits = 0;     // MaxCLL; 0 is unknown
  bool keeps_pq_light = false;  // if so, PQ output in the input's primaries copies the input's metadata
  bool operator==(const LightLevels&) const = default;
};

LightLevels light_levels_of(const Settings& settings, const VideoCaps& input);

// Fills in those fields of fixed HDR caps that downstream has not set.
void add_light_levels(GstCaps* caps, const LightLevels& levels, const GstCaps* input_caps, const VideoCaps& input);

}  // namespace tonemap::gst
