// Moves codes from one layout or range to another, with no tone mapping.
#include "core/format/samples.h"
#include "cuda/block.cuh"
#include "cuda/runtime/launch.cuh"

namespace tonemap::cuda {
namespace {

constexpr int kCopyThreads = 256;

// Copies one pixel per thread. Only alpha can be missing from the source, and it is then written as opaque.
struct Copy {
  static constexpr int kThreads = kCopyThreads;
  static constexpr int kBlocks = 0;
  Picture source;
  Picture target;

  __device__ __forceinline__ void operator()() const {
    wait_for_previous_kernel();
    const int x = (block_index() * kCopyThreads) + thread_index();
    const auto y = static_cast<int>(blockIdx.y);
#pragma unroll
    for (int index = 0; index < 4; ++index) {
      const Component& from = source.components[index];
      const Component& to = target.components[index];
      if (x < to.width && y < to.height) write_value(to, x, y, from.plane == nullptr ? 1 : read_value(from, x, y));
    }
  }
};

}  // namespace

void launch_copy(const Queue& queue, const FieldPlan& field) {
  launch_work(queue, "copy", Copy{field.source, field.target},
              dim3(ceil_div(field.target.width(), kCopyThreads), field.target.height()));
}

}  // namespace tonemap::cuda
