// The correction of a lens.
#pragma once

#include "tests/reference/options.h"

namespace reference {

// Resamples opaque codes that have the input's size and the output's encoding. The lens has at most 8 coefficients.
Picture through_lens(const Picture& rendered, const Encoding& output, const Options& options);

}  // namespace reference
