// Colour tags: their notations, and what each one means. Every function throws std::runtime_error for what it does not
// know.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/format/colorimetry.h"

namespace tonemap {

// The code points of ITU-T H.273 that the rules name.
namespace h273 {
inline constexpr int kRgbMatrix = 0;
inline constexpr int kBt709 = 1;
inline constexpr int kUnspecified = 2;
inline constexpr int kBt601 = 6;
inline constexpr int kBt2020 = 9;
inline constexpr int kMatrixFromPrimaries = 12;
inline constexpr int kLinear = 8;
inline constexpr int kSrgb = 13;
inline constexpr int kPq = 16;
inline constexpr int kHlg = 18;

// Encoders write the reserved values 0 and 3 when they know no better.
constexpr bool is_stated(int point) { return point != 0 && point != kUnspecified && point != 3; }
constexpr bool is_hdr(int transfer) { return transfer == kPq || transfer == kHlg; }
}  // namespace h273

// As in H.273.
struct ColorTags {
  int primaries = h273::kUnspecified;
  int transfer = h273::kUnspecified;
  int matrix = h273::kUnspecified;
  std::optional<bool> full_range;
  bool operator==(const ColorTags&) const = default;
};

struct StatedColors {
  ColorTags tags;
  bool is_convention = false;  // a name such as bt709, whose range holds for one family of formats only
};

struct ChromaSiting {
  bool cosited_x;
  bool cosited_y;
};

// Takes GStreamer's names and its range:matrix:transfer:primaries, "linear", and the code points of H.273 as
// h273:primaries:transfer:matrix, which :1 may follow for full range, or :0 for limited. Empty text states nothing.
StatedColors colors_named(std::string_view text);

// Like colors_named(), but it also refuses tags that the engines cannot follow.
StatedColors supported_colors_named(std::string_view text);

// As GStreamer's range:matrix:transfer:primaries.
std::string numbered_text(const ColorTags& tags);

// Takes FFmpeg's names and GStreamer's. Empty text states nothing.
std::optional<ChromaSiting> siting_named(std::string_view text);

inline const char* ffmpeg_name_of(ChromaSiting siting) {
  if (siting.cosited_y) return siting.cosited_x ? "topleft" : "top";
  return siting.cosited_x ? "left" : "center";
}

// The meaning of tags. One that is not stated leaves its part of the result at BT.709.
Colorimetry colorimetry_of(const ColorTags& tags);

// Whether these are the primaries of BT.709 or of standard-definition television, which players do not tell apart.
bool shows_as_bt709(const Primaries& primaries);

}  // namespace tonemap
