// Figures of pictures, and comparisons.
#pragma once

#include <gtest/gtest.h>

#include "tests/support/video.h"

namespace test {

double mean(const Plane& plane);
double deviation(const Plane& plane);
double percentile(const Plane& plane, double percent);
Plane crop(const Plane& plane, const reference::Region& region);

// Each pixel is the mean of a square.
Plane reduced(const Plane& plane, int factor);

// Absolute, sample by sample.
Plane difference(const Plane& a, const Plane& b);
double largest_difference(const Picture& a, const Picture& b);

// The bound on accuracy: 99.9% of samples within 1 and all within `most_codes`, in the output's codes, or in 10-bit
// codes if it has more. Floats count as 8-bit codes. A sample may lie anywhere among its values in `references`.
testing::AssertionResult matches(const Picture& actual, const std::vector<Picture>& references, const Video& video,
                                 int most_codes = 2);

}  // namespace test
