#include "python/native/planes.h"

#include <algorithm>
#include <string>
#include <string_view>

namespace tonemap::python {
namespace {

constexpr int kMostChannels = 4;

// Rows of consecutive elements.
struct Plane {
  std::uint8_t* data;
  std::int64_t rows;
  std::int64_t row_bytes;
  std::int64_t stride_bytes;
};

struct Planes {
  void add(const Plane& plane) { items.at(count++) = plane; }

  std::array<Plane, kMaxPlanes> items{};
  int count = 0;
};

// RGB formats that differ only in whether their channels are interleaved.
struct Twins {
  std::string_view packed;
  std::string_view planar;
};

constexpr auto kTwins = std::to_array<Twins>({{"RGB", "RGBP"},
                                              {"BGR", "BGRP"},
                                              {"RGB_16LE", "RGBP_16LE"},
                                              {"RGB_F16LE", "RGBP_F16LE"},
                                              {"RGB_F32LE", "RGBP_F32LE"}});

const PixelFormat* twin_with_planes(const PixelFormat* format, int plane_count) {
  if (format->plane_count() == plane_count) return format;
  for (const auto& [packed, planar] : kTwins) {
    if (plane_count == 3 && packed == format->name) return format_named(planar).pixels;
    if (plane_count == 1 && planar == format->name) return format_named(packed).pixels;
  }
  return format;
}

[[noreturn]] void refuse_strides(const Array& array) {
  std::string strides;
  for (int axis = 0; axis < array.axes; ++axis) {
    strides += (axis > 0 ? ", " : "") + std::to_string(array.strides.at(axis));
  }
  throw StrideError("An array of shape " + shape_text(array) + " has strides of (" + strides +
                    ") elements, but the samples of a row must follow one another; make it contiguous");
}

// One plane of `samples` in each row, which lies `offset` elements into the array.
Plane plane_at(const Array& array, std::int64_t offset, std::int64_t samples) {
  const std::int64_t bytes = array.element_bytes();
  const std::int64_t stride = array.shape[0] == 1 ? samples : array.strides[0];
  if (std::abs(stride) < samples || (stride < 0 && array.on_device)) refuse_strides(array);
  return {array.data + (offset * bytes), array.shape[0], samples * bytes, stride * bytes};
}

std::int64_t channels_of(const Array& array) { return array.axes == kMostAxes ? array.shape[2] : 1; }

bool is_one_plane(const Array& array) {
  const std::int64_t channels = channels_of(array);
  return (channels == 1 || array.strides[2] == 1) && (array.shape[1] == 1 || array.strides[1] == channels);
}

Plane plane_of(const Array& array) {
  if (!is_one_plane(array)) refuse_strides(array);
  return plane_at(array, 0, array.shape[1] * channels_of(array));
}

// The same array with its first axis moved to the end.
Array with_channels_last(Array array) {
  std::ranges::rotate(array.shape, array.shape.begin() + 1);
  std::ranges::rotate(array.strides, array.strides.begin() + 1);
  return array;
}

// An array of height x width x channels is one interleaved plane, or a plane for each channel.
Planes planes_by_channel(const Array& array) {
  Planes planes;
  if (is_one_plane(array)) {
    planes.add(plane_of(array));
    return planes;
  }
  if ((array.shape[1] != 1 && array.strides[1] != 1) || array.shape[2] > kMostChannels) refuse_strides(array);
  for (int channel = 0; channel < array.shape[2]; ++channel) {
    planes.add(plane_at(array, channel * array.strides[2], array.shape[1]));
  }
  return planes;
}

// Decoders and OpenCV put the planes of Y'CbCr one below the other, in one array with the luma's width.
Planes stacked_planes(const Array& array, const PixelFormat& format) {
  const Plane whole = plane_of(array);
  const int luma_per_chroma = 1 << (format.chroma_shift_x + format.chroma_shift_y);
  const std::int64_t height = whole.rows * luma_per_chroma / (luma_per_chroma + 2);
  const bool has_whole_blocks =
      height % (1 << format.chroma_shift_y) == 0 && array.shape[1] % (1 << format.chroma_shift_x) == 0;
  if (height * (luma_per_chroma + 2) != whole.rows * luma_per_chroma || !has_whole_blocks) {
    throw std::runtime_error("An array of shape " + shape_text(array) + " cannot hold the planes of " + format.name +
                             " one below the other; give a list of planes");
  }
  // Two rows of a subsampled plane of Cb or Cr share a row of the array.
  const int shift = format.plane_count() == 2 ? 0 : format.chroma_shift_x;
  if (shift > 0 && whole.stride_bytes != whole.row_bytes) refuse_strides(array);
  Planes planes;
  planes.add({whole.data, height, whole.row_bytes, whole.stride_bytes});
  while (planes.count < std::min(format.plane_count(), 3)) {
    const Plane& above = planes.items.at(planes.count - 1);
    planes.add({above.data + (above.rows * above.stride_bytes), height >> format.chroma_shift_y,
                whole.row_bytes >> shift, whole.stride_bytes >> shift});
  }
  return planes;
}

// Whether these are views of the Cb and the Cr of one interleaved plane, as torchcodec gives them.
bool are_interleaved(const Array& first, const Array& second) {
  return first.axes == 2 && first.strides[1] == 2 && first.shape == second.shape && first.strides == second.strides &&
         second.data == first.data + first.element_bytes();
}

Planes listed_planes(std::span<const Array> arrays, const PixelFormat& format) {
  Planes planes;
  if (arrays.size() == 3 && format.plane_count() == 2 && are_interleaved(arrays[1], arrays[2])) {
    planes.add(plane_of(arrays[0]));
    planes.add(plane_at(arrays[1], 0, 2 * arrays[1].shape[1]));
    return planes;
  }
  for (const Array& array : arrays) planes.add(plane_of(array));
  return planes;
}

// The format of an array of height x width x channels that comes with none.
const PixelFormat* plain_format(const Array& array) {
  using ByChannels = std::array<const char*, kMostChannels>;
  constexpr ByChannels kOfBytes{"GRAY8", nullptr, "RGB", "RGBA"};
  constexpr ByChannels kOfWords{"GRAY16_LE", nullptr, "RGB_16LE", "RGBA64_LE"};
  constexpr ByChannels kOfHalves{"GRAY_F16LE", nullptr, "RGB_F16LE", "RGBA_F16LE"};
  constexpr ByChannels kOfFloats{"GRAY_F32LE", nullptr, "RGB_F32LE", "RGBA_F32LE"};
  const std::int64_t channels = channels_of(array);
  if (channels == 2 || channels > kMostChannels) {
    throw std::runtime_error("An array of shape " + shape_text(array) + " is not grey, RGB or RGBA; give its format");
  }
  const ByChannels& integers = array.element_bytes() == 1 ? kOfBytes : kOfWords;
  const ByChannels& floats = array.element_bytes() == 2 ? kOfHalves : kOfFloats;
  return format_named((array.is_float() ? floats : integers).at(channels - 1)).pixels;
}

// PyTorch long had no unsigned words, so signed ones stand for them.
void check_type(const Array& array, const PixelFormat& format) {
  using enum nb::dlpack::dtype_code;
  const nb::dlpack::dtype wanted{static_cast<std::uint8_t>(format.is_float() ? Float : UInt),
                                 static_cast<std::uint8_t>(8 * word_bytes(format.storage)), 1};
  const nb::dlpack::dtype signed_word{static_cast<std::uint8_t>(Int), wanted.bits, 1};
  if (array.type == wanted || (!format.is_float() && wanted.bits > 8 && array.type == signed_word)) return;
  throw nb::type_error(
      ("An array has the dtype " + type_text(array.type) + ", but " + format.name + " needs " + type_text(wanted))
          .c_str());
}

std::string shapes_text(std::span<const Array> arrays) {
  std::string text;
  for (const Array& array : arrays) text += (text.empty() ? "" : ", ") + shape_text(array);
  return text;
}

Image image_of(const Planes& planes, NamedFormat format, std::span<const Array> arrays) {
  format.pixels = twin_with_planes(format.pixels, planes.count);
  const PixelFormat& pixels = *format.pixels;
  if (planes.count != pixels.plane_count()) {
    throw StrideError(std::string(pixels.name) + " has " + std::to_string(pixels.plane_count()) +
                      " plane(s), but by shape and strides there are " + std::to_string(planes.count) + " in " +
                      shapes_text(arrays));
  }
  const Plane& first = planes.items[0];
  const std::int64_t width =
      std::min<std::int64_t>(first.row_bytes / pixels.components[0].step, std::numeric_limits<int>::max());
  Image image{{.format = format, .size = {static_cast<int>(width), static_cast<int>(first.rows)}}};
  image.device_id = arrays[0].device_id;
  check_size(image.size, "frame");
  image.on_device = arrays[0].on_device;
  for (int index = 0; index < planes.count; ++index) {
    const Plane& plane = planes.items.at(index);
    const int rows = pixels.rows(index, image.size.height);
    const int row_bytes = pixels.row_bytes(index, image.size.width);
    if (plane.rows != rows || plane.row_bytes != row_bytes) {
      throw std::runtime_error("The shape " + shapes_text(arrays) + " does not fit " + pixels.name + ": plane " +
                               std::to_string(index) + " needs " + std::to_string(rows) + " rows of " +
                               std::to_string(row_bytes / arrays[0].element_bytes()) + " samples");
    }
    image.frame.planes.at(index) = plane.data;
    image.frame.strides_bytes.at(index) = plane.stride_bytes;
  }
  return image;
}

// An array with a short first axis and a long last one is taken as channels x height x width.
Array oriented(const Array& array) {
  const bool has_channels_first =
      array.axes == kMostAxes && array.shape[2] > kMostChannels && array.shape[0] <= kMostChannels;
  return has_channels_first ? with_channels_last(array) : array;
}

void check_channels(const Array& array, const PixelFormat& format, const Array& given) {
  const int interleaved = format.components[0].step / word_bytes(format.storage);
  const std::int64_t channels = channels_of(array);
  if (channels == 1 || channels == (format.plane_count() == 1 ? interleaved : format.plane_count())) return;
  throw std::runtime_error("The shape " + shape_text(given) + " has the wrong number of channels for " + format.name);
}

}  // namespace

Image image_in(std::span<const Array> arrays, NamedFormat format) {
  const Array first = oriented(arrays[0]);
  if (format.pixels == nullptr) {
    if (arrays.size() > 1) throw std::runtime_error("A list of planes needs its format, such as format=\"p010le\"");
    format.pixels = plain_format(first);
  }
  const PixelFormat& pixels = *format.pixels;
  if (pixels.storage == Storage::kV210) {
    throw std::runtime_error("The format v210 is not taken in arrays, whose shape does not tell its width");
  }
  for (const Array& array : arrays) {
    check_type(array, pixels);
    if (array.on_device != first.on_device || (array.on_device && array.device_id != first.device_id)) {
      throw std::runtime_error("The planes are not all on the same device");
    }
  }
  if (arrays.size() > 1) return image_of(listed_planes(arrays, pixels), format, arrays);
  check_channels(first, pixels, arrays[0]);
  const bool is_stacked = channels_of(first) == 1 && pixels.plane_count() > 1;
  return image_of(is_stacked ? stacked_planes(first, pixels) : planes_by_channel(first), format, arrays);
}

Image rgb_image_in(const Array& array, bool has_channels_first) {
  const Array picture = has_channels_first ? with_channels_last(array) : array;
  return image_of(planes_by_channel(picture), {plain_format(picture)}, {&array, 1});
}

}  // namespace tonemap::python
