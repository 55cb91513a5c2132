// How a resident grid of threads shares out a frame.
#pragma once

#include "cuda/kernels/block.cuh"
#include "cuda/stages.h"

namespace tonemap::cuda {

// This thread's blocks of kWidth by 2 pixels, in a grid that stays for the whole frame. Warps are dealt out across the
// blocks of threads, so that the last, partial round is spread over all multiprocessors.
template <int kWidth>
class FrameWalk {
 public:
  __device__ __forceinline__ FrameWalk(int width, int height) : size_{round_up(width, kWidth), height} {
    const int warp = (thread_index() / kWarpSize * static_cast<int>(gridDim.x)) + block_index();
    step_ = place_of(static_cast<int>(gridDim.x * blockDim.x));
    first_ = place_of((warp * kWarpSize) + (thread_index() % kWarpSize));
  }

  __device__ __forceinline__ Point first() const { return first_; }
  __device__ __forceinline__ bool holds(Point at) const { return at.y < size_.y; }

  __device__ __forceinline__ Point after(Point at) const {
    const int x = at.x + step_.x;
    return x < size_.x ? Point{x, at.y + step_.y} : Point{x - size_.x, at.y + step_.y + 2};
  }

  // Calls `visit(x, y)` for each.
  template <class Visit>
  __device__ __forceinline__ void each(Visit visit) const {
    for (Point at = first_; holds(at); at = after(at)) visit(at.x, at.y);
  }

 private:
  __device__ __forceinline__ Point place_of(int block) const {
    return {block * kWidth % size_.x, block * kWidth / size_.x * 2};
  }

  Point size_;
  Point step_;
  Point first_;
};

inline int resident_blocks(const Queue& queue, const Picture& picture, int run_width, int threads,
                           int per_multiprocessor) {
  const int runs = ceil_div(picture.width(), run_width) * ceil_div(picture.height(), 2);
  return std::min(ceil_div(runs, threads), queue.multiprocessors * per_multiprocessor);
}

}  // namespace tonemap::cuda
