// Finds where an OpenEXR file ends, so that a stream of bytes can be cut into files.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace tonemap::gst {

inline constexpr std::size_t kExrSignatureBytes = 8;

// Whether the bytes agree with a file's signature, as far as they go.
bool may_start_exr(std::span<const std::uint8_t> bytes);

// The first place where that holds, or their size.
std::size_t find_exr_start(std::span<const std::uint8_t> bytes);

// The length of the file that `bytes` begin. If that exceeds their size, it is a lower bound: call again with more.
// Throws on what is no OpenEXR image, or too large a one.
std::size_t exr_file_bytes(std::span<const std::uint8_t> bytes);

}  // namespace tonemap::gst
