#include "tests/bench/reel.h"

#include <algorithm>
#include <future>

#include "cuda/engine.h"
#include "tests/bench/floor.h"

namespace bench {
namespace {

namespace cuda = tonemap::cuda;

Video on_device(Video video) {
  video.on_device = true;
  return video;
}

test::Layout pitched(const Video& video) { return test::Layout::pitched(video, 512); }

}  // namespace

Reel::Reel(const Video& input, const Video& output, Content content)
    : input_(on_device(input)), output_(on_device(output)), dolby_(test::plain_dolby(input)) {
  std::array<std::future<Bytes>, kRotatedFrames> frames;
  for (int index = 0; index < kRotatedFrames; ++index) {
    frames.at(index) = std::async([&, index] { return make_frame(input, pitched(input), content, index); });
  }
  for (int index = 0; index < kRotatedFrames; ++index) {
    const Bytes bytes = frames.at(index).get();
    inputs_.at(index) = cuda::allocate_device<std::uint8_t>(bytes.size());
    outputs_.at(index) = cuda::allocate_device<std::uint8_t>(pitched(output).size_bytes);
    cuda::check(cudaMemcpy(inputs_.at(index).get(), bytes.data(), bytes.size(), cudaMemcpyDefault), "upload");
    tonemap::FrameJob& job = jobs_.at(index);
    job = {.input = test::frame_at(inputs_.at(index).get(), pitched(input), true),
           .output = test::frame_at(outputs_.at(index).get(), pitched(output), true),
           .elapsed_seconds = 1.0 / 30};
    job.input.stream = job.output.stream = stream_.get();
    if (input.is_dolby) job.dolby = &dolby_;
  }
}

double Reel::floor() const {
  const std::size_t input_bytes = test::Layout(input_).size_bytes;
  const std::size_t output_bytes = test::Layout(output_).size_bytes;
  return other([&](const tonemap::Frame& input, const tonemap::Frame& output, cudaStream_t stream) {
    launch_floor(input.planes[0], input_bytes, output.planes[0], output_bytes, stream);
  });
}

double Reel::engine(const tonemap::Settings& settings) const { return time_engine(settings, false); }

double Reel::latency(const tonemap::Settings& settings) const { return time_engine(settings, true); }

// The batch is short, so that the stream's queue never fills.
double Reel::host_time() const {
  constexpr int kFrames = 100;
  const auto engine = cuda::make_engine(config_of(input_, output_));
  const tonemap::Settings settings;
  std::array<double, 21> times{};
  for (double& time : times) {
    time = microseconds_of([&] {
      for (int frame = 0; frame < kFrames; ++frame) engine->process(jobs_.at(frame % kRotatedFrames), settings);
    });
    engine->finish();
  }
  std::ranges::sort(times);
  return times[times.size() / 2] / kFrames;
}

double Reel::other(const Launch& launch) const {
  return time([&](const tonemap::FrameJob& job) { launch(job.input, job.output, stream_.get()); });
}

double Reel::time(const std::function<void(const tonemap::FrameJob&)>& launch) const {
  return time_frames(400, [&](int frames) {
    for (int frame = 0; frame < frames; ++frame) launch(jobs_.at(frame % kRotatedFrames));
    cuda::wait(stream_.get());
  });
}

double Reel::time_engine(const tonemap::Settings& settings, bool waits) const {
  const auto engine = cuda::make_engine(config_of(input_, output_));
  tonemap::Report report{};
  return time([&](const tonemap::FrameJob& job) {
    engine->process(job, settings);
    if (waits) engine->finish();
    while (settings.report && engine->take_report(report, engine->has_full_reports())) {
    }
  });
}

}  // namespace bench
