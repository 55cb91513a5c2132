#include "cuda/runtime/resources.h"
#include "tests/bench/floor.h"

namespace bench {
namespace {

constexpr unsigned kThreads = 256;

__global__ void keep_high_bytes(const uint4* input, uint4* output, std::size_t count) {
  const std::size_t index = (std::size_t{blockIdx.x} * kThreads) + threadIdx.x;
  if (index >= count) return;
  const uint4 first = input[2 * index];
  const uint4 second = input[(2 * index) + 1];
  output[index] = {__byte_perm(first.x, first.y, 0x7531), __byte_perm(first.z, first.w, 0x7531),
                   __byte_perm(second.x, second.y, 0x7531), __byte_perm(second.z, second.w, 0x7531)};
}

}  // namespace

void launch_floor(const void* input, void* output, std::size_t samples, cudaStream_t stream) {
  const std::size_t count = samples / 16;
  keep_high_bytes<<<(count + kThreads - 1) / kThreads, kThreads, 0, stream>>>(static_cast<const uint4*>(input),
                                                                              static_cast<uint4*>(output), count);
  tonemap::cuda::check(cudaGetLastError(), "launch the floor");
}

}  // namespace bench
