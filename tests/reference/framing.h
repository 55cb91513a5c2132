// Cropping, scaling, turning and borders.
#pragma once

#include "tests/reference/options.h"

namespace reference {

// The part of a picture that starts on whole blocks of chroma.
Picture cropped(const Picture& picture, const Encoding& encoding, const Region& region);

// The part `region` of a plane, scaled with Mitchell's cubic. The fields of an interlaced plane are kept apart.
// `lobe_factor` scales the negative weights, to show how much a result depends on what they cancel.
Plane resampled(const Plane& plane, const Region& region, int width, int height, bool interlaced,
                double lobe_factor = 1);

// The size and the geometry of an output. Pixels are square.
struct Framing {
  Framing(const Options& options, const Encoding& output, int input_width, int input_height);

  // Turns the values of a picture of the rendered size, and puts them between black bars.
  Picture placed(const Picture& values, const Encoding& output) const;

  // Whether a pixel of the crop ends up in the left half of the picture.
  bool is_left(int x, int y) const;

  Region crop;
  std::string direction;
  int width;  // of the output
  int height;
  Region placement;
  int rendered_width;  // the placement's size before the turn
  int rendered_height;
};

}  // namespace reference
