#include "core/format/pixel_format.h"

#include <algorithm>

#include "core/base/portable.h"

namespace tonemap {
namespace {

using enum Storage;
using enum Fourth;

struct Subsampling {
  int shift_x;
  int shift_y;
};
constexpr Subsampling k420{1, 1};
constexpr Subsampling k422{1, 0};
constexpr Subsampling k444{0, 0};

constexpr PixelFormat yuv(const char* name, Storage storage, int depth, Subsampling chroma,
                          std::array<ComponentLayout, 4> components, const char* free_output) {
  return {name, Family::kYuv, storage, depth, chroma.shift_x, chroma.shift_y, kAbsent, components, free_output};
}

constexpr PixelFormat input_only(PixelFormat format) {
  format.is_input_only = true;
  return format;
}

constexpr PixelFormat with_alpha(PixelFormat format, ComponentLayout alpha) {
  format.fourth = kAlpha;
  format.components[3] = alpha;
  return format;
}

constexpr PixelFormat in_high_bits(PixelFormat format) {
  for (ComponentLayout& component : format.components) component.shift_bits = 16 - format.depth_bits;
  return format;
}

// A planar YUV format, with samples in the low bits of their words.
constexpr PixelFormat planar(const char* name, int depth, Subsampling chroma, const char* free_output,
                             int cb_plane = 1) {
  const Storage storage = depth > 8 ? kU16 : kU8;
  const int step = word_bytes(storage);
  return yuv(name, storage, depth, chroma, {{{0, 0, step}, {cb_plane, 0, step}, {3 - cb_plane, 0, step}}}, free_output);
}

// A YUV format with a luma plane and an interleaved chroma plane, with samples in the high bits of their words.
constexpr PixelFormat semi_planar(const char* name, int depth, Subsampling chroma, const char* free_output,
                                  int cb_place = 0) {
  const Storage storage = depth > 8 ? kU16 : kU8;
  const int word = word_bytes(storage);
  const int shift = (8 * word) - depth;
  return yuv(
      name, storage, depth, chroma,
      {{{0, 0, word, shift}, {1, cb_place * word, 2 * word, shift}, {1, (1 - cb_place) * word, 2 * word, shift}}},
      free_output);
}

// A packed RGB format. `order` lists a pixel's words: r, g, b, a for alpha and x for padding.
constexpr PixelFormat packed_rgb(const char* name, std::string_view order, Storage storage, const char* free_output) {
  const int word = word_bytes(storage);
  PixelFormat format{name, Family::kRgb, storage, 8 * word, 0, 0, kAbsent, {}, free_output};
  for (int place = 0; const char letter : order) {
    const std::size_t component = std::min<std::size_t>(std::string_view("rgb").find(letter), 3);
    format.components.at(component) = {0, word * place++, word * static_cast<int>(order.size())};
    if (component == 3) format.fourth = letter == 'a' ? kAlpha : kPadding;
  }
  return format;
}

// A planar RGB format, with samples in the low bits of their words. `order` lists the planes.
constexpr PixelFormat planar_rgb(const char* name, std::string_view order, int depth) {
  const Storage storage = depth > 8 ? kU16 : kU8;
  PixelFormat format{name, Family::kRgb, storage, depth, 0, 0, kAbsent, {}, "RGB"};
  for (int plane = 0; const char letter : order) {
    format.components.at(std::string_view("rgb").find(letter)) = {plane++, 0, word_bytes(storage)};
  }
  return format;
}

constexpr PixelFormat planar_floats(const char* name, std::string_view order, Storage storage) {
  PixelFormat format = planar_rgb(name, order, 8 * word_bytes(storage));
  format.storage = storage;
  for (int index = 0; index < 3; ++index) format.components.at(index).step = word_bytes(storage);
  return format;
}

// Floats are light and never a sensor's counts, so grey floats are RGB whose three components are the same sample.
constexpr PixelFormat gray_floats(const char* name, Storage storage) {
  const ComponentLayout sample{0, 0, word_bytes(storage)};
  return {name, Family::kRgb, storage, 8 * sample.step, 0, 0, kAbsent, {sample, sample, sample}, "RGB"};
}

constexpr PixelFormat rgb10a2(const char* name, int red_shift, const char* free_output) {
  const std::array<ComponentLayout, 4> components{
      {{0, 0, 4, red_shift}, {0, 0, 4, 10}, {0, 0, 4, 20 - red_shift}, {0, 0, 4, 30}}};
  return {name, Family::kRgb, kU32, 10, 0, 0, kAlpha, components, free_output};
}

constexpr PixelFormat gray(const char* name, Storage storage, int depth) {
  return {name, Family::kGray, storage, depth, 0, 0, kAbsent, {{{0, 0, word_bytes(storage)}}}, "GRAY8"};
}

// A Bayer format, parsed from a name such as rggb or grbg12le.
constexpr PixelFormat bayer(const char* name) {
  const std::string_view text(name);
  const int depth = text.size() == 4 ? 8 : 10 + (text[5] - '0');
  const Storage word = text.ends_with("be") ? kU16Swapped : kU16;
  PixelFormat format = gray(name, depth == 8 ? kU8 : word, depth);
  format.family = Family::kBayer;
  format.free_output = "RGB";
  const auto red = static_cast<int>(text.find('r'));
  format.red = {red % 2, red / 2};
  return input_only(format);
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): it joins string literals
#define TONEMAP_BAYER(suffix) bayer("bggr" suffix), bayer("rggb" suffix), bayer("grbg" suffix), bayer("gbrg" suffix)
constexpr std::array kBayerFormats{TONEMAP_BAYER("16le"), TONEMAP_BAYER("16be"), TONEMAP_BAYER("14le"),
                                   TONEMAP_BAYER("14be"), TONEMAP_BAYER("12le"), TONEMAP_BAYER("12be"),
                                   TONEMAP_BAYER("10le"), TONEMAP_BAYER("10be"), TONEMAP_BAYER("")};
#undef TONEMAP_BAYER

// The order is the order of preference in the caps, which upstream converters follow.
constexpr std::array kFormats{
    semi_planar("P010_10LE", 10, k420, "NV12"),
    planar("I420_10LE", 10, k420, "I420"),
    semi_planar("NV12", 8, k420, "NV12"),
    planar("I420", 8, k420, "I420"),
    semi_planar("P012_LE", 12, k420, "NV12"),
    semi_planar("P016_LE", 16, k420, "NV12"),
    planar("I420_12LE", 12, k420, "I420"),
    semi_planar("NV21", 8, k420, "NV12", 1),
    planar("YV12", 8, k420, "I420", 2),
    yuv("YUY2", kU8, 8, k422, {{{0, 0, 2}, {0, 1, 4}, {0, 3, 4}}}, "YUY2"),
    yuv("UYVY", kU8, 8, k422, {{{0, 1, 2}, {0, 0, 4}, {0, 2, 4}}}, "UYVY"),
    yuv("v210", kV210, 10, k422, {{{0, 1, 2}, {0, 0, 4}, {0, 2, 4}}}, "UYVY"),
    semi_planar("NV16", 8, k422, "YUY2"),
    planar("Y42B", 8, k422, "YUY2"),
    planar("I422_10LE", 10, k422, "YUY2"),
    planar("I422_12LE", 12, k422, "YUY2"),
    planar("Y444", 8, k444, "Y444"),
    planar("Y444_10LE", 10, k444, "Y444"),
    planar("Y444_12LE", 12, k444, "Y444"),
    planar("Y444_16LE", 16, k444, "Y444"),
    packed_rgb("RGBA", "rgba", kU8, "RGBA"),
    packed_rgb("BGRA", "bgra", kU8, "BGRA"),
    packed_rgb("ARGB", "argb", kU8, "ARGB"),
    packed_rgb("ABGR", "abgr", kU8, "ABGR"),
    packed_rgb("RGBx", "rgbx", kU8, "RGBx"),
    packed_rgb("BGRx", "bgrx", kU8, "BGRx"),
    packed_rgb("xRGB", "xrgb", kU8, "xRGB"),
    packed_rgb("xBGR", "xbgr", kU8, "xBGR"),
    packed_rgb("RGB", "rgb", kU8, "RGB"),
    packed_rgb("BGR", "bgr", kU8, "BGR"),
    rgb10a2("RGB10A2_LE", 0, "RGBA"),
    rgb10a2("BGR10A2_LE", 20, "BGRA"),
    packed_rgb("RGBA64_LE", "rgba", kU16, "RGBA"),
    packed_rgb("ARGB64", "argb", kU16, "ARGB"),
    input_only(packed_rgb("RGBA_F16LE", "rgba", kF16, "RGBA")),
    input_only(packed_rgb("RGBA_F32LE", "rgba", kF32, "RGBA")),
    gray("GRAY8", kU8, 8),
    gray("GRAY16_LE", kU16, 16),
    gray("GRAY16_BE", kU16Swapped, 16),
    input_only(gray("GRAY10_LE16", kU16, 10)),
    input_only(with_alpha(planar("A444_10LE", 10, k444, "RGBA"), {3, 0, 2})),
    input_only(with_alpha(planar("A420", 8, k420, "RGBA"), {3, 0, 1})),
    input_only(yuv("Y210", kU16, 10, k422, {{{0, 0, 4, 6}, {0, 2, 8, 6}, {0, 6, 8, 6}}}, "YUY2")),
    input_only(
        with_alpha(yuv("Y410", kU32, 10, k444, {{{0, 0, 4, 10}, {0, 0, 4, 0}, {0, 0, 4, 20}}}, "Y444"), {0, 0, 4, 30})),
    input_only(planar_rgb("GBR", "gbr", 8)),
    input_only(planar_rgb("GBR_10LE", "gbr", 10)),
    input_only(planar_rgb("GBR_12LE", "gbr", 12)),
    planar_rgb("RGBP", "rgb", 8),
    planar_rgb("BGRP", "bgr", 8),
};

constexpr std::array kArrayFormats{
    packed_rgb("RGB_F16LE", "rgb", kF16, "RGB"),
    packed_rgb("RGB_F32LE", "rgb", kF32, "RGB"),
    planar_floats("RGBP_F16LE", "rgb", kF16),
    planar_floats("RGBP_F32LE", "rgb", kF32),
    input_only(packed_rgb("BGR_F32LE", "bgr", kF32, "RGB")),
    packed_rgb("RGB_16LE", "rgb", kU16, "RGB"),
    input_only(packed_rgb("BGR_16LE", "bgr", kU16, "RGB")),
    planar_rgb("RGBP_16LE", "rgb", 16),
    input_only(planar_rgb("GBR_16LE", "gbr", 16)),
    input_only(planar_floats("GBR_F16LE", "gbr", kF16)),
    input_only(planar_floats("GBR_F32LE", "gbr", kF32)),
    input_only(gray("GRAY12_LE", kU16, 12)),
    input_only(gray("GRAY14_LE", kU16, 14)),
    gray_floats("GRAY_F16LE", kF16),
    gray_floats("GRAY_F32LE", kF32),
    input_only(semi_planar("P210_10LE", 10, k422, "YUY2")),
    input_only(semi_planar("P212_LE", 12, k422, "YUY2")),
    input_only(semi_planar("P216_LE", 16, k422, "YUY2")),
    input_only(in_high_bits(planar("Y444_10MSB", 10, k444, "Y444"))),
    input_only(in_high_bits(planar("Y444_12MSB", 12, k444, "Y444"))),
};

}  // namespace

int PixelFormat::plane_count() const { return std::ranges::max(components, {}, &ComponentLayout::plane).plane + 1; }

int PixelFormat::row_bytes(int plane, int width) const {
  if (storage == kV210) return ceil_div(width, 6) * 16;
  int bytes = 0;
  for (int index = 0; index < component_count(); ++index) {
    const ComponentLayout& layout = components.at(index);
    const int samples = is_chroma(family, index) ? ceil_div(width, 1 << chroma_shift_x) : width;
    if (layout.plane == plane) bytes = std::max(bytes, samples * layout.step);
  }
  return bytes;
}

int PixelFormat::rows(int plane, int height) const {
  return is_chroma(family, plane) ? ceil_div(height, 1 << chroma_shift_y) : height;
}

std::span<const PixelFormat> pixel_formats() { return kFormats; }

std::span<const PixelFormat> bayer_formats() { return kBayerFormats; }

std::span<const PixelFormat> array_formats() { return kArrayFormats; }

const PixelFormat* find_pixel_format(std::string_view name) {
  for (const auto table : {pixel_formats(), bayer_formats()}) {
    if (const auto found = std::ranges::find(table, name, &PixelFormat::name); found != table.end()) return &*found;
  }
  return nullptr;
}

}  // namespace tonemap
