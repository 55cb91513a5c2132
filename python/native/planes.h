// Finds the planes of a picture in arrays of any of the shapes that libraries hand out.
#pragma once

#include <span>
#include <stdexcept>

#include "mapper/image.h"
#include "python/native/array.h"

namespace tonemap::python {

// The arrays hold a picture, but it could only be read from a contiguous copy.
class StrideError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Fills in the format, the size and the memory. Without `format.pixels`, the one array is grey, RGB or RGBA.
Image image_in(std::span<const Array> arrays, NamedFormat format);

// The grey picture in an array of two axes, or the RGB one in an array of three, with its channels on the first or the
// last. It may be stored either way.
Image rgb_image_in(const Array& array, bool has_channels_first);

}  // namespace tonemap::python
