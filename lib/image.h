// A frame as a caller of the library describes it.
#pragma once

#include <limits>

#include "core/engine.h"
#include "core/format/rpu.h"
#include "lib/color_names.h"
#include "lib/format_names.h"

namespace tonemap::lib {

struct Image {
  NamedFormat format;
  StatedColors colors;
  std::optional<ChromaSiting> siting;
  Size size;
  Frame frame;
  int device_id = 0;        // the GPU that holds a device frame
  double pixel_aspect = 0;  // 0 if it is not stated

  const PixelFormat& pixels() const { return *format.pixels; }
};

// What else may be known of an input.
struct FrameFacts {
  double time_seconds = std::numeric_limits<double>::quiet_NaN();
  Direction orientation = Direction::kIdentity;
  bool interlaced = false;
  ByteSpan dolby_rpu;
};

// The addresses of the first byte of a plane, and of the byte after its last.
struct ByteRange {
  const std::uint8_t* begin;
  const std::uint8_t* end;
};

ByteRange bytes_of(const Image& image, int plane);

// These throw std::runtime_error. `role` is "input" or "output".
void check_size(Size size, const char* role);
void check_layout(const Image& image, const char* role);
void check_pair(const Image& input, const Image& output);

}  // namespace tonemap::lib
