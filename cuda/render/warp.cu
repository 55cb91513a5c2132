// Draws the output through a lens. A thread draws a block of 2 by 2 samples of one group of components.
#include <algorithm>

#include "cuda/block.cuh"
#include "cuda/runtime/launch.cuh"

namespace tonemap::cuda {
namespace {

// A warp covers 32 by 4 samples, so that its taps stay in few cache lines whichever way the picture is turned.
constexpr Size kWarpBlocks{16, 16};
constexpr int kWeightBits = 14;

// The sum of two bytes times two signed 16-bit weights, plus `sum`. kIsHigh picks the upper pair of bytes.
template <bool kIsHigh>
__device__ __forceinline__ int weigh_bytes(unsigned weights, unsigned bytes, int sum) {
#if __CUDA_ARCH__ >= 610
  if (kIsHigh) {
    asm("dp2a.hi.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(weights), "r"(bytes));
  } else {
    asm("dp2a.lo.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(weights), "r"(bytes));
  }
  return sum;
#else
  const unsigned pair = kIsHigh ? bytes >> 16U : bytes;
  return sum + (static_cast<std::int16_t>(weights) * static_cast<int>(pair & 0xFFU)) +
         (static_cast<std::int16_t>(weights >> 16U) * static_cast<int>(pair >> 8U & 0xFFU));
#endif
}

// The whole part of a positive place, and the rest.
struct Split {
  __device__ __forceinline__ explicit Split(float place) {
    const float rounded = __fadd_rd(place, 0x1p23F);
    whole = static_cast<int>(__float_as_uint(rounded) & 0x7FFFFFU);
    share = place - (rounded - 0x1p23F);
  }

  int whole;
  float share;
};

// A plain footprint in a plane of bytes, whose rows are aligned. Each row of taps is two words and two dot products.
__device__ __forceinline__ float cubic_of_bytes(const Component& source, const Footprint& at) {
  constexpr float kRounder = 0x1.8p23F;  // leaves a whole number in a float's low bits, in two's complement
  const Split x(at.x);
  const Split y(at.y);
  const std::array<float, 4> across = lanes::cubic_weights(x.share, 1 << kWeightBits);
  const std::array<float, 4> down = lanes::cubic_weights(y.share, 1.0F / (1 << kWeightBits));
  const auto pair = [&](int tap) {
    return __byte_perm(__float_as_uint(across[tap] + kRounder), __float_as_uint(across[tap + 1] + kRounder), 0x5410);
  };
  const auto row_words = static_cast<unsigned>(source.stride_bytes / 4);
  const unsigned first = ((y.whole - 1) * row_words) + (static_cast<unsigned>(x.whole - 1) / 4);
  float code = 0;
#pragma unroll
  for (unsigned row = 0; row < 4; ++row) {
    const unsigned* words = reinterpret_cast<const unsigned*>(source.plane) + (first + (row * row_words));
    const unsigned bytes = __funnelshift_r(words[0], words[1], 8 * (x.whole - 1));
    code += down[row] * static_cast<float>(weigh_bytes<true>(pair(2), bytes, weigh_bytes<false>(pair(0), bytes, 0)));
  }
  return code;
}

// A byte as a float, without the slow conversion.
__device__ __forceinline__ float byte_of(unsigned word, unsigned index) {
  return __uint_as_float(__byte_perm(word, __float_as_uint(0x1p23F), 0x7650 + index)) - 0x1p23F;
}

// A plain footprint in a plane whose elements are Words of several bytes. It has kTaps along each side.
template <class Word, int kTaps>
__device__ __forceinline__ std::array<float, sizeof(Word)> plain_bytes(const Component& source, const Footprint& at) {
  const Split x(at.x);
  const Split y(at.y);
  const auto weights = [](float share) {
    return kTaps == 4 ? lanes::cubic_weights(share, 1) : std::array<float, 4>{1 - share, share};
  };
  const auto row_words = static_cast<unsigned>(source.stride_bytes) / static_cast<unsigned>(sizeof(Word));
  const unsigned first = ((y.whole + 1 - (kTaps / 2)) * row_words) + x.whole + 1 - (kTaps / 2);
  std::array<float, sizeof(Word)> codes{};
#pragma unroll
  for (int row = 0; row < kTaps; ++row) {
    const Word* words = reinterpret_cast<const Word*>(source.plane) + (first + (row * row_words));
#pragma unroll
    for (int tap = 0; tap < kTaps; ++tap) {
      const float weight = weights(x.share)[tap] * weights(y.share)[row];
#pragma unroll
      for (unsigned byte = 0; byte < sizeof(Word); ++byte) codes[byte] += weight * byte_of(words[tap], byte);
    }
  }
  return codes;
}

// Rounds codes to bytes, the first of which is the lowest.
template <std::size_t kCount>
__device__ __forceinline__ unsigned packed_bytes(const std::array<float, kCount>& codes) {
  const auto bits = [&](std::size_t index) {
    return __float_as_uint(fmaf(__saturatef(codes[index] * (1.0F / 255)), 255, 0x1p23F));
  };
  const unsigned low = __byte_perm(bits(0), bits(1), 0x0040);
  if constexpr (kCount == 2) {
    return low;
  } else {
    return __byte_perm(low, __byte_perm(bits(2), bits(3), 0x0040), 0x5410);
  }
}

// A plain footprint in any component. `read(component, x, y)` gives a code.
template <class Read>
__device__ __forceinline__ float plain_code(const Component& source, const Footprint& at, bool is_cubic, Read read) {
  const Split x(at.x);
  const Split y(at.y);
  if (!is_cubic) {
    const auto row = [&](int own) { return mix(read(source, x.whole, own), read(source, x.whole + 1, own), x.share); };
    return mix(row(y.whole), row(y.whole + 1), y.share);
  }
  const std::array<float, 4> across = lanes::cubic_weights(x.share, 1);
  const std::array<float, 4> down = lanes::cubic_weights(y.share, 1);
  float code = 0;
#pragma unroll
  for (int row = 0; row < 4; ++row) {
    float sum = 0;
#pragma unroll
    for (int tap = 0; tap < 4; ++tap) sum += across[tap] * read(source, x.whole - 1 + tap, y.whole - 1 + row);
    code += down[row] * sum;
  }
  return code;
}

// kStorage is that of all components, or kV210 if it is not known.
template <Storage kStorage>
struct WarpWork {
  static constexpr int kThreads = kWarpBlocks.width * kWarpBlocks.height;
  static constexpr int kBlocks = 4;
  static constexpr bool kIsKnown = kStorage != Storage::kV210;
  WarpPlan plan;
  unsigned first_group_blocks;  // down
  bool has_aligned_bytes;       // the output has bytes, in rows that start on 4

  __device__ __forceinline__ static Component known(Component component) {
    if (kIsKnown) component.storage = kStorage;
    return component;
  }

  __device__ __forceinline__ static float read(const Component& source, int x, int y) {
    return read_code(known(source), x, y);
  }

  // Draws four plain footprints in the usual layouts of bytes, whose components are known at compile time. Returns
  // false for any other layout.
  template <int kGroup>
  __device__ __forceinline__ bool draw_bytes(const std::array<Footprint, 4>& block, Point first) const {
    const Component& source = plan.sources[kGroup];
    const Component& target = plan.targets[kGroup];
    const unsigned components = plan.groups[kGroup].components;
    const int first_byte = first.x * target.step;
    const auto store = [&]<class Word>(int row, Word word, int words_after = 0) {
      reinterpret_cast<Word*>(target.row(first.y + row) + first_byte)[words_after] = word;
    };
    const bool is_plane = kGroup == 0 && components == 1 && source.step == 1;
    const bool has_pixels = kGroup == 0 && components == 0xF && source.step == 4;
    const bool has_pairs = kGroup == 1 && source.step == 2;
    if (!has_aligned_bytes || !(is_plane || has_pixels || has_pairs)) return false;
#pragma unroll
    for (int row = 0; row < 2; ++row) {
      const Footprint& left = block[std::size_t{2} * row];
      const Footprint& right = block[(2 * row) + 1];
      if (is_plane) {
        store(row, static_cast<std::uint16_t>(
                       packed_bytes(std::array{cubic_of_bytes(source, left), cubic_of_bytes(source, right)})));
      } else if (has_pairs) {
        const auto [first_cb, first_cr] = plain_bytes<std::uint16_t, 2>(source, left);
        const auto [second_cb, second_cr] = plain_bytes<std::uint16_t, 2>(source, right);
        store(row, packed_bytes(std::array{first_cb, first_cr, second_cb, second_cr}));
      } else if (has_pixels) {
        store(row, packed_bytes(plain_bytes<unsigned, 4>(source, left)));
        store(row, packed_bytes(plain_bytes<unsigned, 4>(source, right)), 1);
      }
    }
    return true;
  }

  // Returns false unless all four footprints are plain.
  template <int kGroup>
  __device__ __forceinline__ bool draw_plain(const std::array<Footprint, 4>& block, Point first) const {
    const WarpGroup& group = plan.groups[kGroup];
    const bool is_inside = first.x + 1 < group.size.width && first.y + 1 < group.size.height;
    const auto room = [&](int corner) { return lanes::plainness(group, block[corner]); };
    if (!is_inside || plan.weighs_by_alpha || !(fminf(fminf(room(0), room(1)), fminf(room(2), room(3))) > 0)) {
      return false;
    }
    if (kStorage == Storage::kU8 && draw_bytes<kGroup>(block, first)) return true;
#pragma unroll 1
    for (unsigned left = group.components; left != 0; left &= left - 1) {
      const int component = __ffs(static_cast<int>(left)) - 1;
      const Component& source = plan.sources[component];
      std::array<float, 4> codes;
      if (kStorage == Storage::kU8 && group.is_cubic && source.step == 1) {
#pragma unroll
        for (int corner = 0; corner < 4; ++corner) codes[corner] = cubic_of_bytes(source, block[corner]);
      } else {
#pragma unroll
        for (int corner = 0; corner < 4; ++corner) {
          codes[corner] = plain_code(source, block[corner], group.is_cubic, read);
        }
      }
#pragma unroll
      for (int corner = 0; corner < 4; ++corner) {
        write_warped(known(plan.targets[component]), first.x + (corner & 1), first.y + (corner >> 1), codes[corner]);
      }
    }
    return true;
  }

  template <int kGroup>
  __device__ __forceinline__ void draw(int block_y) const {
    const WarpGroup& group = plan.groups[kGroup];
    const Point first{2 * ((block_index() * kWarpBlocks.width) + (thread_index() % kWarpBlocks.width)),
                      2 * ((block_y * kWarpBlocks.height) + (thread_index() / kWarpBlocks.width))};
    wait_for_previous_kernel();
    if (first.x >= group.size.width || first.y >= group.size.height) return;
    const auto left = static_cast<float>(first.x);
    const auto top = static_cast<float>(first.y);
    std::array<Footprint, 4> block = plan.lens.is_fisheye ? lanes::footprints_of<true>(plan, group, left, top)
                                                          : lanes::footprints_of<false>(plan, group, left, top);
    if (kIsKnown && draw_plain<kGroup>(block, first)) return;
#pragma unroll 1
    for (int corner = 0; corner < 4; ++corner) {
      const Point to{first.x + (corner & 1), first.y + (corner >> 1)};
      if (to.x < group.size.width && to.y < group.size.height) {
        warp_sample(plan, group, block[0], to, [&] { return resampled_codes<kStorage>(plan, group, block[0]); });
      }
      // Moving them up keeps the footprints in registers, where an index would not.
      block = {block[1], block[2], block[3], block[3]};
    }
  }

  __device__ __forceinline__ void operator()() const {
    if (blockIdx.y < first_group_blocks) {
      draw<0>(static_cast<int>(blockIdx.y));
    } else {
      draw<1>(static_cast<int>(blockIdx.y - first_group_blocks));
    }
  }
};

template <Storage kStorage>
bool launch_warp_of(const Queue& queue, const WarpPlan& plan, const char* name) {
  if (WarpWork<kStorage>::kIsKnown && (!queue.uses_quick_paths || plan.sources[0].storage != kStorage)) return false;
  const auto blocks_down = [](const WarpGroup& group) {
    return static_cast<unsigned>(ceil_div(group.size.height, 2 * kWarpBlocks.height));
  };
  const bool is_aligned = std::ranges::all_of(plan.targets, [](const Component& target) {
    return (reinterpret_cast<std::uintptr_t>(target.plane) | target.stride_bytes) % 4 == 0;
  });
  launch_work(queue, name, WarpWork<kStorage>{plan, blocks_down(plan.groups[0]), is_aligned},
              dim3(ceil_div(plan.groups[0].size.width, 2 * kWarpBlocks.width),
                   blocks_down(plan.groups[0]) + blocks_down(plan.groups[1])));
  return true;
}

}  // namespace

void launch_warp(const Queue& queue, const WarpPlan& plan) {
  if (launch_warp_of<Storage::kU8>(queue, plan, "warp/bytes") ||
      launch_warp_of<Storage::kU16>(queue, plan, "warp/words") ||
      launch_warp_of<Storage::kF16>(queue, plan, "warp/halves")) {
    return;
  }
  launch_warp_of<Storage::kV210>(queue, plan, "warp");
}

}  // namespace tonemap::cuda
