// Translates fixed caps into the mapper's description of a stream.
#pragma once

#include <gst/video/video.h>

#include "mapper/formats/light_levels.h"

namespace tonemap::gst {

inline constexpr const char* kCudaMemoryFeature = "memory:CUDAMemory";
inline constexpr const char* kNvmmMemoryFeature = "memory:NVMM";

// kNvmm is DeepStream's.
enum class Memory : std::uint8_t { kSystem, kCuda, kNvmm };

inline constexpr const char* kBayerMediaType = "video/x-bayer";

// A boolean in the caps of floats whose colours exrfloatdec has divided by their alpha.
inline constexpr const char* kWasPremultipliedField = "was-premultiplied";

struct VideoCaps : Description {
  GstVideoInfo info;  // for float, Bayer and grey formats, only its geometry and timing are valid
  Memory memory;
  bool has_overlays;  // the caps have the overlay composition feature
  LightLevels light_levels;
};

Memory memory_of(const GstCaps* caps, guint index = 0);
bool has_overlay_feature(const GstCaps* caps, guint index = 0);

// The colorimetry of a structure. It is all unknown if there is none, or if its text is invalid.
ColorTags tags_at(const GstCaps* caps, guint index = 0);

// Throws on caps that cannot work. `role` names the frames in messages. With `tolerates_bad_tags`, the colorimetry is
// not read.
VideoCaps parse_caps(const GstCaps* caps, const char* role, bool tolerates_bad_tags = false);

// Fills in those fields of fixed caps that downstream has not set.
void add_light_levels(GstCaps* caps, const LightLevels& levels);

}  // namespace tonemap::gst
