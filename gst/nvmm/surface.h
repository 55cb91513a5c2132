// The binary layout of DeepStream's NvBufSurface, as NVIDIA documents it in nvbufsurface.h. An NVMM buffer maps to one.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace tonemap::gst::nvmm {

// NvBufSurfaceMemType.
enum class MemoryType : std::uint32_t {  // NOLINT(performance-enum-size): it is a C enum
  kDefault,                              // kDevice on a discrete GPU, and kSurfaceArray on Jetson
  kPinned,
  kDevice,
  kUnified,
  kSurfaceArray,
  kHandle,
  kSystem,
  kCudaArray,
};

inline constexpr std::uint32_t kPitchLayout = 0;  // the other NvBufSurfaceLayout is block-linear

using ForPlanes = std::array<std::uint32_t, 4>;

// The start of NvBufSurfaceParams. Its later fields differ between releases, so only the first of an array can be
// found.
struct FrameParams {
  std::uint32_t width;
  std::uint32_t height;
  std::uint32_t pitch_bytes;
  std::uint32_t color_format;
  std::uint32_t layout;
  std::uint64_t descriptor;
  std::uint32_t data_bytes;
  std::uint8_t* data;
  std::uint32_t plane_count;
  ForPlanes plane_widths;
  ForPlanes plane_heights;
  ForPlanes plane_pitches_bytes;
  ForPlanes plane_offsets_bytes;
  ForPlanes plane_sizes_bytes;
  ForPlanes plane_pixel_bytes;
};

// The start of NvBufSurface. The whole has 64 bytes or 72, by release.
struct Surface {
  std::uint32_t device_id;
  std::uint32_t batch_size;
  std::uint32_t filled_count;
  bool is_contiguous;
  MemoryType memory_type;
  FrameParams* frames;
};

inline constexpr std::size_t kLargestSurfaceBytes = 72;

}  // namespace tonemap::gst::nvmm
