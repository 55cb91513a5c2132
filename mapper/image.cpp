#include "mapper/image.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <string>

#include "core/format/picture.h"
#include "core/settings/framing.h"

namespace tonemap {
namespace {

// No real row is this far from the next, and with it no offset overflows.
constexpr std::ptrdiff_t kMostStrideBytes = std::numeric_limits<std::int32_t>::max();
constexpr double kMostPixelAspect = 1000;

bool is_same_frame(const Image& one, const Image& other) {
  return one.format.pixels == other.format.pixels && one.size == other.size && one.frame.planes == other.frame.planes &&
         one.frame.strides_bytes == other.frame.strides_bytes;
}

}  // namespace

ByteRange bytes_of(const Image& image, int plane) {
  const std::uint8_t* first_row = image.frame.planes.at(plane);
  const std::uint8_t* last_row =
      first_row + ((image.pixels().rows(plane, image.size.height) - 1) * image.frame.strides_bytes.at(plane));
  return {std::min(first_row, last_row),
          std::max(first_row, last_row) + image.pixels().row_bytes(plane, image.size.width)};
}

bool overlaps(const Image& one, const Image& other) {
  for (int plane = 0; plane < one.pixels().plane_count(); ++plane) {
    const ByteRange bytes = bytes_of(one, plane);
    for (int other_plane = 0; other_plane < other.pixels().plane_count(); ++other_plane) {
      const ByteRange other_bytes = bytes_of(other, other_plane);
      if (bytes.begin < other_bytes.end && other_bytes.begin < bytes.end) return true;
    }
  }
  return false;
}

void check_size(Size size, const char* role) {
  if (std::min(size.width, size.height) >= 1 && std::max(size.width, size.height) <= kMaxSidePixels) return;
  throw std::runtime_error(std::string("The ") + role + "'s size is " + text_of(size) + ", but a side must be 1 to " +
                           std::to_string(kMaxSidePixels) + " pixels");
}

void check_description(const Description& image, const char* role) {
  check_size(image.size, role);
  if (image.pixel_aspect != 0 &&
      !(image.pixel_aspect >= 1 / kMostPixelAspect && image.pixel_aspect <= kMostPixelAspect)) {
    throw std::runtime_error(std::string("The ") + role + "'s pixel_aspect must be 0, or from 1/1000 to 1000");
  }
}

void check_layout(const Image& image, const char* role) {
  check_description(image, role);
  for (int plane = 0; plane < image.pixels().plane_count(); ++plane) {
    const auto refuse = [&](const std::string& cause) {
      throw std::runtime_error("Plane " + std::to_string(plane) + " of the " + role + " " + cause);
    };
    const std::ptrdiff_t stride_bytes = image.frame.strides_bytes.at(plane);
    const int row_bytes = image.pixels().row_bytes(plane, image.size.width);
    if (image.frame.planes.at(plane) == nullptr) refuse("is null");
    if (stride_bytes < 0 && image.on_device) refuse("has a negative stride, which only host memory may have");
    if (stride_bytes < -kMostStrideBytes || stride_bytes > kMostStrideBytes || std::abs(stride_bytes) < row_bytes) {
      refuse("has a stride of " + std::to_string(stride_bytes) + " bytes, but its rows are " +
             std::to_string(row_bytes) + " bytes long");
    }
  }
  if (image.on_device) check_alignment({image.frame.planes, image.frame.strides_bytes, true}, image.pixels());
}

void check_pair(const Image& input, const Image& output) {
  check_layout(input, "input");
  check_layout(output, "output");
  if (input.on_device && output.on_device && input.device_id != output.device_id) {
    throw std::runtime_error("The input is on CUDA device " + std::to_string(input.device_id) +
                             ", but the output is on device " + std::to_string(output.device_id));
  }
  const auto planes = std::span(output.frame.planes).first(output.pixels().plane_count());
  if (std::ranges::any_of(planes, [&](const std::uint8_t* plane) { return std::ranges::count(planes, plane) > 1; })) {
    throw std::runtime_error("Two planes of the output are the same memory");
  }
  if (overlaps(input, output) && !is_same_frame(input, output)) {
    throw std::runtime_error("The output overlaps the input, and is not the very same frame");
  }
}

}  // namespace tonemap
