// Reads a colorimetry or a chroma siting from its name. An unknown name throws std::runtime_error.
#pragma once

#include <string_view>

#include "core/format/color_tags.h"

namespace tonemap::lib {

struct StatedColors {
  ColorTags tags;
  bool describes_rgb = false;  // the matrix is the identity
  bool is_convention = false;  // a name such as bt709, whose range and matrix hold for one family of formats only
};

// Takes GStreamer's names and its range:matrix:transfer:primaries, "linear", and the code points of ITU-T H.273 as
// h273:primaries:transfer:matrix, which :1 may follow for full range, or :0 for limited. Empty text states nothing.
StatedColors colors_named(std::string_view text);

// Takes FFmpeg's names and GStreamer's. Empty text states nothing.
std::optional<ChromaSiting> siting_named(std::string_view text);

}  // namespace tonemap::lib
