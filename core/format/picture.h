// Describes a frame as up to four components, each with its own layout and range.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/base/portable.h"
#include "core/format/frame.h"

namespace tonemap {

// One component of a picture. Its values run from 0 at black to 1 at white, or from -0.5 to 0.5 for chroma.
struct Component {
  std::uint8_t* plane = nullptr;
  std::ptrdiff_t stride_bytes = 0;
  int width = 0;
  int height = 0;
  int offset = 0;  // see ComponentLayout
  int step = 0;
  int shift_bits = 0;
  std::uint32_t max_code = 0;
  float zero_code = 0;
  float codes_per_value = 1;
  float value_per_code = 1;
  Storage storage = Storage::kU8;
  bool dithered = false;

  TONEMAP_SHARED Size size() const { return {width, height}; }
  TONEMAP_SHARED bool is_float() const { return storage == Storage::kF16 || storage == Storage::kF32; }
  TONEMAP_SHARED std::uint8_t* row(int y) const { return plane + (y * stride_bytes); }
  TONEMAP_SHARED std::uint8_t* address(int x, int y) const { return row(y) + (offset + (x * step)); }
  TONEMAP_SHARED float value_of(float code) const { return (code - zero_code) * value_per_code; }
  // The bits of a packed 32-bit word that belong to the other components.
  TONEMAP_SHARED std::uint32_t other_bits() const { return ~(max_code << shift_bits); }
  TONEMAP_SHARED float field(std::uint32_t word, int shift) const {
    return static_cast<float>((word >> shift) & max_code);
  }
};

struct Picture {
  std::array<Component, 4> components;  // an absent component has a null plane
  Family family = Family::kYuv;
  bool interlaced = false;
  bool is_over_black = false;  // float colours are multiplied by their alpha as they are read
  Point red;                   // the first red sample of a mosaic
  int chroma_shift_x = 0;
  int chroma_shift_y = 0;
  float chroma_phase_x = 0;  // the position of the chroma sample, in luma samples from the start of its block
  float chroma_phase_y = 0;
  // For a picture that is written: each co-sited chroma sample is the 1-2-1 mean of the pixels around it, as taking
  // its own pixel alone would alias.
  bool smooths_chroma = false;

  // The weight of the next chroma sample when upsampling for the second pixel of a block. Co-sited chroma is
  // interpolated. Centred chroma is the mean of its block, so it is repeated, which is as accurate and blurs less.
  TONEMAP_SHARED float next_chroma_share_x() const { return chroma_phase_x == 0 ? 0.5F : 0; }
  TONEMAP_SHARED float next_chroma_share_y() const { return chroma_phase_y == 0 ? 0.5F : 0; }

  TONEMAP_SHARED int width() const { return components[0].width; }
  TONEMAP_SHARED int height() const { return components[0].height; }
  TONEMAP_SHARED Size size() const { return {width(), height()}; }
  TONEMAP_SHARED int color_components() const { return family == Family::kGray || family == Family::kBayer ? 1 : 3; }
  TONEMAP_SHARED bool is_float() const { return components[0].is_float(); }

  // The rows of interlaced 4:2:0 chroma alternate between the fields.
  TONEMAP_SHARED int chroma_row(int y) const {
    if (chroma_shift_y == 0) return y;
    return interlaced ? std::min((y / 4 * 2) + (y & 1), components[1].height - 1) : y / 2;
  }
};

Picture picture_of(const Frame& frame, const VideoFormat& format, int width, int height, bool interlaced);

// Throws std::runtime_error for a misaligned device frame, because a misaligned load ruins the CUDA context.
void check_alignment(const Frame& frame, const PixelFormat& format);

// The pixels that share their chroma or their words, in both fields. A window can only start on such a block.
Size sample_block(const Picture& picture);

// The part of a picture inside `window`, which must start on a sample_block().
Picture window_of(const Picture& picture, const Rect& window);

// The layout of a frame in an engine's own memory: planes follow one another, with rows aligned for vector loads.
struct PackedLayout {
  PackedLayout(const PixelFormat& format, int width, int height);

  Frame frame_at(std::uint8_t* base) const;

  int plane_count;
  std::array<std::ptrdiff_t, kMaxPlanes> strides_bytes{};
  std::array<std::size_t, kMaxPlanes> offsets_bytes{};
  std::size_t total_bytes = 0;
};

inline int field_count(const Picture& picture) { return picture.interlaced ? 2 : 1; }

// Field 0 or 1 of an interlaced picture, as a progressive one. A progressive picture is its own only field.
Picture field_of(const Picture& picture, int field);

}  // namespace tonemap
