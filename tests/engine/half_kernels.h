// Whether a test may expect the GPU's kernels in half floats.
#pragma once

#include <string>

#include "tests/unit/primitives.h"
#if TONEMAP_HAS_CUDA
#include "tests/support/gpu/device.h"
#endif

namespace test {

// Code for GPUs before Ampere has neither the remap in half floats nor the quick scaling.
inline bool lacks_half_kernels([[maybe_unused]] const std::string& backend) {
#if TONEMAP_HAS_CUDA
  if (backend == "cuda") {
    constexpr int kAmpere = 80;
    const CurrentContext current(Device::lasting().context());
    return kernel_architecture() < kAmpere;
  }
#endif
  return false;
}

}  // namespace test
