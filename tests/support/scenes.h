// Generated inputs, in Rec.709 nits.
#pragma once

#include "tests/support/video.h"

namespace test {

// Smooth, from -1 to 1, with features of size 1.
double lumps(double x, double y, unsigned seed);

// A landscape of about 13 stops: sky, a 4000-nit sun, textured hills in shade, and coloured things. Every size shows
// the same picture, and every seed another.
Image landscape(int width, int height, unsigned seed = 1);

// Light from 0 to 1, 240x160: a chart in a textured room, of which `backdrop` fills the left two thirds. Its six greys,
// from 0.6 down to 0.002, are at y=140.
Image room(const Rgb& backdrop);

Image flat(const Video& video, const Rgb& nits);
Image flat(const Video& video, double nits);

// Upright stripes of equal width.
Image greys(const Video& video, const std::vector<double>& nits);

Image dimmed(Image image, double factor);

// Gaussian, with a standard deviation of `share` of each pixel's light.
Image with_noise(Image image, double share, unsigned seed);

Image with_patch(Image image, const reference::Region& region, double nits);

// What a sensor records of light from 0 to 1. Each channel is divided by its gain, and all above 1 is clipped.
struct Exposure {
  Rgb gains{1, 1, 1};
  double black_counts = 0;
  double white_counts = 0;  // 0 is the format's
};

// A mosaic, or for a grey format the green channel.
Picture recorded(const Image& light, const Video& sensor, const Exposure& exposure = {});

// With the shot noise of `counts_per_electron` above `black_counts`, and a read noise of so many electrons.
Picture with_sensor_noise(Picture counts, const Video& sensor, double black_counts, double counts_per_electron,
                          double read_electrons, unsigned seed);

// A frame of counts, with those of a region replaced.
Picture with_counts(Picture frame, const reference::Region& region, double counts);

// The luminance of landscape() as sensor counts from `low` to `high`.
Picture thermal_scene(int width, int height, double low, double high);

}  // namespace test
