#include "mapper/formats/format_names.h"

#include <algorithm>
#include <stdexcept>
#include <string>

namespace tonemap {
namespace {

struct Alias {
  const char* ffmpeg;
  const char* own;
};

// Names that differ in more than case.
constexpr auto kAliases = std::to_array<Alias>({{"p010le", "P010_10LE"},
                                                {"p012le", "P012_LE"},
                                                {"p016le", "P016_LE"},
                                                {"p210le", "P210_10LE"},
                                                {"p212le", "P212_LE"},
                                                {"p216le", "P216_LE"},
                                                {"yuv444p10msble", "Y444_10MSB"},
                                                {"yuv444p12msble", "Y444_12MSB"},
                                                {"yuv420p", "I420"},
                                                {"yuv422p", "Y42B"},
                                                {"yuv444p", "Y444"},
                                                {"yuvj420p", "I420"},
                                                {"yuvj422p", "Y42B"},
                                                {"yuvj444p", "Y444"},
                                                {"yuv420p10le", "I420_10LE"},
                                                {"yuv420p12le", "I420_12LE"},
                                                {"yuv422p10le", "I422_10LE"},
                                                {"yuv422p12le", "I422_12LE"},
                                                {"yuv444p10le", "Y444_10LE"},
                                                {"yuv444p12le", "Y444_12LE"},
                                                {"yuv444p16le", "Y444_16LE"},
                                                {"yuva420p", "A420"},
                                                {"yuva444p10le", "A444_10LE"},
                                                {"yuyv422", "YUY2"},
                                                {"uyvy422", "UYVY"},
                                                {"y210le", "Y210"},
                                                {"rgb24", "RGB"},
                                                {"bgr24", "BGR"},
                                                {"rgb0", "RGBx"},
                                                {"bgr0", "BGRx"},
                                                {"0rgb", "xRGB"},
                                                {"0bgr", "xBGR"},
                                                {"rgb48le", "RGB_16LE"},
                                                {"bgr48le", "BGR_16LE"},
                                                {"rgba64le", "RGBA64_LE"},
                                                {"gbrp", "GBR"},
                                                {"gbrp10le", "GBR_10LE"},
                                                {"gbrp12le", "GBR_12LE"},
                                                {"gbrp16le", "GBR_16LE"},
                                                {"gbrpf16le", "GBR_F16LE"},
                                                {"gbrpf32le", "GBR_F32LE"},
                                                {"rgbf16le", "RGB_F16LE"},
                                                {"rgbf32le", "RGB_F32LE"},
                                                {"rgbaf16le", "RGBA_F16LE"},
                                                {"rgbaf32le", "RGBA_F32LE"},
                                                {"gray", "GRAY8"},
                                                {"gray10le", "GRAY10_LE16"},
                                                {"gray12le", "GRAY12_LE"},
                                                {"gray14le", "GRAY14_LE"},
                                                {"gray16le", "GRAY16_LE"},
                                                {"gray16be", "GRAY16_BE"},
                                                {"grayf16le", "GRAY_F16LE"},
                                                {"grayf32le", "GRAY_F32LE"}});

std::map<std::string, NamedFormat> make_index() {
  std::map<std::string, NamedFormat> index;
  for (const auto table : {pixel_formats(), bayer_formats(), array_formats()}) {
    for (const PixelFormat& format : table) index[lower_case(format.name)] = {&format};
  }
  for (const PixelFormat& format : bayer_formats()) {
    index["bayer_" + std::string(format.name) + (format.depth_bits == 8 ? "8" : "")] = {&format};
  }
  for (const auto& [ffmpeg, own] : kAliases) {
    index[ffmpeg] = {index.at(lower_case(own)).pixels, std::string_view(ffmpeg).starts_with("yuvj")};
  }
  return index;
}

}  // namespace

std::string lower_case(std::string_view name) {
  std::string lower(name);
  std::ranges::transform(lower, lower.begin(), [](char letter) {
    return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  });
  return lower;
}

const std::map<std::string, NamedFormat>& formats_by_name() {
  static const std::map<std::string, NamedFormat> kIndex = make_index();
  return kIndex;
}

NamedFormat find_format(std::string_view name) {
  const auto& index = formats_by_name();
  const std::string key = lower_case(name);
  auto found = index.find(key);
  if (found == index.end()) found = index.find(key + "le");
  return found == index.end() ? NamedFormat{} : found->second;
}

NamedFormat format_named(std::string_view name) {
  const NamedFormat format = find_format(name);
  if (format.pixels != nullptr) return format;
  throw std::runtime_error("The format \"" + std::string(name) +
                           "\" is not supported; use a name such as p010le, yuv420p10le, NV12 or RGB");
}

}  // namespace tonemap
