#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

namespace bench {

// The least that a filter can do: reads so many bytes, and writes so many that depend on them. It reads at most four
// times what it writes.
void launch_floor(const void* input, std::size_t input_bytes, void* output, std::size_t output_bytes,
                  cudaStream_t stream);

}  // namespace bench
