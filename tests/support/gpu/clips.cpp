#include "tests/support/gpu/clips.h"

#include <algorithm>
#include <sstream>
#include <stdexcept>

#include "tests/support/machine.h"

namespace test {
namespace {

// The rows of all planes, without their padding.
Bytes packed_rows(GstSample* sample) {
  GstVideoInfo info;
  GstVideoFrame frame;
  if (!gst_video_info_from_caps(&info, gst_sample_get_caps(sample)) ||
      !gst_video_frame_map(&frame, &info, gst_sample_get_buffer(sample), GST_MAP_READ)) {
    throw std::runtime_error("A sample holds no frame");
  }
  Bytes rows;
  for (guint plane = 0; plane < GST_VIDEO_FRAME_N_PLANES(&frame); ++plane) {
    const int row_bytes = GST_VIDEO_FRAME_COMP_WIDTH(&frame, plane) * GST_VIDEO_FRAME_COMP_PSTRIDE(&frame, plane);
    for (std::ptrdiff_t y = 0; y < GST_VIDEO_FRAME_COMP_HEIGHT(&frame, plane); ++y) {
      const auto* row = static_cast<const std::uint8_t*>(frame.data[plane]) + (y * frame.info.stride[plane]);
      rows.insert(rows.end(), row, row + row_bytes);
    }
  }
  gst_video_frame_unmap(&frame);
  return rows;
}

}  // namespace

std::vector<std::string> hevc_clips() {
  std::vector<std::string> paths{source_path("tests/data/ball-pq.mp4")};
  std::istringstream more(g_getenv("TONEMAP_HEVC_CLIPS") != nullptr ? g_getenv("TONEMAP_HEVC_CLIPS") : "");
  for (std::string path; std::getline(more, path, ':');) paths.push_back(path);
  return paths;
}

double largest_byte_difference(GstSample* one, GstSample* other) {
  const Bytes first = packed_rows(one);
  const Bytes second = packed_rows(other);
  if (first.size() != second.size()) throw std::runtime_error("The frames differ in size");
  int largest = 0;
  for (std::size_t index = 0; index < first.size(); ++index) {
    largest = std::max(largest, std::abs(first[index] - second[index]));
  }
  return largest;
}

}  // namespace test
