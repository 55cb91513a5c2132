// A frame as a program describes it, with the checks that make it safe to use.
#pragma once

#include "core/engine.h"
#include "mapper/formats/description.h"

namespace tonemap {

struct Image : Description {
  Frame frame;        // its `on_device` is ignored, as the description says that
  int device_id = 0;  // the GPU that holds a device frame
};

// The addresses of the first byte of a plane, and of the byte after its last.
struct ByteRange {
  const std::uint8_t* begin;
  const std::uint8_t* end;
};

ByteRange bytes_of(const Image& image, int plane);

// Whether the bytes from the start to the end of any two of their planes overlap.
bool overlaps(const Image& one, const Image& other);

// These throw std::runtime_error. `role` is "input" or "output".
void check_size(Size size, const char* role);
void check_description(const Description& image, const char* role);
void check_layout(const Image& image, const char* role);
// Checks both layouts, and that the two frames can be used together.
void check_pair(const Image& input, const Image& output);

}  // namespace tonemap
