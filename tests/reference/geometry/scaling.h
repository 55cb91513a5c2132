// The cubic filters of scaling. The fields of an interlaced picture are kept apart.
#pragma once

#include "tests/reference/picture.h"

namespace reference {

// Where the samples of one direction of a plane lie.
struct Sampling {
  int step = 1;        // pixels for each sample
  double first = 0.5;  // from the picture's edge, in pixels
  int fields = 1;

  double place(int index) const;
};

std::array<Sampling, 2> samplings_of(const Encoding& encoding, std::size_t component);

enum class Filter : std::uint8_t { kLight, kCatmullRom, kMitchell };

// The part `region` of a plane, at another size. Sizes are in pixels.
Plane resampled(const Plane& plane, const std::array<Sampling, 2>& from, const Region& region,
                const std::array<Sampling, 2>& to, int width, int height, Filter filter = Filter::kCatmullRom);

Plane resampled_light(const Plane& plane, const Region& region, int width, int height, bool interlaced);

// R'G'B' is weighted by alpha if the picture has any, and may then lie a sixth beyond the range from 0 to `top`.
Picture resampled_values(const Picture& values, const Encoding& from, const Region& region, const Encoding& to,
                         int width, int height, Filter filter, double top = 1);

}  // namespace reference
