#include "gst/nvmm/nvmm_frame.h"

#include <string>
#include <utility>

#include "core/settings/framing.h"
#include "gst/messages.h"

namespace tonemap::gst {
namespace {

[[noreturn]] void refuse_surface(const std::string& cause) {
  throw Failure(GST_STREAM_ERROR_FORMAT, "An NVMM buffer cannot be used, as " + cause);
}

// The size is checked first, so that the pixels of a buffer that only claims to be NVMM are not followed as pointers.
nvmm::Surface* surface_in(std::span<const std::uint8_t> bytes) {
  if (bytes.size() < sizeof(nvmm::Surface) || bytes.size() > 2 * nvmm::kLargestSurfaceBytes) {
    refuse_surface("its " + std::to_string(bytes.size()) + " bytes are no NvBufSurface");
  }
  return reinterpret_cast<nvmm::Surface*>(const_cast<std::uint8_t*>(bytes.data()));
}

bool is_on_device(nvmm::MemoryType type) {
  using enum nvmm::MemoryType;
  if (type == kPinned || type == kSystem) return false;
  if (type == kDefault || type == kDevice || type == kUnified) return true;
  refuse_surface("its memory type, " + std::to_string(static_cast<std::uint32_t>(type)) +
                 ", is one of Jetson's; only discrete GPUs are supported");
}

void check_frame(const nvmm::FrameParams& params, const VideoCaps& caps) {
  if (params.layout != nvmm::kPitchLayout) refuse_surface("it is block-linear; only pitch-linear surfaces can be read");
  if (params.data == nullptr) refuse_surface("it has no CUDA address, as on Jetson");
  const PixelFormat& pixels = *caps.format.pixels;
  bool fits = std::cmp_equal(params.plane_count, pixels.plane_count()) &&
              std::cmp_greater_equal(params.width, caps.info.width) &&
              std::cmp_greater_equal(params.height, caps.info.height);
  for (int plane = 0; fits && plane < pixels.plane_count(); ++plane) {
    const std::uint64_t pitch_bytes = params.plane_pitches_bytes.at(plane);
    const std::uint64_t row_bytes = pixels.row_bytes(plane, caps.info.width);
    const std::uint64_t last_row =
        params.plane_offsets_bytes.at(plane) + ((pixels.rows(plane, caps.info.height) - 1) * pitch_bytes);
    fits = pitch_bytes >= row_bytes && last_row + row_bytes <= params.data_bytes;
  }
  if (fits) return;
  refuse_surface("its surface of " + std::to_string(params.width) + "x" + std::to_string(params.height) + " in " +
                 std::to_string(params.plane_count) + " plane(s) does not hold the " + text_of(caps.size) + " " +
                 pixels.name + " of the caps");
}

}  // namespace

// The map gives the surface's description and not its pixels, so it is a plain read whatever the access.
NvmmFrame::NvmmFrame(GstBuffer* buffer, const VideoCaps& caps, GstMapFlags access)
    : mapped_(buffer), surface_(surface_in(mapped_.bytes())) {
  const bool on_device = is_on_device(surface_->memory_type);
  if (surface_->batch_size > 1) {
    refuse_surface("it is a batch of " + std::to_string(surface_->batch_size) +
                   " frames; put a cudatonemap on each stream, before nvstreammux");
  }
  if (surface_->batch_size == 0 || surface_->frames == nullptr) refuse_surface("it holds no frame");
  check_frame(*surface_->frames, caps);
  frame_ = frame_at(surface_->frames->data);
  frame_.on_device = on_device;
  if (access == GST_MAP_WRITE) surface_->filled_count = 1;
}

void NvmmFrame::check_device(int device_id) const {
  if (!frame_.on_device || this->device_id() == device_id) return;
  const std::string own = std::to_string(this->device_id());
  refuse_surface("it is on GPU " + own + " and the element on GPU " + std::to_string(device_id) +
                 "; set cuda-device-id=" + own);
}

Frame NvmmFrame::frame_at(std::uint8_t* copy) const {
  const nvmm::FrameParams& params = *surface_->frames;
  Frame frame;
  for (std::uint32_t plane = 0; plane < params.plane_count; ++plane) {
    frame.planes.at(plane) = copy + params.plane_offsets_bytes.at(plane);
    frame.strides_bytes.at(plane) = params.plane_pitches_bytes.at(plane);
  }
  return frame;
}

}  // namespace tonemap::gst
