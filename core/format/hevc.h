// Finds what an HEVC access unit says about its colours, beyond its VUI. The bytes are untrusted.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace tonemap {

using ByteSpan = std::span<const std::uint8_t>;

struct ColorUnits {
  std::optional<ByteSpan> rpu;  // Dolby Vision's NAL unit of type 62, without its header
  // The H.273 code point in the alternative transfer characteristics SEI, by which broadcasters signal HLG.
  std::optional<int> preferred_transfer;
};

// `length_bytes` is the size of each NAL unit's length prefix, or 0 for start codes.
ColorUnits find_color_units(ByteSpan access_unit, int length_bytes);

// Takes an RPU with or without its NAL unit header.
ByteSpan without_rpu_header(ByteSpan rpu);

// Removes the emulation prevention bytes.
std::vector<std::uint8_t> unescaped(ByteSpan escaped);

}  // namespace tonemap
