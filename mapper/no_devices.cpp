// For builds without the CUDA toolkit.
#include "mapper/devices.h"

namespace tonemap {
namespace {

[[noreturn]] void refuse_cuda() {
  throw DeviceError("This build of cudatonemap has no CUDA engine; build it where the CUDA toolkit is installed");
}

}  // namespace

Device open_device(int /*id*/) { refuse_cuda(); }
std::optional<int> device_holding(const void* /*address*/) { refuse_cuda(); }
std::unique_ptr<Engine> make_device_engine(const Device& /*device*/, const StreamConfig& /*config*/) { refuse_cuda(); }
std::unique_ptr<Batch> make_device_batch(const Device& /*device*/) { refuse_cuda(); }
void check_not_capturing(const Device& /*device*/, void* /*stream*/) { refuse_cuda(); }
void with_device_current(const Device& /*device*/, const std::function<void()>& /*body*/) { refuse_cuda(); }
std::shared_ptr<void> allocate_on(const Device& /*device*/, std::size_t /*bytes*/, void* /*stream*/) { refuse_cuda(); }
void order_streams(const Device& /*device*/, void* /*earlier*/, void* /*later*/) { refuse_cuda(); }
std::unique_ptr<StreamMark> make_stream_mark(const Device& /*device*/) { refuse_cuda(); }

}  // namespace tonemap
