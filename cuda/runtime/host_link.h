// Carries one pad's frames between host memory and a copy on the device.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/base/thread_pool.h"
#include "core/engine.h"
#include "cuda/runtime/resources.h"

namespace tonemap::cuda {

// Pinned frames are copied directly. Pageable ones pass in strips through a small ring of pinned buffers, so that the
// host's copying of one strip overlaps the transfer of the one before, whatever the size of the frame.
class HostLink {
 public:
  HostLink(const PixelFormat& format, int width, int height, ThreadPool& pool);

  const Frame& device_frame() const { return device_; }

  // A pinned frame is still being read when this returns.
  void upload(const Frame& host, cudaStream_t stream);

  // A pinned frame is still being written when this returns.
  void download(const Frame& host, cudaStream_t stream);

 private:
  static constexpr std::size_t kSlots = 3;

  struct Strip {
    int plane;
    int first_row;
    int rows;
  };

  struct Slot {
    PinnedMemory<std::uint8_t> memory;
    Event transferred;
  };

  bool is_pinned(const Frame& host) const;
  void transfer_planes(const Frame& to, const Frame& from, cudaStream_t stream) const;
  void transfer_strip(std::size_t index, bool to_device, cudaStream_t stream);
  void stage_strip(std::size_t index, const Frame& host, bool to_device);

  const PixelFormat& format_;
  int width_;
  int height_;
  ThreadPool& pool_;
  DeviceMemory<std::uint8_t> memory_;
  Frame device_;
  std::vector<Strip> strips_;
  std::array<Slot, kSlots> slots_;
};

}  // namespace tonemap::cuda
