#include <optional>
#include <vector>

#include "gst/memory/gpu.h"
#include "gst/memory/mapped_frame.h"
#include "gst/nvmm/nvmm_frame.h"
#include "gst/runner/runner.h"

namespace tonemap::gst {
namespace {

// A plain map downloads CUDA memory, and later uploads it. An NVMM surface on a GPU has to be copied here.
class HostFrame {
 public:
  HostFrame(PadBuffer pad, GstMapFlags access, std::vector<std::uint8_t>& staging) : staging_(staging) {
    if (pad.caps.memory != Memory::kNvmm) {
      frame_ = mapped_.emplace(pad.buffer, pad.caps, pad.caps.info, access).frame();
      return;
    }
    const NvmmFrame& surface = surface_.emplace(pad.buffer, pad.caps, access);
    if (surface.frame().on_device) staging.resize(surface.bytes().size());
    frame_ = surface.frame().on_device ? surface.frame_at(staging.data()) : surface.frame();
  }

  const Frame& frame() const { return frame_; }

  void download() const {
    if (!surface_ || !surface_->frame().on_device) return;
    copy_nvmm_bytes(surface_->device_id(), staging_.data(), surface_->bytes().data(), staging_.size());
  }

  void upload() const {
    if (!surface_ || !surface_->frame().on_device) return;
    copy_nvmm_bytes(surface_->device_id(), surface_->bytes().data(), staging_.data(), staging_.size());
  }

 private:
  std::vector<std::uint8_t>& staging_;
  std::optional<NvmmFrame> surface_;
  std::optional<MappedFrame> mapped_;
  Frame frame_;
};

class HostRunner final : public Runner {
 public:
  std::optional<Device> device() const override { return std::nullopt; }

  Readiness submit(PadBuffer input, PadBuffer output, FrameJob job, const FrameTime& time, Mapper& mapper) override {
    const HostFrame source(input, GST_MAP_READ, input_staging_);
    const HostFrame target(output, GST_MAP_WRITE, output_staging_);
    job.input = source.frame();
    job.output = target.frame();
    source.download();
    const Readiness readiness = mapper.submit(job, time, no_input_owner());
    target.upload();
    return readiness;
  }

 private:
  std::vector<std::uint8_t> input_staging_;
  std::vector<std::uint8_t> output_staging_;
};

}  // namespace

std::unique_ptr<Runner> make_host_runner() { return std::make_unique<HostRunner>(); }

}  // namespace tonemap::gst
