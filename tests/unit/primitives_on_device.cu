#include "cuda/analysis/histogram.cuh"
#include "tests/unit/primitives.h"

namespace test {
namespace {

using namespace tonemap::cuda;

__global__ void histogram(const float* values, unsigned count, int bins, DeviceState* state) {
  wait_for_previous_kernel();
  const auto produce = [&](auto take) {
    for (unsigned index = (blockIdx.x * blockDim.x) + threadIdx.x; index < count; index += gridDim.x * blockDim.x) {
      take(values[index]);
    }
  };
  if (bins == 0) {
    reduce_extremes(state->equalize, produce);
  } else {
    count_into_bins(state->equalize, bins, produce);
  }
}

}  // namespace

Primitives primitives_on_device(const std::vector<float>& values, int bins) {
  const Stream stream = make_stream();
  Queue queue = describe_device();
  queue.stream = stream.get();
  const auto state = allocate_device<DeviceState>();
  const auto copy = allocate_device<float>(values.size());
  Primitives result{};
  const auto transfer = [&](void* to, const void* from, std::size_t bytes) {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, queue.stream), "copy");
  };
  check(cudaMemsetAsync(state.get(), 0, sizeof(DeviceState), queue.stream), "clear");
  transfer(copy.get(), values.data(), values.size() * sizeof(float));
  for (const int pass_bins : {0, bins}) {
    launch(queue, "histogram", histogram, 200, 512, copy.get(), static_cast<unsigned>(values.size()), pass_bins,
           state.get());
  }
  transfer(&result.extremes, &state->equalize.stops, sizeof result.extremes);
  launch_scan_bins(queue, bins, state.get());
  transfer(&result.summary, &state->summary, sizeof result.summary);
  wait(queue.stream);
  return result;
}

int kernel_architecture() {
  cudaFuncAttributes kernel{};
  check(cudaFuncGetAttributes(&kernel, histogram), "describe a kernel");
  return kernel.ptxVersion;
}

}  // namespace test
