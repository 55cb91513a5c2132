// A whole buffer, mapped for reading.
#pragma once

#include <gst/gst.h>

#include <cstdint>
#include <span>

#include "gst/messages.h"

namespace tonemap::gst {

class MappedBuffer {
 public:
  explicit MappedBuffer(GstBuffer* buffer) : buffer_(buffer) {
    if (!gst_buffer_map(buffer, &info_, GST_MAP_READ)) {
      throw Failure(GST_RESOURCE_ERROR_READ, "A buffer cannot be mapped");
    }
  }
  MappedBuffer(const MappedBuffer&) = delete;
  MappedBuffer& operator=(const MappedBuffer&) = delete;
  ~MappedBuffer() { gst_buffer_unmap(buffer_, &info_); }

  std::span<const std::uint8_t> bytes() const { return {info_.data, info_.size}; }

 private:
  GstBuffer* buffer_;
  GstMapInfo info_{};
};

}  // namespace tonemap::gst
