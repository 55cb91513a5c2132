#include "cuda/runtime/resources.h"
#include "tests/bench/floor.h"

namespace bench {
namespace {

constexpr unsigned kThreads = 256;
constexpr int kMostReads = 4;

__global__ void fold_bytes(const uint4* input, std::size_t input_count, uint4* output, std::size_t output_count) {
  const std::size_t index = (std::size_t{blockIdx.x} * kThreads) + threadIdx.x;
  if (index >= output_count) return;
  uint4 total{};
#pragma unroll
  for (int read = 0; read < kMostReads; ++read) {
    const std::size_t place = index + (read * output_count);
    const uint4 part = place < input_count ? input[place] : uint4{};
    total = {total.x ^ part.x, total.y ^ part.y, total.z ^ part.z, total.w ^ part.w};
  }
  output[index] = total;
}

}  // namespace

void launch_floor(const void* input, std::size_t input_bytes, void* output, std::size_t output_bytes,
                  cudaStream_t stream) {
  const std::size_t count = output_bytes / sizeof(uint4);
  fold_bytes<<<(count + kThreads - 1) / kThreads, kThreads, 0, stream>>>(
      static_cast<const uint4*>(input), input_bytes / sizeof(uint4), static_cast<uint4*>(output), count);
  tonemap::cuda::check(cudaGetLastError(), "launch the floor");
}

}  // namespace bench
