// Frames on the device, and room for the results.
#pragma once

#include "core/format/dolby.h"
#include "cuda/runtime/resources.h"
#include "tests/bench/bench.h"

namespace bench {

// Rows are padded, as in GStreamer's CUDA memory.
class Reel {
 public:
  Reel(const Video& input, const Video& output, Content content = Content::kPhoto);

  // Microseconds a frame, with the queue kept full.
  double floor() const;
  double engine(const tonemap::Settings& settings = {}) const;

  // Microseconds from handing a frame to an idle stream until it is finished.
  double latency(const tonemap::Settings& settings = {}) const;

  // Microseconds that the host spends on queueing a frame.
  double host_time() const;

  // `launch(input, output, stream)` queues another's work on a frame.
  using Launch = std::function<void(const tonemap::Frame&, const tonemap::Frame&, cudaStream_t)>;
  double other(const Launch& launch) const;

 private:
  double time(const std::function<void(const tonemap::FrameJob&)>& launch) const;
  double time_engine(const tonemap::Settings& settings, bool waits) const;

  Video input_;
  Video output_;
  tonemap::DolbyMetadata dolby_;
  tonemap::cuda::Stream stream_ = tonemap::cuda::make_stream();
  std::array<tonemap::cuda::DeviceMemory<std::uint8_t>, kRotatedFrames> inputs_;
  std::array<tonemap::cuda::DeviceMemory<std::uint8_t>, kRotatedFrames> outputs_;
  std::array<tonemap::FrameJob, kRotatedFrames> jobs_;
};

}  // namespace bench
