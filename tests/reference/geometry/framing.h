// Cropping, turning and borders.
#pragma once

#include "tests/reference/options.h"

namespace reference {

// The part of a picture that starts on whole blocks of chroma.
Picture cropped(const Picture& picture, const Encoding& encoding, const Region& region);

// The size and the geometry of an output. Pixels are square.
struct Framing {
  Framing(const Options& options, const Encoding& output, int input_width, int input_height);

  // Turns the values of a picture of the rendered size, and puts them between bars.
  Picture placed(const Picture& values, const Encoding& output) const;

  // Whether a pixel of the crop, at any size, ends up in the left half of the picture.
  bool is_left(int x, int y, const Image& picture) const;

  Region crop;
  std::string direction;
  Rgb fill{};
  int width;  // of the output
  int height;
  Region placement;
  int rendered_width;  // the placement's size before the turn
  int rendered_height;
};

}  // namespace reference
