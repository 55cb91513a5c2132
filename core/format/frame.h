// Where a frame lies in memory, and what its codes mean.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/format/colorimetry.h"
#include "core/format/pixel_format.h"

namespace tonemap {

// Float samples are (value - mean) / deviation, as neural networks take them.
struct Normalization {
  Vector3 mean{0, 0, 0};
  Vector3 deviation{1, 1, 1};
  bool operator==(const Normalization&) const = default;
};

struct VideoFormat {
  const PixelFormat* pixels = nullptr;
  Colorimetry colorimetry;
  bool is_dolby = false;           // each frame's Dolby Vision metadata converts its codes to PQ in BT.2020
  bool was_premultiplied = false;  // floats that were divided by alpha; output without alpha shows them over black
  Normalization normalization;

  // Whether light may exceed white, as it does in HDR video, linear floats and Bayer.
  bool has_highlights() const {
    const bool is_unbounded = pixels->is_float() || pixels->family == Family::kBayer;
    return colorimetry.function().is_hdr() || (colorimetry.transfer == Transfer::kLinear && is_unbounded);
  }
  bool operator==(const VideoFormat&) const = default;
};

struct Frame {
  std::array<std::uint8_t*, kMaxPlanes> planes{};
  std::array<std::ptrdiff_t, kMaxPlanes> strides_bytes{};
  bool on_device = false;
  void* stream = nullptr;  // the CUDA stream on which the caller uses a device frame; null is the default stream
};

}  // namespace tonemap
