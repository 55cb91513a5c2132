// Generated inputs, in Rec.709 nits.
#pragma once

#include "tests/support/video.h"

namespace test {

// Smooth, from -1 to 1, with features of size 1.
double lumps(double x, double y, unsigned seed);

// A landscape of about 13 stops: sky, a 4000-nit sun, textured hills in shade, and coloured things. Every size shows
// the same picture, and every seed another.
Image landscape(int width, int height, unsigned seed = 1);

Image flat(const Video& video, const Rgb& nits);
Image flat(const Video& video, double nits);

// Upright stripes of equal width.
Image greys(const Video& video, const std::vector<double>& nits);

Image dimmed(Image image, double factor);

// Gaussian, with a standard deviation of `share` of each pixel's light.
Image with_noise(Image image, double share, unsigned seed);

Image with_patch(Image image, const reference::Region& region, double nits);

// The luminance of landscape() as sensor counts from `low` to `high`.
Picture thermal_scene(int width, int height, double low, double high);

}  // namespace test
