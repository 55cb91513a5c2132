// Finds and parses the reference processing unit (RPU) of a Dolby Vision HEVC frame. The bytes are untrusted.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "core/format/dolby.h"

namespace tonemap::gst {

using ByteSpan = std::span<const std::uint8_t>;

// The NAL unit of type 62 in an access unit, without its header, or nothing. Each unit follows its length in
// `length_bytes`, or for 0 a start code.
std::optional<ByteSpan> find_rpu(ByteSpan access_unit, int length_bytes);

// An RPU may refer to the curves and the colour of earlier ones, which this remembers.
class RpuParser {
 public:
  // Nothing unless it is of profile 5, or of profile 8 and reshapes the base layer.
  // Throws std::runtime_error if the RPU is damaged, and then remembers none of it.
  std::optional<DolbyMetadata> parse(ByteSpan escaped);

 private:
  static constexpr std::size_t kCurveIds = 16;

  std::array<std::optional<DolbyCurves>, kCurveIds> curves_;
  std::optional<DolbyColor> color_;
};

}  // namespace tonemap::gst
