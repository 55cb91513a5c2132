// Blur, sharpen and gradient, on output values.
#pragma once

#include "tests/reference/options.h"

namespace reference {

Plane gradient_magnitude(const Plane& plane);
Plane luma_of(const Picture& values, const Encoding& encoding);
Picture filtered(const Picture& values, const Encoding& encoding, const Options& options);

}  // namespace reference
