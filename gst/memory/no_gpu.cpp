// For builds without the CUDA toolkit.
#include "gst/memory/gpu.h"

namespace tonemap::gst {
namespace {

class NoSharing final : public GpuSharing {
 public:
  std::unique_ptr<Gpu> open(int /*device_id*/) override { throw NoGpu("this plugin was built without CUDA"); }
};

}  // namespace

std::unique_ptr<GpuSharing> make_gpu_sharing(GstElement* /*element*/) { return std::make_unique<NoSharing>(); }

void copy_nvmm_bytes(int /*device_id*/, std::uint8_t* /*to*/, const std::uint8_t* /*from*/, std::size_t /*bytes*/) {
  throw NoGpu("this plugin was built without CUDA");
}

}  // namespace tonemap::gst
