#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

namespace bench {

// The least that a filter can do: reads 16-bit samples and writes their high bytes. `samples` is a multiple of 16.
void launch_floor(const void* input, void* output, std::size_t samples, cudaStream_t stream);

}  // namespace bench
