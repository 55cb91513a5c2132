// The planes of an NVMM buffer, checked against its caps.
#pragma once

#include <span>

#include "gst/caps/video_caps.h"
#include "gst/memory/mapped_buffer.h"
#include "gst/nvmm/surface.h"

namespace tonemap::gst {

class NvmmFrame {
 public:
  // Throws if the surface cannot be used. With GST_MAP_WRITE, it is marked as filled.
  NvmmFrame(GstBuffer* buffer, const VideoCaps& caps, GstMapFlags access);

  // Throws unless the frame is in host memory or on this GPU.
  void check_device(int device_id) const;

  const Frame& frame() const { return frame_; }
  int device_id() const { return static_cast<int>(surface_->device_id); }

  // The memory that holds all planes.
  std::span<std::uint8_t> bytes() const { return {surface_->frames->data, surface_->frames->data_bytes}; }

  // The same frame in a host copy of bytes().
  Frame frame_at(std::uint8_t* copy) const;

 private:
  MappedBuffer mapped_;
  nvmm::Surface* surface_;
  Frame frame_;
};

}  // namespace tonemap::gst
