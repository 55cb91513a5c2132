// A thread writes a block of two rows of R'G'B' in any format, size and stride.
#pragma once

#include "core/plan/routing.h"
#include "cuda/io/any_reader.cuh"
#include "cuda/io/quantise.cuh"

namespace tonemap::cuda {

struct AnyTarget {
  AnyTarget(const FieldPlan& field, const EncodeParams& encoding)
      : picture(field.target), source_alpha(field.source.components[3]), encode(encoding) {}

  Picture picture;
  Component source_alpha;
  EncodeParams encode;
};

template <int kCount>
class AnyWriter {
 public:
  static constexpr int kWidth = kCount;
  using Target = AnyTarget;
  struct Shared {};

  static bool fits(const FieldPlan& /*field*/, const PixelParams& /*pixel*/) { return true; }
  __device__ __forceinline__ static const Target& prepare(const Target& target, Shared& /*shared*/) { return target; }

  __device__ __forceinline__ AnyWriter(const Target& target, const Shared& /*shared*/, int x, int y)
      : target_(target), picture_(target.picture), x_(x), y_(y) {}

  // Call this for row 0 and then for row 1.
  __device__ __forceinline__ void write_row(int row, Pixels<kWidth> pixels) {
    const auto& [first, second, third, fourth] = picture_.components;
    const int y = y_ + row;
    if (y >= picture_.height()) return;
    if (picture_.family != Family::kRgb) pixels = lanes::rgb_to_yuv(target_.encode, pixels);
    if (fourth.plane != nullptr && write_with_alpha(pixels, y)) return;
    write_run(first, x_, y, pixels.first);
    if (picture_.family == Family::kGray) return;
    if (picture_.chroma_shift_x == 0) {
      write_run(second, x_, y, pixels.second);
      write_run(third, x_, y, pixels.third);
      return;
    }
    const Chroma share(row == 0 || picture_.chroma_shift_y == 0 ? 1 : picture_.chroma_phase_y);
    cb_ = lanes::blend(cb_, narrowed(pixels.second), share);
    cr_ = lanes::blend(cr_, narrowed(pixels.third), share);
    const int chroma_y = y >> picture_.chroma_shift_y;
    const bool awaits_row = picture_.chroma_shift_y != 0 && row == 0 && y + 1 < picture_.height();
    if (awaits_row || chroma_y >= second.height) return;
    write_run(second, x_ / 2, chroma_y, cb_);
    write_run(third, x_ / 2, chroma_y, cr_);
  }

 private:
  using Values = Floats<kWidth>;
  using Chroma = Floats<kWidth / 2>;

  // Downsamples chroma horizontally, by interpolating each pair of pixels at the chroma sample's position.
  __device__ __forceinline__ Chroma narrowed(const Values& chroma) const {
    return Chroma::of([&](int lane) {
      const float left = chroma[2 * lane];
      return mix(left, x_ + (2 * lane) + 1 < picture_.width() ? chroma[(2 * lane) + 1] : left, picture_.chroma_phase_x);
    });
  }

  // Writes alpha, and returns true if it could write the colours in the same stores.
  __device__ __forceinline__ bool write_with_alpha(const Pixels<kWidth>& rgb, int y) const {
    const auto& [red, green, blue, fourth] = picture_.components;
    const Component& source = target_.source_alpha;
    const Values alpha = source.plane == nullptr ? Values(1) : AnyReader::read_run<kWidth>(source, x_, y);
    std::uint8_t* address = fourth.row(y) + (std::ptrdiff_t{4} * x_);
    const bool whole = x_ + kWidth <= picture_.width() && reinterpret_cast<std::uintptr_t>(address) % 16 == 0;
    if (fourth.step != 4 || red.plane != fourth.plane || !whole) {
      write_run(fourth, x_, y, alpha);
      return false;
    }
    std::array<Packed<16>, kWidth / 4> quads{};
    const auto merge = [&](const Component& component, const Values& values) {
      const Codes<kWidth> codes = quantise(component, x_, y, values);
#pragma unroll
      for (int lane = 0; lane < kWidth; ++lane) {
        quads[lane / 4].words[lane % 4] |= (codes[lane] & component.max_code)
                                           << ((8 * component.offset) + component.shift_bits);
      }
    };
    merge(red, rgb.first);
    merge(green, rgb.second);
    merge(blue, rgb.third);
    merge(fourth, alpha);
    *reinterpret_cast<decltype(quads)*>(address) = quads;
    return true;
  }

  const Target& target_;
  const Picture& picture_;
  int x_;
  int y_;
  Chroma cb_{0};
  Chroma cr_{0};
};

}  // namespace tonemap::cuda
