// Turns the planes of a rendered picture, and draws the bars around them. A thread moves a square of elements.
#include "cuda/block.cuh"
#include "cuda/runtime/launch.cuh"

namespace tonemap::cuda {
namespace {

constexpr int kSquaresPerSide = 16;  // of a block
constexpr int kSquareRowBytes = sizeof(uint2);

// The side of a thread's square, in elements.
TONEMAP_SHARED constexpr int square_side(int element_bytes) {
  return element_bytes <= 2 ? kSquareRowBytes / element_bytes : 2;
}

template <int kBytes>
__device__ __forceinline__ uint2 reversed(uint2 row) {
  constexpr unsigned kSelector = std::array{0x0123U, 0x1032U, 0x3210U}[kBytes / 2];
  return {__byte_perm(row.y, 0, kSelector), __byte_perm(row.x, 0, kSelector)};
}

// Transposes a square by exchanging its off-diagonal quarters, and then doing the same within each quarter.
template <int kBytes, std::size_t kSide>
__device__ __forceinline__ void transpose(std::array<uint2, kSide>& rows) {
#pragma unroll
  for (int bytes = 4; bytes >= kBytes; bytes /= 2) {
#pragma unroll
    for (std::size_t upper = 0; upper < kSide; ++upper) {
      const std::size_t distance = bytes / kBytes;
      if ((upper & distance) != 0) continue;
      const uint2 a = rows[upper];
      const uint2 b = rows[upper + distance];
      const unsigned fronts = bytes == 2 ? 0x5410 : 0x6240;
      const unsigned backs = bytes == 2 ? 0x7632 : 0x7351;
      rows[upper] = bytes == 4 ? uint2{a.x, b.x} : uint2{__byte_perm(a.x, b.x, fronts), __byte_perm(a.y, b.y, fronts)};
      rows[upper + distance] =
          bytes == 4 ? uint2{a.y, b.y} : uint2{__byte_perm(a.x, b.x, backs), __byte_perm(a.y, b.y, backs)};
    }
  }
}

__device__ __forceinline__ bool is_aligned(const std::uint8_t* address, std::ptrdiff_t stride_bytes) {
  return (reinterpret_cast<std::uintptr_t>(address) | stride_bytes) % kSquareRowBytes == 0;
}

template <int kBytes, std::size_t kSide>
__device__ __forceinline__ void mirror(std::array<uint2, kSide>& rows) {
#pragma unroll
  for (uint2& row : rows) row = reversed<kBytes>(row);
}

// Moves a square with one load and one store for each row. Returns false if it is not aligned, or crosses an edge.
template <int kBytes>
__device__ __forceinline__ bool move_square(const PlaneMove& move, Point at) {
  constexpr int kSide = square_side(kBytes);
  const Rect square{at.x, at.y, kSide, kSide};
  const Rect shown = square.clipped_to(move.placement).moved_by(-move.placement.x, -move.placement.y);
  std::uint8_t* to = move.target.address(at.x, at.y);
  if (move.target.step != kBytes || move.shifts_rows || !is_aligned(to, move.target.stride_bytes)) return false;
  std::array<uint2, kSide> rows;
  if (shown.empty() && square.right() <= move.target.width && square.bottom() <= move.target.height) {
    const unsigned word = __byte_perm(move.fill, 0, std::array{0x0000U, 0x1010U, 0x3210U}[kBytes / 2]);
#pragma unroll
    for (uint2& row : rows) row = {word, word};
  } else {
    if (shown.width != kSide || shown.height != kSide) return false;
    const Point corner = move.turn.source_of({shown.x, shown.y}, {move.source.width, move.source.height});
    const std::uint8_t* from = move.source.address(corner.x - (move.turn.mirrors_x ? kSide - 1 : 0), corner.y);
    const std::ptrdiff_t from_step = move.turn.mirrors_y ? -move.source.stride_bytes : move.source.stride_bytes;
    if (!is_aligned(from, from_step)) return false;
#pragma unroll
    for (int row = 0; row < kSide; ++row) rows[row] = *reinterpret_cast<const uint2*>(from + (row * from_step));
    if (move.turn.mirrors_x) mirror<kBytes>(rows);
    if (move.turn.transposes) transpose<kBytes>(rows);
  }
#pragma unroll
  for (int row = 0; row < kSide; ++row) *reinterpret_cast<uint2*>(to + (row * move.target.stride_bytes)) = rows[row];
  return true;
}

struct Place {
  static constexpr int kThreads = kSquaresPerSide * kSquaresPerSide;
  static constexpr int kBlocks = 0;
  PlacePlan plan;
  unsigned blocks_down;  // for each plane
  bool uses_quick_paths;

  __device__ __forceinline__ void operator()() const {
    const PlaneMove& move = plan.moves[blockIdx.y / blocks_down];
    // A warp covers 4 squares by 8, so that it uses whole 32-byte sectors whether it reads across or down.
    const int thread = thread_index();
    const Point square{(block_index() * kSquaresPerSide) + (thread % 4) + (thread / kWarpSize % 4 * 4),
                       (static_cast<int>(blockIdx.y % blocks_down) * kSquaresPerSide) + (thread / 4 % 8) +
                           (thread / (4 * kWarpSize) * 8)};
    wait_for_previous_kernel();
    with_element_size(move.element_bytes, [&](auto bytes) {
      constexpr int kBytes = decltype(bytes)::value;
      constexpr int kSide = square_side(kBytes);
      const Point at{square.x * kSide, square.y * kSide};
      if constexpr (kBytes * kSide == kSquareRowBytes) {
        if (uses_quick_paths && move_square<kBytes>(move, at)) return;
      }
      for (int y = at.y; y < min(at.y + kSide, move.target.height); ++y) {
        for (int x = at.x; x < min(at.x + kSide, move.target.width); ++x) move.move<kBytes>(x, y);
      }
    });
  }
};

}  // namespace

void launch_place(const Queue& queue, const PlacePlan& plan) {
  dim3 blocks;
  for (const PlaneMove& move : std::span(plan.moves).first(plan.move_count)) {
    const int side = kSquaresPerSide * square_side(move.element_bytes);
    blocks.x = std::max<unsigned>(blocks.x, ceil_div(move.target.width, side));
    blocks.y = std::max<unsigned>(blocks.y, ceil_div(move.target.height, side));
  }
  launch_work(queue, "place", Place{plan, blocks.y, queue.uses_quick_paths},
              dim3(blocks.x, blocks.y * plan.move_count));
}

}  // namespace tonemap::cuda
