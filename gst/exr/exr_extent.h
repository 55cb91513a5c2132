// Finds where an OpenEXR file ends, so that a stream of bytes can be cut into files.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace tonemap::gst {

inline constexpr std::size_t kExrSignatureBytes = 8;

// Whether the bytes agree with a file's signature, as far as they go.
bool may_start_exr(std::span<const std::uint8_t> bytes);

// The offset of the first possible signature, or the size of `bytes` if there is none.
std::size_t find_exr_start(std::span<const std::uint8_t> bytes);

// The length of the file at the start of `bytes`. A result larger than `bytes` is only a lower bound, so call again
// with more. Throws if it is not an OpenEXR image, or is too large.
std::size_t exr_file_bytes(std::span<const std::uint8_t> bytes);

}  // namespace tonemap::gst
