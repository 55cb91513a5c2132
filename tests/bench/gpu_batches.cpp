// Batches of 32 streams, each with an engine of its own.
#include <cstdio>

#include "cuda/engine.h"
#include "cuda/runtime/resources.h"
#include "tests/bench/bench.h"
#include "tests/bench/floor.h"
#include "tests/support/gpu/device.h"

namespace bench {
namespace {

namespace cuda = tonemap::cuda;

constexpr int kStreams = 32;
constexpr std::size_t kMoreThanCacheBytes = 200'000'000;

void run_batch(const char* name, Video input, Video output, const tonemap::Settings& settings) {
  input.on_device = output.on_device = true;
  const test::Layout input_layout(input);
  const test::Layout output_layout(output);
  const std::size_t input_bytes = input_layout.size_bytes;
  const std::size_t output_bytes = output_layout.size_bytes;
  const std::size_t frames = kStreams * ((kMoreThanCacheBytes / (kStreams * input_bytes)) + 2);
  const auto inputs = cuda::allocate_device<std::uint8_t>(frames * input_bytes);
  const auto outputs = cuda::allocate_device<std::uint8_t>(frames * output_bytes);
  const std::array photos{make_frame(input, 0), make_frame(input, 1), make_frame(input, 2)};
  for (std::size_t frame = 0; frame < frames; ++frame) {
    cuda::check(cudaMemcpy(inputs.get() + (frame * input_bytes), photos.at(frame % photos.size()).data(), input_bytes,
                           cudaMemcpyDefault),
                "upload");
  }
  const cuda::Stream stream = cuda::make_stream();
  std::array<std::unique_ptr<tonemap::Engine>, kStreams> engines;
  std::ranges::generate(engines, [&] { return cuda::make_engine(config_of(input, output)); });
  const std::unique_ptr<tonemap::Batch> batch = cuda::make_batch();
  std::array<tonemap::BatchJob, kStreams> jobs{};
  const auto time = [&](const std::function<void(std::size_t)>& launch_from) {
    return time_frames(40 * kStreams, [&](std::size_t count) {
      for (std::size_t first = 0; first < count; first += kStreams) launch_from(first % frames);
      cuda::wait(stream.get());
    });
  };
  const auto run_jobs = [&](std::size_t first) {
    for (std::size_t index = 0; index < kStreams; ++index) {
      tonemap::FrameJob job{
          .input = test::frame_at(inputs.get() + ((first + index) * input_bytes), input_layout, true),
          .output = test::frame_at(outputs.get() + ((first + index) * output_bytes), output_layout, true),
          .elapsed_seconds = 1.0 / 30};
      job.input.stream = job.output.stream = stream.get();
      jobs.at(index) = {engines.at(index).get(), job, &settings};
    }
    batch->run(jobs);
  };
  const double together = time(run_jobs);
  const double on_host = microseconds_of([&] {
                           run_jobs(0);
                           run_jobs(0);
                         }) /
                         (2 * kStreams);
  const double floor = time([&](std::size_t first) {
    launch_floor(inputs.get() + (first * input_bytes), kStreams * input_bytes, outputs.get() + (first * output_bytes),
                 kStreams * output_bytes, stream.get());
  });
  std::printf("| %s | %.1f | %.1f | %.1f |\n", name, together, floor, on_host);
}

}  // namespace

void run_gpu_batches(const std::string& part_of_name) {
  const test::Device device;
  const test::CurrentContext current(device.context());
  const Video hdr = kUhd.sized(1920, 1080);
  const Video tensor = hdr.as("RGBP_F16LE", test::kVideoRgb).sized(640, 360);
  const Video thermal = kUhd.as("GRAY16_LE", "").sized(640, 512);
  const auto run = [&](const char* name, const Video& input, const Video& output, const tonemap::Settings& settings) {
    if (std::string_view(name).find(part_of_name) != std::string::npos) run_batch(name, input, output, settings);
  };
  std::puts("\n| Batch of 32 | Microseconds a frame | Floor | Host |\n|---|--:|--:|--:|");
  run("1080p NV12 to a 640x360 half-float tensor", hdr.as("NV12"), tensor, {.method = tonemap::Method::kNone});
  run("The same with `adaptive`", hdr.as("NV12"), tensor, {.method = tonemap::Method::kAdaptive});
  run("1080p PQ to that tensor", hdr, tensor, {});
  run("1080p PQ to NV12", hdr, hdr.as("NV12"), {});
  run("640x512 thermal to RGBx", thermal, thermal.as("RGBx", "sRGB"), {.palette = tonemap::Palette::kIron});
}

}  // namespace bench
