// The table of pixel formats. Caps, readers, writers and tests all derive from it.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "core/base/geometry.h"

namespace tonemap {

inline constexpr int kMaxSidePixels = 16384;
inline constexpr int kMaxPlanes = 4;

enum class Family : std::uint8_t { kYuv, kRgb, kGray, kBayer };

// The word that holds a sample. All are little-endian but kU16Swapped.
enum class Storage : std::uint8_t { kU8, kU16, kU16Swapped, kU32, kV210, kF16, kF32 };

constexpr int word_bytes(Storage storage) {
  if (storage == Storage::kU8) return 1;
  return storage == Storage::kU16 || storage == Storage::kU16Swapped || storage == Storage::kF16 ? 2 : 4;
}

// Whether a component is Cb or Cr, which may have fewer samples than the picture has pixels.
constexpr bool is_chroma(Family family, int component) {
  return family == Family::kYuv && (component == 1 || component == 2);
}

// What a fourth component holds.
enum class Fourth : std::uint8_t { kAbsent, kPadding, kAlpha };

// Sample x is the word at offset + x * step in its row: in bytes, or for v210 in 10-bit samples.
struct ComponentLayout {
  int plane = 0;
  int offset = 0;
  int step = 0;
  int shift_bits = 0;
};

struct PixelFormat {
  const char* name;  // the name in GStreamer's caps
  Family family;
  Storage storage;
  int depth_bits;
  int chroma_shift_x;
  int chroma_shift_y;
  Fourth fourth;
  std::array<ComponentLayout, 4> components;  // Y, Cb, Cr or R, G, B; then the fourth
  const char* free_output;                    // the output format to choose when downstream accepts any

  Point red;  // the first red sample of a mosaic
  bool is_input_only = false;

  int color_components() const { return family == Family::kGray || family == Family::kBayer ? 1 : 3; }
  int component_count() const { return fourth == Fourth::kAbsent ? color_components() : 4; }
  bool is_float() const { return storage == Storage::kF16 || storage == Storage::kF32; }
  bool is_writable() const { return !is_input_only && storage != Storage::kU16Swapped && storage != Storage::kV210; }
  bool is_planar_rgb() const { return family == Family::kRgb && plane_count() > 1; }
  int plane_count() const;
  int row_bytes(int plane, int width) const;
  int rows(int plane, int height) const;
};

// The formats of video/x-raw, and those of video/x-bayer.
std::span<const PixelFormat> pixel_formats();
std::span<const PixelFormat> bayer_formats();

// Null if the name is in neither table.
const PixelFormat* find_pixel_format(std::string_view name);

// Further formats that programs hold in arrays, and that the element does not offer in its caps.
std::span<const PixelFormat> array_formats();

}  // namespace tonemap
