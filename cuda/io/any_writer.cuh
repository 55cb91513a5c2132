// A thread writes a block of two rows of R'G'B' in any format, size and stride.
#pragma once

#include "core/post/filter_plan.h"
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

  static Fit fits(const FieldPlan& /*field*/, const PixelParams& /*pixel*/) { return {}; }
  __device__ __forceinline__ static const Target& prepare(const Target& target, Shared& /*shared*/) { return target; }

  __device__ __forceinline__ AnyWriter(const Target& target, const Shared& /*shared*/, int x, int y)
      : target_(target), picture_(target.picture), x_(x), y_(y) {}

  // As AlignedWriter::write_row(), with the source's alpha.
  __device__ __forceinline__ void write_row(int row, const Pixels<kWidth>& pixels, const Color& left) {
    const Component& source = target_.source_alpha;
    const bool has_alpha =
        source.plane != nullptr && picture_.components[3].plane != nullptr && y_ + row < picture_.height();
    write_row(row, pixels, left, has_alpha ? AnyReader::read_run<kWidth>(source, x_, y_ + row) : Values(1));
  }

  __device__ __forceinline__ void write_row(int row, Pixels<kWidth> pixels, Color left, const Floats<kWidth>& alpha) {
    const auto& [first, second, third, fourth] = picture_.components;
    const int y = y_ + row;
    if (y >= picture_.height()) return;
    if (picture_.family != Family::kRgb) pixels = lanes::rgb_to_yuv(target_.encode, pixels);
    if (fourth.plane != nullptr && write_with_alpha(pixels, alpha, y)) return;
    write_run(first, x_, y, pixels.first);
    if (picture_.family == Family::kGray) return;
    if (picture_.chroma_shift_x == 0) {
      write_run(second, x_, y, pixels.second);
      write_run(third, x_, y, pixels.third);
      return;
    }
    const Chroma share(row == 0 || picture_.chroma_shift_y == 0 ? 1 : picture_.chroma_phase_y);
    left = lanes::rgb_to_yuv(target_.encode, left);
    cb_ = lanes::blend(cb_, narrowed(pixels.second, left.second), share);
    cr_ = lanes::blend(cr_, narrowed(pixels.third, left.third), share);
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
  __device__ __forceinline__ Chroma narrowed(const Values& chroma, float before) const {
    const Chroma own = Chroma::of([&](int lane) { return chroma[2 * lane]; });
    const Chroma right = Chroma::of(
        [&](int lane) { return x_ + (2 * lane) + 1 < picture_.width() ? chroma[(2 * lane) + 1] : own[lane]; });
    if (!picture_.smooths_chroma) return lanes::blend(own, right, Chroma(picture_.chroma_phase_x));
    return mul_add(shifted_right(right, x_ == 0 ? right[0] : before) + right, Chroma(0.25F), own * Chroma(0.5F));
  }

  // Writes alpha, and returns true if it could write the colours in the same stores.
  __device__ __forceinline__ bool write_with_alpha(const Pixels<kWidth>& rgb, const Values& alpha, int y) const {
    const auto& [red, green, blue, fourth] = picture_.components;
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
