// The engines' reduction, histogram and scan, on plain values.
#pragma once

#include <vector>

#include "core/analysis/equalize.h"

namespace test {

struct Primitives {
  tonemap::Extremes extremes;
  tonemap::SceneSummary summary;  // its curve is the exclusive scan over the scan's last entry
};

// Needs a current context.
Primitives primitives_on_device(const std::vector<float>& values, int bins);

// The compute capability that this build's kernels for the current context were written for, such as 90.
int kernel_architecture();

}  // namespace test
