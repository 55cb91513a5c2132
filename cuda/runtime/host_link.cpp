#include "cuda/runtime/host_link.h"

#include <algorithm>
#include <cstring>

#include "core/format/picture.h"
#include "cuda/runtime/trace.h"

namespace tonemap::cuda {
namespace {

constexpr int kStripBytes = 8 << 20;
constexpr int kTaskBytes = 256 << 10;

}  // namespace

HostLink::HostLink(const PixelFormat& format, int width, int height, ThreadPool& pool)
    : format_(format), width_(width), height_(height), pool_(pool) {
  const PackedLayout layout(format, width, height);
  std::size_t slot_bytes = 0;
  for (int plane = 0; plane < format.plane_count(); ++plane) {
    const auto pitch = static_cast<int>(layout.strides_bytes.at(plane));
    const int rows = format.rows(plane, height);
    const int strip_rows = std::min(kStripBytes / pitch, rows);
    slot_bytes = std::max(slot_bytes, static_cast<std::size_t>(pitch) * strip_rows);
    for (int row = 0; row < rows; row += strip_rows) strips_.push_back({plane, row, std::min(strip_rows, rows - row)});
  }
  memory_ = allocate_device<std::uint8_t>(layout.total_bytes);
  device_ = layout.frame_at(memory_.get());
  device_.on_device = true;
  for (Slot& slot : slots_) slot = {allocate_pinned<std::uint8_t>(slot_bytes), make_event()};
}

void HostLink::upload(const Frame& host, cudaStream_t stream) {
  const NvtxRange range("upload");
  if (is_pinned(host)) {
    transfer_planes(device_, host, stream);
    return;
  }
  for (std::size_t index = 0; index < strips_.size(); ++index) {
    stage_strip(index, host, true);
    transfer_strip(index, true, stream);
  }
}

void HostLink::download(const Frame& host, cudaStream_t stream) {
  const NvtxRange range("download");
  if (is_pinned(host)) {
    transfer_planes(host, device_, stream);
    return;
  }
  for (std::size_t index = 0; index < std::min(kSlots, strips_.size()); ++index) transfer_strip(index, false, stream);
  for (std::size_t index = 0; index < strips_.size(); ++index) {
    stage_strip(index, host, false);
    if (index + kSlots < strips_.size()) transfer_strip(index + kSlots, false, stream);
  }
}

// CUDA cannot copy rows that run backwards, so such a frame is staged like a pageable one.
bool HostLink::is_pinned(const Frame& host) const {
  for (int plane = 0; plane < format_.plane_count(); ++plane) {
    cudaPointerAttributes attributes{};
    check(cudaPointerGetAttributes(&attributes, host.planes.at(plane)), "identify a frame's memory");
    if (attributes.type != cudaMemoryTypeHost || host.strides_bytes.at(plane) < 0) return false;
  }
  return true;
}

void HostLink::transfer_planes(const Frame& to, const Frame& from, cudaStream_t stream) const {
  for (int plane = 0; plane < format_.plane_count(); ++plane) {
    check(cudaMemcpy2DAsync(to.planes.at(plane), to.strides_bytes.at(plane), from.planes.at(plane),
                            from.strides_bytes.at(plane), format_.row_bytes(plane, width_),
                            format_.rows(plane, height_), cudaMemcpyDefault, stream),
          "transfer a frame");
  }
}

// Transfers one strip between its pinned slot and the device. Both have the same pitch, so it is one linear copy.
void HostLink::transfer_strip(std::size_t index, bool to_device, cudaStream_t stream) {
  const Strip& strip = strips_[index];
  const Slot& slot = slots_.at(index % kSlots);
  const std::ptrdiff_t pitch = device_.strides_bytes.at(strip.plane);
  std::uint8_t* device = device_.planes.at(strip.plane) + (strip.first_row * pitch);
  check(cudaMemcpyAsync(to_device ? device : slot.memory.get(), to_device ? slot.memory.get() : device,
                        strip.rows * pitch, cudaMemcpyDefault, stream),
        "transfer a frame");
  record(slot.transferred, stream);
}

void HostLink::stage_strip(std::size_t index, const Frame& host, bool to_device) {
  const Strip& strip = strips_[index];
  const Slot& slot = slots_.at(index % kSlots);
  const std::ptrdiff_t pitch = device_.strides_bytes.at(strip.plane);
  const int row_bytes = format_.row_bytes(strip.plane, width_);
  const int task_rows = ceil_div(kTaskBytes, row_bytes);
  wait(slot.transferred);
  pool_.run(ceil_div(strip.rows, task_rows), [&](int task, int) {
    for (int row = task * task_rows; row < std::min((task + 1) * task_rows, strip.rows); ++row) {
      std::uint8_t* staged = slot.memory.get() + (row * pitch);
      std::uint8_t* own = host.planes[strip.plane] + ((strip.first_row + row) * host.strides_bytes[strip.plane]);
      std::memcpy(to_device ? staged : own, to_device ? own : staged, row_bytes);
    }
  });
}

}  // namespace tonemap::cuda
