// Writes nearly any format with vector stores, eight pixels per thread. It branches on the layout once per run.
#pragma once

#include "cuda/io/aligned_writer.cuh"
#include "cuda/io/vector_source.cuh"

namespace tonemap::cuda {

enum class TargetLayout : std::uint8_t {
  kGrey,
  k420,
  k422,
  k444,
  kBytePairs,
  kByteTriples,
  kByteQuads,
  kRgbPlanes,  // planar RGB, or three scratch planes that the filters then read
  kOther,
};

inline TargetLayout layout_of(const Picture& picture) {
  using enum TargetLayout;
  const auto& [first, second, third, fourth] = picture.components;
  const Packing packing = packing_of(picture);
  const bool is_plane = packing == Packing::kBytes || packing == Packing::kWords;
  if (picture.family == Family::kGray) return is_plane ? kGrey : kOther;
  if (picture.family == Family::kRgb) {
    if (second.storage != first.storage || second.step != first.step) return kOther;
    if (fourth.plane != nullptr && fourth.storage != Storage::kU8) return kOther;
    if (packing == Packing::kByteTriples) return kByteTriples;
    if (packing == Packing::kByteQuads) return kByteQuads;
    return is_plane ? kRgbPlanes : kOther;
  }
  if (packing == Packing::kBytePairs) return kBytePairs;
  if (second.offset != 0 || second.step > 2 * word_bytes(second.storage)) return kOther;
  if (picture.chroma_shift_y != 0) return k420;
  return picture.chroma_shift_x != 0 ? k422 : k444;
}

struct VectorTarget : AlignedTarget {
  VectorTarget(const FieldPlan& field, const EncodeParams& encode)
      : AlignedTarget(field, encode),
        layout(layout_of(field.target)),
        alpha_plane(field.target.components[3]),
        source_alpha(field.source.components[3]) {
    const auto& components = field.target.components;
    if (field.target.family == Family::kRgb) luma = AlignedSamples(components[0], {1, 0, 0});
    if (layout == TargetLayout::kBytePairs) {
      order = components[0].offset == 0 ? 0x3210 : 0x2301;
      return;
    }
    for (unsigned index = 0; index < 4; ++index) {
      order |= components.at(index).plane == nullptr ? 0 : index << (4 * components.at(index).offset);
    }
    // Every byte gets alpha, and the filters overwrite the three colour bytes later.
    if (layout == TargetLayout::kRgbPlanes) order = 0x3333;
  }

  TargetLayout layout;
  AlignedPlane alpha_plane;
  Component source_alpha;
  unsigned order = 0;  // a __byte_perm selector from R, G, B, A or Y, Cb, Y, Cr to the bytes of a group
};

class VectorWriter : private AlignedWriter<Target420::kAny> {
 public:
  using AlignedWriter::kWidth;
  using Target = VectorTarget;
  using Shared = AlignedOffsets;

  static Fit fits(const FieldPlan& field, const PixelParams& /*pixel*/) {
    const Component& alpha = field.source.components[3];
    const bool reads_alpha = alpha.plane == nullptr || field.target.components[3].plane == nullptr ||
                             (alpha.storage == Storage::kU8 && alpha.step == 4) || alpha.step == 8;
    return needs(reads_alpha && layout_of(field.target) != TargetLayout::kOther, Obstacle::kOutputFormat) &
           suits_vectors(field.target, Obstacle::kOutputRows);
  }

  __device__ __forceinline__ static const Target& prepare(const Target& target, Shared& offsets) {
    offsets.fill(target.luma, target.cb);
    return target;
  }

  __device__ __forceinline__ VectorWriter(const Target& target, const Shared& offsets, int x, int y)
      : AlignedWriter(target, offsets, x, y), whole_target_(target) {}

  // As AlignedWriter::write_row().
  __device__ __forceinline__ void write_row(int row, const Pixels<kWidth>& rgb, const Color& left) {
    const TargetLayout layout = whole_target_.layout;
    const int y = y_ + row;
    if (layout >= TargetLayout::kByteTriples) {
      write_rgb(y, rgb);
      return;
    }
    const Values luma = luma_codes(row, rgb);
    if (layout != TargetLayout::kBytePairs) store_codes(target_.luma, target_.luma_plane, x_, y, luma);
    if (layout == TargetLayout::k420) {
      add_chroma(row, rgb, left);
    } else if (layout == TargetLayout::k444) {
      store_codes(target_.cb, target_.cb_plane, x_, y, chroma_codes(target_.cb, rgb, x_, y));
      store_codes(target_.cb, target_.cr_plane, x_, y, chroma_codes(target_.cr, rgb, x_, y));
    } else if (layout != TargetLayout::kGrey) {
      write_422(y, luma, narrowed(rgb, left));
    }
  }

 private:
  using Values = Floats<kWidth>;
  using Quads = Packed<4 * kWidth>;

  template <int kCount>
  __device__ __forceinline__ Floats<kCount> chroma_codes(const AlignedSamples& samples, const Pixels<kCount>& rgb,
                                                         int x, int y) const {
    return minimum(samples.codes(rgb, offsets_.run<kCount>(true, x, y)), Floats<kCount>(samples.top));
  }

  __device__ __forceinline__ void write_422(int y, const Values& luma, const Pixels<kWidth / 2>& pairs) const {
    const Chroma cb = chroma_codes(target_.cb, pairs, x_ / 2, y);
    const Chroma cr = chroma_codes(target_.cr, pairs, x_ / 2, y);
    if (whole_target_.layout == TargetLayout::k422) {
      store_chroma(y, cb, cr);
      return;
    }
    Packed<2 * kWidth> packed;
#pragma unroll
    for (int pair = 0; pair < kWidth / 2; ++pair) {
      packed.words[pair] = __byte_perm(pack_byte_codes(luma[2 * pair], cb[pair], luma[(2 * pair) + 1], cr[pair]), 0,
                                       whole_target_.order);
    }
    target_.luma_plane.store(2 * x_, y, packed);
  }

  // Each pixel's alpha, in the second byte of its word.
  __device__ __forceinline__ Quads read_alpha(int y) const {
    const Component& source = whole_target_.source_alpha;
    Quads alpha;
    if (source.plane == nullptr || whole_target_.alpha_plane.first == nullptr) {
#pragma unroll
      for (unsigned& word : alpha.words) word = 0xFF00;
    } else if (source.storage == Storage::kU8) {
      alpha = AlignedPlane(source).load<Quads>(4 * x_, y);
#pragma unroll
      for (unsigned& word : alpha.words) word = __byte_perm(word, 0, source.offset << 4);
    } else {
      const auto wide = AlignedPlane(source).load<Packed<8 * kWidth>>(8 * x_, y);
      const unsigned selector = 0x10 + (0x11 * source.offset);
#pragma unroll
      for (std::size_t lane = 0; lane < kWidth; ++lane) {
        const auto word =
            static_cast<std::uint16_t>(__byte_perm(wide.words[2 * lane], wide.words[(2 * lane) + 1], selector));
        const float value = source.storage == Storage::kF16 ? half_to_float(word) : static_cast<float>(word) / 0xFFFF;
        alpha.words[lane] = __float_as_uint(__fmaf_rd(__saturatef(value), 255, AlignedSamples::kByteBias + 0.5F));
      }
    }
    return alpha;
  }

  __device__ __forceinline__ void write_rgb(int y, const Pixels<kWidth>& rgb) const {
    const Values offsets = offsets_.run<kWidth>(false, x_, y);
    const Values scale(target_.luma.weights[0]);
    const Values red = mul_add(rgb.first, scale, offsets);
    const Values green = mul_add(rgb.second, scale, offsets);
    const Values blue = mul_add(rgb.third, scale, offsets);
    if (whole_target_.layout == TargetLayout::kRgbPlanes) {
      store_codes(target_.luma, target_.luma_plane, x_, y, red);
      store_codes(target_.luma, target_.cb_plane, x_, y, green);
      store_codes(target_.luma, target_.cr_plane, x_, y, blue);
      if (whole_target_.alpha_plane.first == nullptr) return;
    }
    Quads quads = read_alpha(y);
#pragma unroll
    for (int lane = 0; lane < kWidth; ++lane) {
      const unsigned rgba = pack_byte_codes(red[lane], green[lane], blue[lane], __uint_as_float(quads.words[lane]));
      quads.words[lane] = __byte_perm(rgba, 0, whole_target_.order);
    }
    if (whole_target_.layout != TargetLayout::kByteTriples) {
      whole_target_.alpha_plane.store(4 * x_, y, quads);
      return;
    }
    Packed<3 * kWidth> triples;
#pragma unroll
    for (int word = 0; word < 6; ++word) {
      const int lane = word + (word / 3);
      constexpr std::array kSelectors{0x4210U, 0x5421U, 0x6542U};
      triples.words[word] = __byte_perm(quads.words[lane], quads.words[lane + 1], kSelectors[word % 3]);
    }
    target_.luma_plane.store(3 * x_, y, triples);
  }

  const Target& whole_target_;
};

}  // namespace tonemap::cuda
