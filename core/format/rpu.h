// Parses the reference processing unit (RPU) of a Dolby Vision HEVC frame. The bytes are untrusted.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "core/format/dolby.h"
#include "core/format/hevc.h"

namespace tonemap {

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
