// Finds where an OpenEXR file ends, so that a stream of bytes can be cut into files.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace tonemap::gst {

// The length of the file that `bytes` begin. If that exceeds their size, it is a lower bound: call again with more.
// Throws on what is no OpenEXR image, or too large a one.
std::size_t exr_file_bytes(std::span<const std::uint8_t> bytes);

}  // namespace tonemap::gst
