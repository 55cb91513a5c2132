// Frames as buffers. Layouts come from GStreamer's format table, not ours.
#pragma once

#include <array>
#include <vector>

#include "gst/handles.h"
#include "tests/support/video.h"

namespace test {

using tonemap::gst::Buffer;
using tonemap::gst::Caps;

// Where a frame lies in its buffer. All other bytes hold kGuardByte.
struct Layout {
  static constexpr std::uint8_t kGuardByte = 0xFF;

  // GStreamer's default. With padding, each row is that much longer and each plane has guard bytes around it.
  explicit Layout(const Video& video, int padding_bytes = 0, bool bottom_up = false);

  // As in CUDA memory: each row is padded to a multiple of `pitch_bytes`.
  static Layout pitched(const Video& video, int pitch_bytes);

  std::array<gsize, GST_VIDEO_MAX_PLANES> offsets{};
  std::array<gint, GST_VIDEO_MAX_PLANES> strides{};
  gsize size_bytes = 0;
  guint planes = 0;
  bool is_default = true;
};

using Bytes = std::vector<std::uint8_t>;

Bytes pack(const Picture& codes, const Video& video, const Layout& layout);
Picture unpack(const Bytes& bytes, const Video& video, const Layout& layout);

// The bytes outside the rows of the planes that do not hold kGuardByte.
int damaged_guard_bytes(const Bytes& bytes, const Video& video, const Layout& layout);

void add_video_meta(GstBuffer* buffer, const Video& video, const Layout& layout);
Bytes bytes_of(GstBuffer* buffer);

Buffer to_buffer(const Picture& codes, const Video& video, const Layout& layout);
Buffer to_buffer(const Picture& codes, const Video& video);
Picture to_picture(GstBuffer* buffer, const Video& video);

}  // namespace test
