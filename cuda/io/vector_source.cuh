// A picture as the readers of whole vectors see it.
#pragma once

#include <algorithm>

#include "cuda/io/sample_scale.cuh"

namespace tonemap::cuda {

// How the first plane holds its pixels.
enum class Packing : std::uint8_t {
  kBytes,
  kWords,
  kBytePairs,  // YUY2 and UYVY
  kV210,
  kByteTriples,
  kByteQuads,
  kTenBitQuads,
  kWordQuads,
  kHalfQuads,
  kOther,
};

inline Packing packing_of(const Picture& picture) {
  using enum Packing;
  const Component& first = picture.components[0];
  switch (first.storage) {
    case Storage::kU8:
      return std::array{kBytes, kBytePairs, kByteTriples, kByteQuads}.at(first.step - 1);  // by the bytes of a pixel
    case Storage::kU16:
      if (first.step == 2) return kWords;
      return picture.family == Family::kRgb && first.step == 8 ? kWordQuads : kOther;
    case Storage::kU32:
      return picture.family == Family::kRgb ? kTenBitQuads : kOther;
    case Storage::kV210:
      return kV210;
    case Storage::kF16:
      return first.step == 8 ? kHalfQuads : kOther;
    default:
      return kOther;
  }
}

// `misaligned` says whether the picture is read or written.
inline Fit suits_vectors(const Picture& picture, Obstacle misaligned) {
  const bool has_row_pairs = picture.chroma_shift_y == 0 || picture.height() == 2 * picture.components[1].height;
  return needs(picture.height() % 2 == 0 && has_row_pairs, Obstacle::kOddHeight) &
         needs(std::ranges::all_of(picture.components, has_aligned_rows), misaligned);
}

struct VectorSource {
  explicit VectorSource(const Picture& source)
      : picture(source),
        planes{AlignedPlane(source.components[0]), AlignedPlane(source.components[1]),
               AlignedPlane(source.components[2])},
        first(source.components[0]),
        chroma(source.components[1]),
        packing(packing_of(source)),
        planar(source.components[1].plane != source.components[2].plane),
        blends_rows(source.chroma_shift_y != 0 && source.next_chroma_share_y() > 0),
        next_share_x(source.next_chroma_share_x()) {
    for (int index = 0; index < 3; ++index) {
      const Component& component = source.components.at(index);
      places.at(index) =
          packing == Packing::kTenBitQuads ? component.shift_bits : component.offset / word_bytes(component.storage);
      run_bytes.at(index) = (kVectorPixels >> (index == 0 ? 0 : source.chroma_shift_x)) * component.step;
    }
    const bool has_chroma_plane =
        source.family == Family::kYuv && source.components[1].plane != source.components[0].plane;
    chroma_planes = static_cast<int>(has_chroma_plane) + static_cast<int>(planar);
  }

  Picture picture;
  std::array<AlignedPlane, 3> planes;
  SampleScale first;
  SampleScale chroma;
  Packing packing;
  bool planar;
  bool blends_rows;
  float next_share_x;
  int chroma_planes;
  std::array<unsigned, 3> places{};  // each component's offset in its group: in words, or in bits for 10-bit packings
  std::array<unsigned, 3> run_bytes{};
};

}  // namespace tonemap::cuda
