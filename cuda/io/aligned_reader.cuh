// Reads aligned 4:2:0 by whole vectors, eight pixels by two to a thread. Both rows share the work on their chroma.
#pragma once

#include "cuda/io/any_reader.cuh"
#include "cuda/io/vector_source.cuh"

namespace tonemap::cuda {

// Whether a picture is 4:2:0, with Cb before Cr.
inline bool is_plain_420(const Picture& picture) {
  return picture.chroma_shift_y != 0 && picture.components[1].offset == 0;
}

// Set `kLast` if no later pass reads the frame, so that it need not stay in the cache. With `kAnySize`, a block may
// reach past the right or the lower edge, and the pixels there have arbitrary values.
template <class Word, bool kLast = false, bool kAnySize = false>
class AlignedReader {
 public:
  static constexpr int kWidth = kVectorPixels;
  static constexpr bool kIsAligned = true;
  static constexpr bool kMayHaveFullChroma = false;
  static constexpr int kUnrolledRows = 2;
  using Source = VectorSource;

  static Fit fits(const Picture& picture) {
    const Fit rows = kAnySize ? needs(std::ranges::all_of(picture.components, has_aligned_rows), Obstacle::kInputRows)
                              : suits_vectors(picture, Obstacle::kInputRows);
    return rows & needs(is_plain_420(picture) && word_bytes(picture.components[0].storage) == sizeof(Word) &&
                            std::ranges::all_of(picture.components, SampleScale::fits),
                        Obstacle::kInputFormat);
  }

  __device__ __forceinline__ AlignedReader(const Source& source, const DecodeParams& /*decode*/,
                                           const SensorLevels& /*levels*/, unsigned x, unsigned y)
      : source_(source) {
    const Picture& picture = source.picture;
    luma_ = {source.planes[0].load<LumaWords, kLast>(x * sizeof(Word), y),
             source.planes[0].load<LumaWords, kLast>(x * sizeof(Word),
                                                     kAnySize ? min(y + 1, picture.height() - 1U) : y + 1)};
    const unsigned after = x + kWidth >= picture.width() ? 3 : 4;
    const unsigned last_row = picture.components[1].height - 1;
    chroma_[0] = load_chroma(x / 2, kAnySize ? min(y / 2, last_row) : y / 2, after);
    chroma_[1] = source.blends_rows ? load_chroma(x / 2, min((y / 2) + 1, last_row), after) : Pairs{};
    if (kAnySize && x + kWidth > picture.width()) repeat_last_chroma(picture.width() - x);
  }

  __device__ __forceinline__ static void prefetch(const Source& source, unsigned x, unsigned y) {
    source.planes[0].prefetch(x * sizeof(Word), y);
    source.planes[0].prefetch(x * sizeof(Word), y + 1);
    source.planes[1].prefetch(x / kWidth * source.run_bytes[1], y / 2);
    if (source.planar) source.planes[2].prefetch(x / kWidth * source.run_bytes[1], y / 2);
  }

  __device__ __forceinline__ Pixels<kWidth> row(int row) const {
    const auto chroma = [&](int channel) {
      const Chroma own = samples(chroma_[0], channel);
      const bool blends = row != 0 && source_.blends_rows;
      return widen_chroma<kWidth>(blends ? (own + samples(chroma_[1], channel)) * Chroma(0.5F) : own,
                                  source_.next_share_x);
    };
    return {Floats<kWidth>::of([&](int lane) { return source_.first.template of<Word>(luma_[row], lane); }), chroma(0),
            chroma(1)};
  }

 private:
  static constexpr int kPairs = (kWidth / 2) + 1;
  using Chroma = Floats<kPairs>;
  using LumaWords = Packed<kWidth * sizeof(Word)>;
  using Pair = std::conditional_t<sizeof(Word) == 1, std::uint16_t, std::uint32_t>;
  // Cb in the low half and Cr in the high half, plus one pair after the run.
  using Pairs = std::array<unsigned, kPairs>;

  __device__ __forceinline__ Pairs load_chroma(unsigned x, unsigned y, unsigned after) const {
    const auto& [luma, cb, cr] = source_.planes;
    Pairs pairs;
    if (!source_.planar) {
      const auto own = cb.template load<LumaWords, kLast>(x * sizeof(Pair), y);
#pragma unroll
      for (int index = 0; index < 4; ++index) {
        pairs[index] = sizeof(Word) == 1 ? own.words[index / 2] >> (16 * (index % 2)) : own.words[index];
      }
      pairs[4] = *cb.template at<const Pair>((x + after) * sizeof(Pair), y);
      return pairs;
    }
    const auto cb_words = cb.template load<Packed<4 * sizeof(Word)>, kLast>(x * sizeof(Word), y);
    const auto cr_words = cr.template load<Packed<4 * sizeof(Word)>, kLast>(x * sizeof(Word), y);
#pragma unroll
    for (int index = 0; index < 4; ++index) {
      const int word = index * sizeof(Word) / 4;
      const unsigned selector = sizeof(Word) == 1 ? 0x40 + (0x11 * index) : 0x5410 + (0x2222 * (index % 2));
      pairs[index] = __byte_perm(cb_words.words[word], cr_words.words[word], selector);
    }
    pairs[4] = *cb.template at<const Word>((x + after) * sizeof(Word), y) |
               (unsigned{*cr.template at<const Word>((x + after) * sizeof(Word), y)} << (8 * sizeof(Word)));
    return pairs;
  }

  __device__ __forceinline__ void repeat_last_chroma(unsigned pixels) {
#pragma unroll
    for (unsigned index = 1; index < kPairs; ++index) {
      if (2 * index < pixels) continue;
      for (Pairs& pairs : chroma_) pairs[index] = pairs[index - 1];
    }
  }

  __device__ __forceinline__ Chroma samples(const Pairs& pairs, int channel) const {
    return Chroma::of([&](int index) { return source_.chroma.template of<Word>(Packed<4>{pairs[index]}, channel); });
  }

  const Source& source_;
  std::array<LumaWords, 2> luma_;
  std::array<Pairs, 2> chroma_;
};

}  // namespace tonemap::cuda
