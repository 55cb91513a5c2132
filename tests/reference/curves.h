// The published curves, in the form that their publications give.
#pragma once

#include <string>

namespace reference {

// `level` and `peak` are in units of reference white. The result is from 0 to 1.
double published_curve(const std::string& method, double level, double peak, double white_nits);

}  // namespace reference
