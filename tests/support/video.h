// Video as the tests describe it, and its frames as buffers. Layouts come from GStreamer's format table, not ours.
#pragma once

#include <gst/video/video.h>

#include <array>
#include <string>

#include "gst/handles.h"
#include "tests/reference/color.h"

namespace test {

using reference::Image;
using reference::Picture;
using reference::Plane;
using reference::Rgb;
using tonemap::gst::Buffer;
using tonemap::gst::Caps;

inline constexpr const char* kPq = "bt2100-pq";
inline constexpr const char* kHlg = "bt2100-hlg";
inline constexpr const char* kPqRgb = "1:1:14:7";
inline constexpr const char* kLinearRgb = "1:1:1:1";
inline constexpr const char* kVideoRgb = "1:1:5:1";  // full range, for a BT.1886 display
inline constexpr const char* kFullRange709 = "1:3:5:1";
inline constexpr double kWhiteNits = 203;

struct Video {
  std::string format;
  int width = 64;
  int height = 64;
  std::string colorimetry = "bt709";  // empty leaves it out of the caps
  std::string chroma_site = "jpeg";
  bool interlaced = false;
  bool on_device = false;
  int fps = 30;
  std::string more_fields;

  // The same frame in another format.
  Video as(const std::string& other_format, const std::string& other_colorimetry = "bt709") const;

  std::string caps() const;
  reference::Encoding encoding() const;

  // Rounded codes of an image in Rec.709 nits.
  Picture encode(const Image& nits) const;
};

// Where a frame lies in its buffer. All other bytes hold kGuardByte.
struct Layout {
  static constexpr std::uint8_t kGuardByte = 0xFF;

  // GStreamer's default. With padding, each row is that much longer and each plane has guard bytes around it.
  explicit Layout(const Video& video, int padding_bytes = 0, bool bottom_up = false);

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
