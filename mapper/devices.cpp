#include "mapper/devices.h"

#include <string>

#include "cuda/engine.h"
#include "cuda/runtime/context.h"
#include "cuda/runtime/resources.h"
#include "cuda/runtime/result_pool.h"

namespace tonemap {
namespace {

auto on_device(const Device& device, const auto& call) {
  const cuda::ContextScope scope(device.context);
  scope.check();
  return call();
}

class EventMark final : public StreamMark {
 public:
  explicit EventMark(const Device& device) : device_(device), event_(on_device(device, cuda::make_event)) {}
  EventMark(const EventMark&) = delete;
  EventMark& operator=(const EventMark&) = delete;

  ~EventMark() override {
    const cuda::ContextScope scope(device_.context);
    event_.reset();
  }

  void move_to_end(void* stream) override {
    on_device(device_, [&] { cuda::record(event_, static_cast<cudaStream_t>(stream)); });
  }

  bool is_reached() const override {
    return on_device(device_, [&] { return cuda::is_done(event_); });
  }

 private:
  Device device_;
  cuda::Event event_;
};

}  // namespace

Device open_device(int id) { return {id, cuda::context_on(id)}; }

std::optional<int> device_holding(const void* address) { return cuda::device_holding(address); }

std::unique_ptr<Engine> make_device_engine(const Device& device, const StreamConfig& config) {
  return on_device(device, [&] {
    if (const char* reason = cuda::why_unusable()) throw DeviceError(std::string("CUDA cannot be used, as ") + reason);
    return cuda::make_engine(config);
  });
}

std::unique_ptr<Batch> make_device_batch(const Device& device) { return on_device(device, cuda::make_batch); }

void check_not_capturing(const Device& device, void* stream) {
  if (on_device(device, [&] { return cuda::is_capturing(static_cast<cudaStream_t>(stream)); })) {
    throw std::runtime_error("The stream is being captured into a CUDA graph, which cannot hold a mapper's work");
  }
}

void with_device_current(const Device& device, const std::function<void()>& body) { on_device(device, body); }

std::shared_ptr<void> allocate_on(const Device& device, std::size_t bytes, void* stream) {
  return cuda::allocate_result(device.context, bytes, stream);
}

void order_streams(const Device& device, void* earlier, void* later) {
  on_device(device, [&] {
    const cuda::Event done = cuda::make_event();
    cuda::record(done, static_cast<cudaStream_t>(earlier));
    cuda::order_after(static_cast<cudaStream_t>(later), done);
  });
}

std::unique_ptr<StreamMark> make_stream_mark(const Device& device) { return std::make_unique<EventMark>(device); }

}  // namespace tonemap
