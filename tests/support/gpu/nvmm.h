// NVMM buffers whose pixels are in system memory, which need neither DeepStream nor a GPU.
#pragma once

#include <gst/video/video.h>

#include <memory>
#include <vector>

#include "gst/handles.h"
#include "gst/nvmm/surface.h"

namespace test {

namespace nvmm = tonemap::gst::nvmm;

struct HostSurface {
  // The planes lie as `info` says.
  explicit HostSurface(const GstVideoInfo& info) : pixels(info.size) {
    surface = {.batch_size = 1, .memory_type = nvmm::MemoryType::kSystem, .frames = &frame};
    frame = {.width = static_cast<guint>(info.width),
             .height = static_cast<guint>(info.height),
             .data_bytes = static_cast<guint>(info.size),
             .data = pixels.data(),
             .plane_count = info.finfo->n_planes};
    for (guint plane = 0; plane < frame.plane_count; ++plane) {
      frame.plane_pitches_bytes.at(plane) = info.stride[plane];
      frame.plane_offsets_bytes.at(plane) = info.offset[plane];
    }
  }

  nvmm::Surface surface{};
  nvmm::FrameParams frame{};
  std::vector<std::uint8_t> pixels;
};

inline tonemap::gst::Buffer to_nvmm_buffer(std::unique_ptr<HostSurface> host) {
  HostSurface* owned = host.release();
  return tonemap::gst::Buffer(
      gst_buffer_new_wrapped_full({}, owned, nvmm::kLargestSurfaceBytes, 0, nvmm::kLargestSurfaceBytes, owned,
                                  [](gpointer held) { delete static_cast<HostSurface*>(held); }));
}

}  // namespace test
