// Mappers and frames of the C library.
#pragma once

#include <gtest/gtest.h>

#include <sstream>

#include "gst/handles.h"
#include "lib/cudatonemap.h"
#include "tests/support/buffers.h"

namespace test {

using Mapper = std::unique_ptr<CudaTonemapMapper, tonemap::gst::Free<cudatonemap_free>>;

inline Mapper make_mapper(const std::string& properties) {
  Mapper mapper(cudatonemap_new());
  std::istringstream words(properties);
  for (std::string name, value; std::getline(words >> std::ws, name, '=') && words >> value;) {
    EXPECT_EQ(cudatonemap_set(mapper.get(), name.c_str(), value.c_str()), CUDATONEMAP_OK) << cudatonemap_last_error();
  }
  return mapper;
}

// A frame with padded rows.
class HostImage {
 public:
  explicit HostImage(Video video, int padding_bytes = 12)
      : video_(std::move(video)), layout_(video_, padding_bytes), bytes_(layout_.size_bytes) {}
  HostImage(Video video, const Picture& codes, int padding_bytes = 12) : HostImage(std::move(video), padding_bytes) {
    bytes_ = pack(codes, video_, layout_);
  }

  CudaTonemapFrame frame() { return frame_at(bytes_.data()); }

  CudaTonemapFrame frame_at(std::uint8_t* bytes) const {
    CudaTonemapFrame frame{sizeof frame, video_.format.c_str(), video_.colorimetry.c_str(), video_.chroma_site.c_str(),
                           video_.width, video_.height};
    for (guint plane = 0; plane < layout_.planes; ++plane) {
      frame.planes[plane] = bytes + layout_.offsets.at(plane);
      frame.strides[plane] = layout_.strides.at(plane);
    }
    frame.interlaced = video_.interlaced ? 1 : 0;
    return frame;
  }

  Bytes& bytes() { return bytes_; }
  Picture picture() const { return unpack(bytes_, video_, layout_); }

 private:
  Video video_;
  Layout layout_;
  Bytes bytes_;
};

}  // namespace test
