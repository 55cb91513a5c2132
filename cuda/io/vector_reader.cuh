// Reads nearly any format with vector loads, eight pixels per thread. It branches on the layout once per run.
#pragma once

#include "cuda/io/any_reader.cuh"
#include "cuda/io/vector_source.cuh"

namespace tonemap::cuda {

// The families that a kernel is compiled for. Planar RGB is only in kAll.
enum class Families : std::uint8_t { kGrey, kYuv, kRgb, kAll };

template <Families kFamilies>
class VectorReader {
 public:
  static constexpr int kWidth = kVectorPixels;
  static constexpr bool kIsAligned = true;
  static constexpr bool kMayHaveFullChroma = true;
  static constexpr int kUnrolledRows = kFamilies == Families::kGrey ? 2 : 1;
  using Source = VectorSource;

  static Fit fits(const Picture& picture) {
    const bool known = std::array{picture.family == Family::kGray, picture.family == Family::kYuv,
                                  picture.family == Family::kRgb && packing_of(picture) > Packing::kWords,
                                  picture.family != Family::kBayer}
                           .at(static_cast<std::size_t>(kFamilies));
    const Component& first = picture.components[0];
    if (picture.is_float() && (first.zero_code != 0 || first.value_per_code != 1 || picture.is_over_black)) {
      return {Obstacle::kInputFormat};
    }
    return needs(known && packing_of(picture) != Packing::kOther &&
                     std::ranges::all_of(picture.components, SampleScale::fits),
                 Obstacle::kInputFormat) &
           suits_vectors(picture, Obstacle::kInputRows);
  }

  __device__ __forceinline__ static void prefetch(const Source& source, int x, int y) {
    const unsigned x_bytes = source.packing == Packing::kV210 ? x * 8U / 3 : x / kWidth * source.run_bytes[0];
    source.planes[0].prefetch(x_bytes, y);
    source.planes[0].prefetch(x_bytes, y + 1);
#pragma unroll
    for (int index = 1; index < 3; ++index) {
      if (kFamilies == Families::kGrey || kFamilies == Families::kRgb || index > source.chroma_planes) return;
      source.planes[index].prefetch(x / kWidth * source.run_bytes[index], y >> source.picture.chroma_shift_y);
      if (source.picture.chroma_shift_y == 0) {
        source.planes[index].prefetch(x / kWidth * source.run_bytes[index], y + 1);
      }
    }
  }

  __device__ __forceinline__ VectorReader(const Source& source, const DecodeParams& /*decode*/,
                                          const SensorLevels& /*levels*/, int x, int y)
      : source_(source), x_(x), y_(y) {}

  __device__ __forceinline__ Pixels<kWidth> row(int row) const {
    const int y = y_ + row;
    if (kFamilies != Families::kRgb) {
      if (source_.packing == Packing::kBytes) return read_planes<std::uint8_t>(y);
      if (kFamilies == Families::kGrey || source_.packing == Packing::kWords) return read_planes<std::uint16_t>(y);
      if (source_.packing == Packing::kBytePairs) return read_byte_pairs(y);
      if (kFamilies == Families::kYuv || source_.packing == Packing::kV210) return read_v210(y);
    }
    if (source_.packing == Packing::kByteTriples) return read_byte_triples(y);
    if (source_.packing == Packing::kHalfQuads) return read_halves(y);
    return read_quads(y);
  }

 private:
  using Values = Floats<kWidth>;
  using Chroma = Floats<(kWidth / 2) + 1>;  // one sample more than the run has, which repeats at the frame's edge

  template <int kPixelBytes>
  __device__ __forceinline__ Packed<kPixelBytes * kWidth> load(int plane, int y) const {
    return source_.planes[plane].template load<Packed<kPixelBytes * kWidth>, true>(kPixelBytes * x_, y);
  }

  __device__ __forceinline__ int sample_after() const { return x_ + kWidth == source_.picture.width() ? 3 : 4; }

  __device__ __forceinline__ Pixels<kWidth> widened(const Values& luma, const Chroma& cb, const Chroma& cr) const {
    return {luma, widen_chroma<kWidth>(cb, source_.next_share_x), widen_chroma<kWidth>(cr, source_.next_share_x)};
  }

  template <class Make>
  __device__ __forceinline__ static Pixels<kWidth> of_channels(Make make) {
    const auto channel = [&](int index) { return Values::of([&](int lane) { return make(lane, index); }); };
    return {channel(0), channel(1), channel(2)};
  }

  template <class Word>
  __device__ __forceinline__ Pixels<kWidth> read_planes(int y) const {
    const auto whole = [&](int plane, const SampleScale& scale) {
      const auto packed = load<sizeof(Word)>(plane, y);
      return Values::of([&](int lane) { return scale.of<Word>(packed, lane); });
    };
    const Picture& picture = source_.picture;
    if (kFamilies == Families::kGrey || (kFamilies == Families::kAll && picture.family == Family::kGray)) {
      return {whole(0, source_.first), Values(0), Values(0)};
    }
    if (picture.chroma_shift_x == 0) {
      return {whole(0, source_.first), whole(1, source_.chroma), whole(2, source_.chroma)};
    }
    const auto luma = load<sizeof(Word)>(0, y);
    std::array<Chroma, 2> chroma = read_chroma<Word>(y >> picture.chroma_shift_y);
    if (source_.blends_rows && (y & 1) != 0) {
      const std::array<Chroma, 2> next = read_chroma<Word>(min(y + 1, picture.height() - 1) / 2);
      chroma = {(chroma[0] + next[0]) * Chroma(0.5F), (chroma[1] + next[1]) * Chroma(0.5F)};
    }
    return widened(Values::of([&](int lane) { return source_.first.template of<Word>(luma, lane); }), chroma[0],
                   chroma[1]);
  }

  template <class Word>
  __device__ __forceinline__ std::array<Chroma, 2> read_chroma(int y) const {
    const SampleScale& scale = source_.chroma;
    const auto value = [&](unsigned word, unsigned place) {
      return sizeof(Word) == 1 ? scale.of_byte(word, place) : scale.of_half(word, place);
    };
    if (source_.planar) {
      const auto of_plane = [&](int plane) {
        const auto* first = source_.planes[plane].template at<const Packed<4 * sizeof(Word)>>(x_ / 2 * sizeof(Word), y);
        const auto packed =
            source_.planes[plane].template load<Packed<4 * sizeof(Word)>, true>(x_ / 2 * sizeof(Word), y);
        const unsigned after = reinterpret_cast<const Word*>(first)[sample_after()];
        return Chroma::of([&](int lane) { return lane < 4 ? scale.of<Word>(packed, lane) : value(after, 0); });
      };
      return {of_plane(1), of_plane(2)};
    }
    using Pair = std::conditional_t<sizeof(Word) == 1, std::uint16_t, std::uint32_t>;
    const auto packed = load<sizeof(Word)>(1, y);
    const unsigned after = source_.planes[1].template at<const Pair>(x_ * sizeof(Word), y)[sample_after()];
    const auto of_pairs = [&](unsigned place) {
      return Chroma::of([&](int lane) {
        if (lane == 4) return value(after, place);
        return sizeof(Word) == 1 ? value(packed.words[lane / 2], place + (lane % 2 * 2))
                                 : value(packed.words[lane], place);
      });
    };
    return {of_pairs(source_.places[1]), of_pairs(source_.places[2])};
  }

  __device__ __forceinline__ Pixels<kWidth> read_byte_pairs(int y) const {
    const auto packed = load<2>(0, y);
    const unsigned after = source_.planes[0].template at<const unsigned>(2 * x_, y)[sample_after()];
    const auto chroma = [&](unsigned place) {
      return Chroma::of([&](int lane) { return source_.chroma.of_byte(lane < 4 ? packed.words[lane] : after, place); });
    };
    const Values luma = Values::of(
        [&](int lane) { return source_.first.of_byte(packed.words[lane / 2], source_.places[0] + (lane % 2 * 2)); });
    return widened(luma, chroma(source_.places[1]), chroma(source_.places[2]));
  }

  // A v210 word holds three samples, so a run can start at any of three offsets in its first word.
  __device__ __forceinline__ Pixels<kWidth> read_v210(int y) const {
    const unsigned first_word = 2U * x_ / 3;
    const unsigned skipped_bits = ((2U * x_) - (3 * first_word)) * 10;
    const auto* from = source_.planes[0].template at<const unsigned>(4 * first_word, y);
    const bool is_last = sample_after() == 3;
    std::array<unsigned, 8> words{from[0], from[1], from[2], from[3], from[4], from[5], from[is_last ? 5 : 6], 0};
#pragma unroll
    for (int index = 0; index < 7; ++index) {
      words[index] = __funnelshift_r(words[index] << 2U, words[index + 1], skipped_bits + 2);
    }
    const auto sample = [&](const SampleScale& scale, int index) {
      return scale.of_ten_bits(words[index / 3], index % 3 * 10);
    };
    const auto chroma = [&](int place) {
      Chroma run = Chroma::of([&](int lane) { return sample(source_.chroma, (4 * lane) + place); });
      if (is_last) run[4] = run[3];
      return run;
    };
    return widened(Values::of([&](int lane) { return sample(source_.first, (2 * lane) + 1); }), chroma(0), chroma(2));
  }

  __device__ __forceinline__ Pixels<kWidth> read_byte_triples(int y) const {
    const auto packed = load<3>(0, y);
    return of_channels([&](int lane, int channel) {
      const int word = 3 * lane / 4;
      const unsigned pixel = __funnelshift_r(packed.words[word], packed.words[min(word + 1, 5)], 3 * lane % 4 * 8);
      return source_.first.of_byte(pixel, source_.places[channel]);
    });
  }

  __device__ __forceinline__ Pixels<kWidth> read_quads(int y) const {
    const SampleScale& scale = source_.first;
    const auto& places = source_.places;
    if (source_.packing == Packing::kWordQuads) {
      const auto wide = load<8>(0, y);
      return of_channels([&](int lane, int channel) {
        const unsigned selector = 0x100 + (places[channel] * 0x220);
        return scale.of_placed(__byte_perm(wide.words[2 * lane], wide.words[(2 * lane) + 1], selector) & 0xFFFF00U);
      });
    }
    const auto packed = load<4>(0, y);
    if (source_.packing == Packing::kByteQuads) {
      return of_channels([&](int lane, int channel) { return scale.of_byte(packed.words[lane], places[channel]); });
    }
    return of_channels([&](int lane, int channel) { return scale.of_ten_bits(packed.words[lane], places[channel]); });
  }

  __device__ __forceinline__ Pixels<kWidth> read_halves(int y) const {
    const auto packed = load<8>(0, y);
    Pixels<kWidth> pixels = of_channels([&](int lane, int channel) {
      return half_to_float(packed.words[(2 * lane) + (channel / 2)] >> (channel % 2 * 16));
    });
    bool are_colors = true;
#pragma unroll
    for (int lane = 0; lane < kWidth; ++lane) {
      are_colors &= is_color({pixels.first[lane], pixels.second[lane], pixels.third[lane]});
    }
    if (are_colors) return pixels;
    // Repaired pixels are shifted in at the end of the run, because registers cannot be indexed by a variable.
#pragma unroll 1
    for (int next = 0; next < kWidth; ++next) {
      const Pixel mended = read_float_pixel(source_.picture, x_ + next, y);
      const std::array<Values, 3> before{pixels.first, pixels.second, pixels.third};
      pixels = of_channels(
          [&](int lane, int channel) { return lane + 1 < kWidth ? before[channel][lane + 1] : mended[channel]; });
    }
    return pixels;
  }

  const Source& source_;
  int x_;
  int y_;
};

}  // namespace tonemap::cuda
