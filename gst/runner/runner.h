// Takes buffers to the mapper.
#pragma once

#include <memory>
#include <optional>

#include "gst/caps/video_caps.h"
#include "mapper/mapper.h"

namespace tonemap::gst {

struct PadBuffer {
  GstBuffer* buffer;
  const VideoCaps& caps;
};

// A runner maps buffers as frames for the engines of one device.
class Runner {
 public:
  Runner() = default;
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  virtual ~Runner() = default;

  // Empty for the CPU.
  virtual std::optional<Device> device() const = 0;

  // Fills in the job's frames and submits it. The engine holds a reference to `input` for as long as it reads it.
  virtual Readiness submit(PadBuffer input, PadBuffer output, FrameJob job, const FrameTime& time, Mapper& mapper) = 0;
};

std::unique_ptr<Runner> make_host_runner();

}  // namespace tonemap::gst
