// Video as the tests describe it.
#pragma once

#include <gst/video/video.h>

#include <cstdint>
#include <string>

#include "tests/reference/color.h"

namespace test {

using reference::Image;
using reference::Picture;
using reference::Plane;
using reference::Rgb;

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
  bool is_dolby = false;  // for an engine; an element sees it in the buffers
  bool is_nvmm = false;
  bool is_log = false;  // for an engine; an element is told by camera-log

  // The same frame in another format.
  Video as(const std::string& other_format, const std::string& other_colorimetry = "bt709") const;
  Video sized(int other_width, int other_height) const;

  bool is_bayer() const { return format.size() >= 4 && format.find_first_not_of("rgb") >= 4; }
  int float_bytes() const;  // 0 for integer formats
  int widening() const;     // how many times as wide its samples are as those of the GStreamer format in info()
  GstVideoInfo info() const;
  std::string caps() const;
  reference::Encoding encoding() const;

  // Rounded codes of an image in Rec.709 nits.
  Picture encode(const Image& nits) const;
};

// The nearest half-precision float.
std::uint32_t half_bits(double value);
double half_value(std::uint32_t bits);

}  // namespace test
