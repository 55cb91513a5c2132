// How Rec.709 light, with white at 1, looks to a viewer.
#pragma once

#include "tests/support/video.h"

namespace test {

// Lightness, and two opponent axes.
Rgb cielab(const Rgb& light);
Rgb oklab(const Rgb& light);

double chroma_of(const Rgb& lab);
double distance(const Rgb& a, const Rgb& b);

// From the hue of `to` to that of `from`: -180 to 180.
double hue_turn_degrees(const Rgb& from, const Rgb& to);

// The light of a picture's codes.
Image shown(const Picture& codes, const Video& video);

}  // namespace test
