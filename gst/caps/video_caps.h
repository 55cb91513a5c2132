// Parses fixed caps into the engines' description of a stream.
#pragma once

#include <gst/video/video.h>

#include <optional>

#include "core/engine.h"
#include "core/format/dolby.h"

namespace tonemap::gst {

inline constexpr const char* kCudaMemoryFeature = "memory:CUDAMemory";
inline constexpr const char* kNvmmMemoryFeature = "memory:NVMM";

// kNvmm is DeepStream's.
enum class Memory : std::uint8_t { kSystem, kCuda, kNvmm };

inline constexpr const char* kBayerMediaType = "video/x-bayer";

// A boolean in the caps of floats whose colours exrfloatdec has divided by their alpha.
inline constexpr const char* kWasPremultipliedField = "was-premultiplied";

// What negotiation depends on besides caps: some properties, and metadata that only buffers carry.
struct CapsOptions {
  std::optional<GstVideoColorimetry> input_tags;
  bool hdr_only = false;
  bool wants_color = false;           // colour output is needed even for grey input
  std::optional<DolbyProfile> dolby;  // the profile of the Dolby Vision metadata on the buffers
  Size crop_size;                     // of `crop` or the crop meta; empty if the whole frame is shown
  Turn turn;
  bool asks_geometry = false;  // a property crops or turns the picture, which rules out passthrough

  bool operator==(const CapsOptions& other) const;
};

struct VideoCaps {
  GstVideoInfo info;  // for float, Bayer and grey formats, only its geometry and timing are valid
  VideoFormat format;
  GstVideoColorimetry tags;  // as the caps or input-colorimetry have them
  Memory memory;
  bool has_overlays;      // the caps have the overlay composition feature
  bool has_transfer;      // false if the transfer function was guessed
  int max_content_nits;   // MaxCLL; 0 is unknown
  bool has_pixel_aspect;  // false if the caps leave it out
  bool is_sdr() const;
  bool on_device() const { return memory != Memory::kSystem; }
  Size size() const { return {info.width, info.height}; }
};

Memory memory_of(const GstCaps* caps, guint index = 0);
bool has_overlay_feature(const GstCaps* caps, guint index = 0);

// Both throw on caps that cannot work.
VideoCaps parse_input_caps(const GstCaps* caps, const CapsOptions& options);
VideoCaps parse_output_caps(const GstCaps* caps);

StreamConfig stream_config(const VideoCaps& input, const VideoCaps& output, int threads);

}  // namespace tonemap::gst
