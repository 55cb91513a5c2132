// All that the mapper and its front ends need of CUDA. In a build without it, each function throws DeviceError.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "core/engine.h"

namespace tonemap {

// The handle that CUDA and DLPack both give to the legacy default stream.
inline void* legacy_stream() { return reinterpret_cast<void*>(1); }  // NOLINT(performance-no-int-to-ptr)

struct Device {
  int id = 0;
  void* context = nullptr;
  bool operator==(const Device&) const = default;
};

// Takes the calling thread's context if that is on this GPU, and otherwise the primary one.
Device open_device(int id);

// Empty for an address that is not CUDA's.
std::optional<int> device_holding(const void* address);

std::unique_ptr<Engine> make_device_engine(const Device& device, const StreamConfig& config);

std::unique_ptr<Batch> make_device_batch(const Device& device);

// Throws std::runtime_error if the stream is being captured into a CUDA graph. A frame's launches depend on the frames
// before it, so they cannot be replayed.
void check_not_capturing(const Device& device, void* stream);

// Calls `body` with the device's context current.
void with_device_current(const Device& device, const std::function<void()>& body);

// Memory that may be used in the order of `stream`, and released on any thread while any stream still uses it.
std::shared_ptr<void> allocate_on(const Device& device, std::size_t bytes, void* stream);

// Makes the work that is queued on `later` from now on wait for what is now queued on `earlier`.
void order_streams(const Device& device, void* earlier, void* later);

// A point in the work of a stream.
class StreamMark {
 public:
  StreamMark() = default;
  StreamMark(const StreamMark&) = delete;
  StreamMark& operator=(const StreamMark&) = delete;
  virtual ~StreamMark() = default;

  // Moves the mark to the end of the work that is now queued on a stream of its device.
  virtual void move_to_end(void* stream) = 0;
  virtual bool is_reached() const = 0;
};

std::unique_ptr<StreamMark> make_stream_mark(const Device& device);

}  // namespace tonemap
