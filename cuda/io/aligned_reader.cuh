// Reads aligned 4:2:0 by whole vectors, eight pixels by two to a thread.
#pragma once

#include <cstdint>

#include "cuda/io/aligned_plane.cuh"
#include "cuda/io/any_reader.cuh"

namespace tonemap::cuda {

// Whether a picture's layout suits whole-vector reads and writes: Cb before Cr, and rows that start on a vector.
inline bool is_aligned(const Picture& picture) {
  const auto& [luma, cb, cr, fourth] = picture.components;
  if (picture.chroma_shift_y == 0 || luma.height != 2 * cb.height || cb.offset != 0) return false;
  return has_aligned_rows(luma) && has_aligned_rows(cb) && has_aligned_rows(cr);
}

// A picture for which is_aligned() holds. Its samples are taken as whole words, unshifted.
struct AlignedSource {
  explicit AlignedSource(const Picture& picture)
      : luma(picture.components[0]),
        cb(picture.components[1]),
        cr(picture.components[2]),
        size{picture.width(), picture.height()},
        planar(picture.components[1].step == picture.components[0].step),
        next_share_x(picture.next_chroma_share_x()),
        next_share_y(picture.next_chroma_share_y()) {
    const Component& first = picture.components[0];
    const auto words_per_code = static_cast<float>(1 << first.shift_bits);
    mask = (first.max_code << first.shift_bits) * 0x10001U;
    black = kIntegerBias + (first.zero_code * words_per_code);
    neutral = kIntegerBias + (picture.components[1].zero_code * words_per_code);
    value_per_word = first.value_per_code / words_per_code;
  }

  __device__ int width() const { return size.x; }
  __device__ int height() const { return size.y; }

  AlignedPlane luma;
  AlignedPlane cb;
  AlignedPlane cr;
  Point size;
  bool planar;
  float next_share_x;
  float next_share_y;
  unsigned mask;
  float bias = kIntegerBias;
  float black;
  float neutral;
  float value_per_word;
};

// With `kLast`, no later pass reads the frame.
template <class Word, bool kLast = false>
class AlignedReader {
 public:
  static constexpr int kWidth = 8;
  static constexpr bool kIsAligned = true;
  static constexpr int kUnrolledRows = 2;
  using Source = AlignedSource;

  static bool fits(const Picture& picture) {
    return is_aligned(picture) && (picture.components[0].storage == Storage::kU8) == (sizeof(Word) == 1);
  }

  // It leaves chroma in words; this makes up for that.
  static DecodeParams adapted(DecodeParams params, const Picture& source) {
    const Component& cb = source.components[1];
    const float value_per_word = cb.value_per_code / static_cast<float>(1 << cb.shift_bits);
    ChromaToRgb& matrix = params.matrix;
    for (float* factor : {&matrix.red_per_cr, &matrix.green_per_cb, &matrix.green_per_cr, &matrix.blue_per_cb}) {
      *factor *= value_per_word;
    }
    params.dolby.chroma_scale = value_per_word;
    return params;
  }

  __device__ __forceinline__ AlignedReader(const AlignedSource& source, const DecodeParams& /*decode*/,
                                           const SensorLevels& /*levels*/, int x, int y)
      : source_(source) {
    luma_ = {source.luma.load<LumaWords, kLast>(x * sizeof(Word), y),
             source.luma.load<LumaWords, kLast>(x * sizeof(Word), y + 1)};
    const int after = x + kWidth == source.width() ? 3 : 4;
    chroma_[0] = load_chroma(x / 2, y / 2, after);
    chroma_[1] = source.next_share_y > 0 ? load_chroma(x / 2, min(y + 2, source.height() - 1) / 2, after) : chroma_[0];
  }

  // Asks for the block to be brought into the L2 cache.
  __device__ __forceinline__ static void prefetch(const AlignedSource& source, int x, int y) {
    source.luma.prefetch(x * sizeof(Word), y);
    source.luma.prefetch(x * sizeof(Word), y + 1);
    source.cb.prefetch(x * sizeof(Word) / (source.planar ? 2 : 1), y / 2);
    if (source.planar) source.cr.prefetch(x * sizeof(Word) / 2, y / 2);
  }

  __device__ __forceinline__ Pixels<kWidth> row(int row) const {
    std::array<Floats<kPairs>, 2> chroma{samples(chroma_[0], 0), samples(chroma_[0], 1)};
    if (row == 1) {
#pragma unroll
      for (int channel = 0; channel < 2; ++channel) {
        chroma[channel] = (chroma[channel] + samples(chroma_[1], channel)) * Floats<kPairs>(0.5F);
      }
    }
    const auto luma = Floats<kWidth>::of([&](int lane) {
      const unsigned word = masked(luma_[row].words[lane * sizeof(Word) / 4]);
      return (biased_sample<Word>(&word, lane % (4 / sizeof(Word)), source_.bias) - source_.black) *
             source_.value_per_word;
    });
    return {luma, widen_chroma<kWidth>(chroma[0], source_.next_share_x),
            widen_chroma<kWidth>(chroma[1], source_.next_share_x)};
  }

 private:
  static constexpr int kPairs = (kWidth / 2) + 1;
  using LumaWords = Packed<kWidth * sizeof(Word)>;
  using Pair = std::conditional_t<sizeof(Word) == 1, std::uint16_t, std::uint32_t>;
  using Pairs = std::array<unsigned, kPairs>;  // Cb below Cr, and one sample more than the run has

  __device__ __forceinline__ unsigned masked(unsigned word) const {
    return sizeof(Word) == 1 ? word : word & source_.mask;
  }

  __device__ __forceinline__ Pairs load_chroma(int x, int y, int after) const {
    Pairs pairs;
    if (!source_.planar) {
      const auto* first = source_.cb.at<const LumaWords>(x * sizeof(Pair), y);
      const auto own = source_.cb.load<LumaWords, kLast>(x * sizeof(Pair), y);
#pragma unroll
      for (int index = 0; index < 4; ++index) {
        pairs[index] = sizeof(Word) == 1 ? own.words[index / 2] >> (16 * (index % 2)) : own.words[index];
      }
      pairs[4] = reinterpret_cast<const Pair*>(first)[after];
      return pairs;
    }
    const auto* cb = source_.cb.at<const Packed<4 * sizeof(Word)>>(x * sizeof(Word), y);
    const auto* cr = source_.cr.at<const Packed<4 * sizeof(Word)>>(x * sizeof(Word), y);
    const auto cb_words = *cb;
    const auto cr_words = *cr;
#pragma unroll
    for (int index = 0; index < 4; ++index) {
      const int word = index * sizeof(Word) / 4;
      const unsigned selector = sizeof(Word) == 1 ? 0x40 + (0x11 * index) : 0x5410 + (0x2222 * (index % 2));
      pairs[index] = __byte_perm(cb_words.words[word], cr_words.words[word], selector);
    }
    pairs[4] = reinterpret_cast<const Word*>(cb)[after] |
               (unsigned{reinterpret_cast<const Word*>(cr)[after]} << (8 * sizeof(Word)));
    return pairs;
  }

  __device__ __forceinline__ Floats<kPairs> samples(const Pairs& pairs, int channel) const {
    return Floats<kPairs>::of([&](int index) {
      const unsigned pair = masked(pairs[index]);
      return biased_sample<Word>(&pair, channel, source_.bias) - source_.neutral;
    });
  }

  const AlignedSource& source_;
  std::array<LumaWords, 2> luma_;
  std::array<Pairs, 2> chroma_;
};

}  // namespace tonemap::cuda
