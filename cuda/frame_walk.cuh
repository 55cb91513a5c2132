// Divides a frame among a persistent grid of threads.
#pragma once

#include "cuda/block.cuh"
#include "cuda/stages.h"

namespace tonemap::cuda {

// The columns from `begin` to `end`, in all rows of a picture.
struct Strip {
  int begin;
  int end;
  int height;
};

// Iterates over this thread's blocks of kWidth by 2 pixels in a grid-stride loop. Consecutive warps go to different
// thread blocks, so that the last, partial round is spread over all multiprocessors. With a `lead` of 1, the first lane
// of each warp repeats the block before the second's, which for the very first warp lies above the frame.
template <int kWidth>
class FrameWalk {
 public:
  __device__ __forceinline__ explicit FrameWalk(const Strip& strip, int lead = 0)
      : width_(round_up(strip.end - strip.begin, kWidth)), end_{strip.begin + width_, strip.height} {
    const int warp = (thread_index() / kWarpSize * static_cast<int>(gridDim.x)) + block_index();
    step_ = place_of(static_cast<int>(gridDim.x * blockDim.x) / kWarpSize * (kWarpSize - lead));
    const int block = (warp * (kWarpSize - lead)) + (thread_index() % kWarpSize) - lead;
    first_ = block < 0 ? Point{width_ - kWidth, -2} : place_of(block);
    first_.x += strip.begin;
  }

  __device__ __forceinline__ Point first() const { return first_; }
  __device__ __forceinline__ bool holds(Point at) const { return at.y < end_.y; }

  __device__ __forceinline__ Point after(Point at) const {
    const int x = at.x + step_.x;
    return x < end_.x ? Point{x, at.y + step_.y} : Point{x - width_, at.y + step_.y + 2};
  }

 private:
  __device__ __forceinline__ Point place_of(int block) const {
    return {block * kWidth % width_, block * kWidth / width_ * 2};
  }

  int width_;
  Point end_;
  Point step_;
  Point first_;
};

// The number of thread blocks for a strip. A small strip gets one warp per scheduler, so that it uses more
// multiprocessors.
inline int resident_blocks(const Queue& queue, const Strip& strip, int run_width, int per_multiprocessor) {
  constexpr int kSchedulers = 4;
  const int runs = ceil_div(strip.end - strip.begin, run_width) * ceil_div(strip.height, 2);
  return std::min(ceil_div(runs, kSchedulers * kWarpSize), queue.multiprocessors * per_multiprocessor);
}

}  // namespace tonemap::cuda
