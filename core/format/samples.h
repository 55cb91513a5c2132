// Reads and writes single samples and pixels of a picture.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/format/picture.h"

#ifdef __CUDACC__
#include <cuda_fp16.h>
#endif

namespace tonemap {

using Pixel = std::array<float, 3>;

// The stand-in for an infinite sample: brighter than anything, yet safe in arithmetic.
inline constexpr float kInfiniteLight = 1e9F;

// Statistics leave out negative levels, and those above this.
inline constexpr float kMaxMeasurableLevel = 0.1F * kInfiniteLight;
inline constexpr float kUnmeasurable = -kInfiniteLight;

// Converts a half float without passing through a subnormal float, which GPUs and audio threads flush to zero.
TONEMAP_SHARED float half_to_float(std::uint16_t half) {
#ifdef __CUDA_ARCH__
  return __half2float(__ushort_as_half(half));
#else
  const std::uint32_t sign = (half & 0x8000U) << 16U;
  const std::uint32_t rest = half & 0x7FFFU;
  if (rest < 0x400U) return static_cast<float>(rest) * (sign != 0 ? -0x1p-24F : 0x1p-24F);
  return std::bit_cast<float>(sign | ((rest << 13U) + (rest >= 0x7C00U ? 0x70000000U : 0x38000000U)));
#endif
}

// Rounds a finite float of at most 65504 to the nearest half float.
TONEMAP_SHARED std::uint16_t float_to_half(float value) {
#ifdef __CUDA_ARCH__
  return __half_as_ushort(__float2half_rn(value));
#else
  const std::uint32_t sign = (std::bit_cast<std::uint32_t>(value) >> 16U) & 0x8000U;
  const float size = fabsf(value);
  // Floats from 0.5 to 1 have the spacing of subnormal halves, so this sum does their rounding.
  const std::uint32_t subnormal = std::bit_cast<std::uint32_t>(size + 0.5F) - std::bit_cast<std::uint32_t>(0.5F);
  const std::uint32_t rebiased = std::bit_cast<std::uint32_t>(size) - 0x38000000U;
  const std::uint32_t normal = (rebiased + 0xFFFU + ((rebiased >> 13U) & 1U)) >> 13U;
  return static_cast<std::uint16_t>(sign | (size < 0x1p-14F ? subnormal : normal));
#endif
}

TONEMAP_SHARED float read_float(const Component& component, int x, int y) {
  const std::uint8_t* address = component.address(x, y);
  return component.storage == Storage::kF16 ? half_to_float(load_word<std::uint16_t>(address))
                                            : load_word<float>(address);
}

TONEMAP_SHARED float read_code(const Component& component, int x, int y) {
  const std::uint8_t* address = component.address(x, y);
  switch (component.storage) {
    case Storage::kU8:
      return *address;
    case Storage::kU16:
      return component.field(load_word<std::uint16_t>(address), component.shift_bits);
    case Storage::kU16Swapped:
      return component.field((address[0] << 8) | address[1], 0);
    case Storage::kU32:
      return component.field(load_word<std::uint32_t>(address), component.shift_bits);
    case Storage::kV210: {
      const std::ptrdiff_t sample = component.offset + (x * component.step);
      return component.field(load_word<std::uint32_t>(component.row(y) + (sample / 3 * 4)),
                             static_cast<int>(sample % 3) * 10);
    }
    case Storage::kF16:
    case Storage::kF32:
      break;
  }
  return read_float(component, x, y);
}

TONEMAP_SHARED float read_value(const Component& component, int x, int y) {
  return component.value_of(read_code(component, x, y));
}

// Calls `use(read)`, where `read` is read_value() for this storage. Deciding once for several samples lets the GPU
// have all their loads in flight together.
template <class Use>
TONEMAP_SHARED auto with_sample_reader(Storage storage, Use use) {
  if (storage == Storage::kU8) {
    return use([](const Component& component, int x, int y) { return component.value_of(*component.address(x, y)); });
  }
  if (storage == Storage::kU16) {
    return use([](const Component& component, int x, int y) {
      return component.value_of(
          component.field(load_word<std::uint16_t>(component.address(x, y)), component.shift_bits));
    });
  }
  return use([](const Component& component, int x, int y) { return read_value(component, x, y); });
}

// Whether premultiplied colours are divided by this alpha to make them straight. Colours with almost no alpha, such as
// a glow, are left as they are.
TONEMAP_SHARED bool is_divided_by(float alpha) { return alpha >= 0.5F / 255 && alpha < 1; }

// Whether a pixel is transparent. The picture must have an alpha component.
TONEMAP_SHARED bool is_transparent(const Component& alpha, int x, int y) {
  constexpr float kMostUnseenAlpha = 0.01F;
  return read_value(alpha, x, y) <= kMostUnseenAlpha;
}

TONEMAP_SHARED Pixel read_raw_floats(const Picture& picture, int x, int y) {
  float gain = 1;
  if (picture.is_over_black) {
    const float alpha = read_float(picture.components[3], x, y);
    if (is_divided_by(alpha)) gain = alpha;
  }
  const auto value = [&](const Component& channel) { return channel.value_of(gain * read_float(channel, x, y)); };
  return {value(picture.components[0]), value(picture.components[1]), value(picture.components[2])};
}

// Whether a float pixel is valid. Wide-gamut colours may have a negative component, but never one larger than the
// positive ones.
TONEMAP_SHARED bool is_color(const Pixel& pixel) {
  constexpr float kNoiseBelowBlack = 0.01F;
  const float top = fmaxf(fmaxf(pixel[0], pixel[1]), fmaxf(pixel[2], 0.0F));
  const float bottom = fminf(fminf(pixel[0], pixel[1]), pixel[2]);
  return fabsf(pixel[0]) + fabsf(pixel[1]) + fabsf(pixel[2]) < kInfiniteLight && bottom >= -top - kNoiseBelowBlack;
}

// Reads a float pixel. An invalid one (NaN, infinite or negative) is replaced by the mean of its valid neighbours, so
// that filters cannot spread it.
TONEMAP_SHARED Pixel read_float_pixel(const Picture& picture, int x, int y) {
  const Pixel own = read_raw_floats(picture, x, y);
  if (is_color(own)) return own;
  Pixel total{};
  float sound = 0;
  TONEMAP_NO_UNROLL
  for (int side = 0; side < 4; ++side) {
    const int reach = (side & 1) != 0 ? 1 : -1;
    const Pixel neighbour = read_raw_floats(picture, std::clamp(x + (side < 2 ? reach : 0), 0, picture.width() - 1),
                                            std::clamp(y + (side < 2 ? 0 : reach), 0, picture.height() - 1));
    if (!is_color(neighbour)) continue;
    total = {total[0] + neighbour[0], total[1] + neighbour[1], total[2] + neighbour[2]};
    sound += 1;
  }
  if (sound > 0) return {total[0] / sound, total[1] / sound, total[2] / sound};
  // Slightly negative light shows as black and, like infinite light, is left out of the statistics.
  const float grey = own[0] + own[1] + own[2] >= kInfiniteLight ? kInfiniteLight : -1e-20F;
  return {grey, grey, grey};
}

// Beyond its edge a mosaic is mirrored, which keeps each sample's colour.
TONEMAP_SHARED int mosaic_index(int index, int length) {
  const int inside = index < 0 ? -index : std::min(index, (2 * (length - 1)) - index);
  return inside >= 0 && inside < length ? inside : std::min(index & 1, length - 1);
}

// One sample of the 2x2 block around a pixel, by its offset from the block's red one.
template <class Read>
TONEMAP_SHARED float read_in_quad(const Picture& picture, int x, int y, int from_red_x, int from_red_y, Read read) {
  return read(picture.components[0], mosaic_index((x & ~1) + (picture.red.x ^ from_red_x), picture.width()),
              mosaic_index((y & ~1) + (picture.red.y ^ from_red_y), picture.height()));
}

// The counts of the 2x2 block around a pixel, as red, the mean of both greens, and blue.
template <class Read>
TONEMAP_SHARED Pixel read_quad(const Picture& picture, int x, int y, Read read) {
  const auto at = [&](int from_red_x, int from_red_y) {
    return read_in_quad(picture, x, y, from_red_x, from_red_y, read);
  };
  return {at(0, 0), (at(1, 0) + at(0, 1)) / 2, at(1, 1)};
}

// Calls `use(read)`, where `read(x, y)` gives the values at a pixel, with the chroma or the colours of its block.
template <class Use>
TONEMAP_SHARED auto with_pixel_reader(const Picture& picture, Use use) {
  if (picture.is_float()) return use([&](int x, int y) { return read_float_pixel(picture, x, y); });
  if (picture.family == Family::kGray) {
    return use([&](int x, int y) { return Pixel{read_value(picture.components[0], x, y), 0, 0}; });
  }
  return with_sample_reader(picture.components[0].storage, [&](auto read) {
    if (picture.family == Family::kBayer) return use([&](int x, int y) { return read_quad(picture, x, y, read); });
    return use([&](int x, int y) {
      const int chroma_x = x >> picture.chroma_shift_x;
      const int chroma_y = picture.chroma_row(y);
      return Pixel{read(picture.components[0], x, y), read(picture.components[1], chroma_x, chroma_y),
                   read(picture.components[2], chroma_x, chroma_y)};
    });
  });
}

TONEMAP_SHARED Pixel read_pixel(const Picture& picture, int x, int y) {
  return with_pixel_reader(picture, [&](auto read) { return read(x, y); });
}

// The threshold of an 8x8 ordered (Bayer) dither, which is added to a code before it is rounded down. It stays 1/128
// away from 0 and 1, so exact codes such as black, white and neutral chroma do not change.
TONEMAP_SHARED float dither_threshold(int x, int y) {
  const auto spread = [](std::uint32_t bits) {
    return ((bits & 1U) << 4U) | ((bits & 2U) << 1U) | ((bits & 4U) >> 2U);
  };
  constexpr std::uint32_t kOneAndHalfAStep = 0x3F810000U;
  return std::bit_cast<float>((kOneAndHalfAStep | (spread(x) << 18U)) ^ ((spread(y) * 3U) << 17U)) - 1;
}

// Bits above the low 16 of `code` are ignored.
TONEMAP_SHARED void write_code(const Component& component, std::uint8_t* address, std::uint32_t code) {
  if (component.storage == Storage::kU8) {
    *address = static_cast<std::uint8_t>(code);
  } else if (component.storage == Storage::kU16) {
    store_word(address, static_cast<std::uint16_t>(code << component.shift_bits));
  } else {
    const std::uint32_t others = load_word<std::uint32_t>(address) & component.other_bits();
    store_word(address, others | ((code & component.max_code) << component.shift_bits));
  }
}

// What a float component holds for a value. As with codes, that stays between black and white.
TONEMAP_SHARED float float_sample(const Component& component, float value) {
  return (std::min(std::max(0.0F, value), 1.0F) * component.codes_per_value) + component.zero_code;
}

TONEMAP_SHARED void write_float(const Component& component, std::uint8_t* address, float value) {
  if (component.storage == Storage::kF16) {
    store_word(address, float_to_half(float_sample(component, value)));
  } else {
    store_word(address, float_sample(component, value));
  }
}

TONEMAP_SHARED void write_value(const Component& component, int x, int y, float value) {
  if (component.is_float()) {
    write_float(component, component.address(x, y), value);
    return;
  }
  const float threshold = component.dithered ? dither_threshold(x, y) : 0.5F;
  const float code = (value * component.codes_per_value) + (component.zero_code + threshold);
  write_code(component, component.address(x, y),
             static_cast<std::uint32_t>(std::min(std::max(0.0F, code), static_cast<float>(component.max_code))));
}

}  // namespace tonemap
