// Finds and parses the reference processing unit (RPU) of a Dolby Vision HEVC frame. The bytes are untrusted.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "core/format/dolby.h"

namespace tonemap {

using ByteSpan = std::span<const std::uint8_t>;

// Finds the RPU (NAL unit type 62) in an access unit, and returns it without its header. `length_bytes` is the size of
// each unit's length prefix, or 0 for start codes.
std::optional<ByteSpan> find_rpu(ByteSpan access_unit, int length_bytes);

// An RPU may refer to the curves and the colour of earlier ones, which this remembers.
class RpuParser {
 public:
  // Returns the metadata for profile 5, and for profile 8 if it reshapes the base layer. Throws std::runtime_error if
  // the RPU is damaged, and then keeps its earlier state.
  std::optional<DolbyMetadata> parse(ByteSpan escaped);

 private:
  static constexpr std::size_t kCurveIds = 16;

  std::array<std::optional<DolbyCurves>, kCurveIds> curves_;
  std::optional<DolbyColor> color_;
};

}  // namespace tonemap
