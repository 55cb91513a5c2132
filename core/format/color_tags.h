// Completes a caller's partial description of a frame's colours with the defaults for its format and size.
#pragma once

#include <optional>

#include "core/format/colorimetry.h"
#include "core/format/pixel_format.h"

namespace tonemap {

struct LumaWeights {
  double kr;
  double kb;
};

inline constexpr LumaWeights kBt601Luma{0.299, 0.114};
inline constexpr LumaWeights kBt709Luma{0.2126, 0.0722};
inline constexpr LumaWeights kBt2020Luma{0.2627, 0.0593};

struct ChromaSiting {
  bool cosited_x;
  bool cosited_y;
};

// What is known about a frame's colours. Any field may be missing.
struct ColorTags {
  std::optional<Transfer> transfer;
  double gamma = kDisplayGamma;  // the exponent, if the transfer is kGamma
  std::optional<Primaries> primaries;
  std::optional<LumaWeights> matrix;
  std::optional<bool> full_range;
  std::optional<ChromaSiting> siting;
};

// The defaults are those of GStreamer's untagged caps, except that PQ and HLG imply BT.2020, other primaries default to
// BT.709 at every size, and floats are linear. Bayer is always linear, whatever its tags.
Colorimetry resolve_colorimetry(const ColorTags& tags, const PixelFormat& format, int height);

// Whether input with this colorimetry is read as a sensor's counts, unless the user has stated its colorimetry. Drivers
// often tag raw frames as sRGB, so an SDR tag on grey of more than 8 bits is not believed.
bool holds_counts_by_default(const PixelFormat& format, const Colorimetry& colorimetry);

inline constexpr Colorimetry kCountsColorimetry = [] {
  Colorimetry counts;
  counts.transfer = Transfer::kCounts;
  counts.full_range = true;
  return counts;
}();

}  // namespace tonemap
