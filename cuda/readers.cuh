// A thread reads a block of two rows of pixels, with chroma interpolated to where each pixel lies.
#pragma once

#include <cstdint>

#include "core/frame_plan.h"
#include "cuda/lanes.cuh"
#include "cuda/launch.cuh"

namespace tonemap::cuda {

// `chroma` goes on for at least one sample after the run's last.
template <int kCount, int kSamples>
__device__ __forceinline__ Run<kCount> widen_chroma(const Run<kSamples>& chroma, float next_share) {
  return Run<kCount>::of([&](int lane) {
    return lane % 2 == 0 ? chroma[lane / 2] : mix(chroma[lane / 2], chroma[(lane / 2) + 1], next_share);
  });
}

// Any format, size and stride. Pixels beyond the frame repeat its edge.
class AnyReader {
 public:
  static constexpr int kWidth = 4;
  static constexpr bool kIsWide = false;

  __device__ AnyReader(const Picture& picture, int x, int y) : picture_(picture), x_(x), y_(y) {}

  __device__ __forceinline__ Pixels<kWidth> row(int row) const {
    const int y = min(y_ + row, picture_.height() - 1);
    Pixels<kWidth> pixels{Run<kWidth>(0), Run<kWidth>(0), Run<kWidth>(0)};
    if (picture_.is_float()) {
#pragma unroll
      for (int lane = 0; lane < kWidth; ++lane) {
        const Pixel pixel = read_float_pixel(picture_, min(x_ + lane, picture_.width() - 1), y);
        pixels.first[lane] = pixel[0];
        pixels.second[lane] = pixel[1];
        pixels.third[lane] = pixel[2];
      }
      return pixels;
    }
    pixels.first = read_run<kWidth>(picture_.components[0], x_, y);
    if (picture_.family == Family::kGray) return pixels;
    pixels.second = read_chroma(picture_.components[1], y);
    pixels.third = read_chroma(picture_.components[2], y);
    return pixels;
  }

  template <int kCount>
  __device__ __forceinline__ static Run<kCount> read_run(const Component& component, int x, int y) {
    return with_sample_reader(component.storage, [&](auto read) {
      return Run<kCount>::of([&](int lane) { return read(component, bounded(x + lane, 0, component.width - 1), y); });
    });
  }

 private:
  __device__ __forceinline__ Run<kWidth> read_chroma(const Component& chroma, int y) const {
    const int x = x_ >> picture_.chroma_shift_x;
    const int row = min(y >> picture_.chroma_shift_y, chroma.height - 1);
    Run<kWidth> samples = read_run<kWidth>(chroma, x, row);
    if (picture_.chroma_shift_y != 0 && (y & 1) != 0 && picture_.next_chroma_share_y() > 0) {
      const Run<kWidth> next = read_run<kWidth>(chroma, x, min(row + 1, chroma.height - 1));
      samples = lanes::blend(samples, next, Run<kWidth>(picture_.next_chroma_share_y()));
    }
    return picture_.chroma_shift_x == 0 ? samples : widen_chroma<kWidth>(samples, picture_.next_chroma_share_x());
  }

  const Picture& picture_;
  int x_;
  int y_;
};

// 4:2:0 with aligned rows, by whole vectors. Its chroma stays in words; wide_decode_params() makes up for that.
template <class Word>
class WideReader {
 public:
  static constexpr int kWidth = 8;
  static constexpr bool kIsWide = true;

  __device__ __forceinline__ WideReader(const Picture& picture, int x, int y) : picture_(picture) {
    const Component& luma = picture.components[0];
    const Component& cb = picture.components[1];
    mask_ = sizeof(Word) == 1 ? ~0U : (luma.max_code << luma.shift_bits) * 0x10001U;
    const std::uint8_t* first = luma.row(y) + (x * sizeof(Word));
    luma_ = {*reinterpret_cast<const LumaWords*>(first), *reinterpret_cast<const LumaWords*>(first + luma.stride_bytes)};
    const int row = y / 2;
    const std::array rows{row, min(row + 1, cb.height - 1)};
    const int after = x + kWidth == luma.width ? 3 : 4;
    if (cb.step == 2 * sizeof(Word)) {
#pragma unroll
      for (int index = 0; index < 2; ++index) load_pairs(cb.row(rows[index]) + (x * sizeof(Word)), after, chroma_[index]);
    } else {
#pragma unroll
      for (int index = 0; index < 2; ++index) load_planes(x / 2, rows[index], after, chroma_[index]);
    }
  }

  __device__ __forceinline__ Pixels<kWidth> row(int row) const {
    const Component& luma = picture_.components[0];
    const auto words_per_code = static_cast<float>(1 << luma.shift_bits);
    const float black = kIntegerBias + (luma.zero_code * words_per_code);
    const float scale = luma.value_per_code / words_per_code;
    LumaWords words = luma_[row];
#pragma unroll
    for (unsigned& word : words.words) word &= mask_;
    return {Run<kWidth>::of([&](int lane) { return (biased_sample<Word>(words.words.data(), lane) - black) * scale; }),
            chroma(row, 0), chroma(row, 1)};
  }

 private:
  static constexpr int kPairs = (kWidth / 2) + 1;
  using LumaWords = Packed<kWidth * sizeof(Word)>;
  using Pair = std::conditional_t<sizeof(Word) == 1, std::uint16_t, std::uint32_t>;
  using Pairs = std::array<unsigned, kPairs>;  // Cb below Cr, and one sample more than the run has

  __device__ __forceinline__ void load_pairs(const std::uint8_t* first, int after, Pairs& pairs) const {
    const LumaWords middle = *reinterpret_cast<const LumaWords*>(first);
#pragma unroll
    for (int index = 0; index < 4; ++index) {
      pairs[index] = sizeof(Word) == 1 ? middle.words[index / 2] >> (16 * (index % 2)) : middle.words[index];
    }
    pairs[kPairs - 1] = reinterpret_cast<const Pair*>(first)[after];
  }

  __device__ __forceinline__ void load_planes(int x, int y, int after, Pairs& pairs) const {
    const Word* cb = reinterpret_cast<const Word*>(picture_.components[1].row(y)) + x;
    const Word* cr = reinterpret_cast<const Word*>(picture_.components[2].row(y)) + x;
    const auto cb_words = *reinterpret_cast<const Packed<4 * sizeof(Word)>*>(cb);
    const auto cr_words = *reinterpret_cast<const Packed<4 * sizeof(Word)>*>(cr);
#pragma unroll
    for (int index = 0; index < 4; ++index) {
      const int word = index * sizeof(Word) / 4;
      const unsigned selector = sizeof(Word) == 1 ? 0x40 + (0x11 * index) : 0x5410 + (0x2222 * (index % 2));
      pairs[index] = __byte_perm(cb_words.words[word], cr_words.words[word], selector);
    }
    pairs[kPairs - 1] = cb[after] | (unsigned{cr[after]} << (8 * sizeof(Word)));
  }

  __device__ __forceinline__ Run<kWidth> chroma(int row, int channel) const {
    const Component& cb = picture_.components[1];
    const float neutral = kIntegerBias + (cb.zero_code * static_cast<float>(1 << cb.shift_bits));
    const auto samples = Run<kPairs>::of([&](int index) {
      const unsigned own_pair = chroma_[0][index] & mask_;
      const unsigned next_pair = chroma_[1][index] & mask_;
      const float own = biased_sample<Word>(&own_pair, channel);
      if (row == 0) return own - neutral;
      return fmaf(biased_sample<Word>(&next_pair, channel) - own, picture_.next_chroma_share_y(), own - neutral);
    });
    return widen_chroma<kWidth>(samples, picture_.next_chroma_share_x());
  }

  const Picture& picture_;
  unsigned mask_;
  std::array<LumaWords, 2> luma_;
  std::array<Pairs, 2> chroma_;
};

// Whether a picture's layout suits whole-vector reads and writes: Cb before Cr, and rows that start on a vector.
inline bool is_wide(const Picture& picture) {
  const auto& [luma, cb, cr, fourth] = picture.components;
  if (picture.chroma_shift_y == 0 || luma.width % 8 != 0 || luma.height != 2 * cb.height || cb.offset != 0) return false;
  const auto is_aligned = [](const Component& component, int samples) {
    const auto bytes = static_cast<std::uintptr_t>(samples) * component.step;
    return (reinterpret_cast<std::uintptr_t>(component.plane) | component.stride_bytes) % bytes == 0;
  };
  return is_aligned(luma, 8) && is_aligned(cb, 4) && is_aligned(cr, 4);
}

inline DecodeParams wide_decode_params(DecodeParams params, const Picture& source) {
  const Component& cb = source.components[1];
  const float value_per_word = cb.value_per_code / static_cast<float>(1 << cb.shift_bits);
  ChromaToRgb& matrix = params.matrix;
  for (float* factor : {&matrix.red_per_cr, &matrix.green_per_cb, &matrix.green_per_cr, &matrix.blue_per_cb}) {
    *factor *= value_per_word;
  }
  return params;
}

// Calls `visit(x, y)` for this thread's blocks, in a grid that stays for the whole frame. Warps are dealt out across
// the blocks of threads, so that the last, partial round is spread over all multiprocessors.
template <int kWidth, class Visit>
__device__ __forceinline__ void for_each_block(int width, int height, Visit visit) {
  const int columns = ceil_div(width, kWidth);
  const auto threads = static_cast<int>(gridDim.x * blockDim.x);
  const int warp = (thread_index() / kWarpSize * static_cast<int>(gridDim.x)) + block_index();
  const int first = (warp * kWarpSize) + (thread_index() % kWarpSize);
  const Point step{threads % columns, threads / columns};
  for (Point at{first % columns, first / columns}; 2 * at.y < height;) {
    visit(at.x * kWidth, 2 * at.y);
    at = {at.x + step.x, at.y + step.y};
    if (at.x >= columns) at = {at.x - columns, at.y + 1};
  }
}

inline int resident_blocks(const Queue& queue, const Picture& picture, int run_width, int threads, int per_multiprocessor) {
  const int runs = ceil_div(picture.width(), run_width) * ceil_div(picture.height(), 2);
  return lesser(ceil_div(runs, threads), queue.multiprocessors * per_multiprocessor);
}

}  // namespace tonemap::cuda
