#include <future>

#include "cuda/engine.h"
#include "cuda/runtime/resources.h"
#include "tests/bench/bench.h"
#include "tests/bench/floor.h"
#include "tests/support/device.h"
#if TONEMAP_HAS_NPP
#include <nppi_filtering_functions.h>
#endif

namespace bench {
namespace {

namespace cuda = tonemap::cuda;
using tonemap::Method;
using tonemap::Settings;

Video on_device(Video video) {
  video.on_device = true;
  return video;
}

// Frames on the device, and room for the results.
class Reel {
 public:
  Reel(const Video& input, const Video& output, Content content)
      : input_(on_device(input)), output_(on_device(output)) {
    make_frame({input.format, 16, 16, input.colorimetry}, content);  // draws the scene before the threads need it
    std::array<std::future<Bytes>, kRotatedFrames> frames;
    for (int index = 0; index < kRotatedFrames; ++index) {
      frames.at(index) = std::async(make_frame, input, content, index);
    }
    for (int index = 0; index < kRotatedFrames; ++index) {
      const Bytes bytes = frames.at(index).get();
      inputs_.at(index) = cuda::allocate_device<std::uint8_t>(bytes.size());
      outputs_.at(index) = cuda::allocate_device<std::uint8_t>(test::Layout(output).size_bytes);
      cuda::check(cudaMemcpy(inputs_.at(index).get(), bytes.data(), bytes.size(), cudaMemcpyDefault), "upload");
    }
  }

  double floor() const {
    const std::size_t samples = test::Layout(output_).size_bytes;
    return time(
        [&](int index) { launch_floor(inputs_.at(index).get(), outputs_.at(index).get(), samples, stream_.get()); });
  }

  double engine(const Settings& settings) const {
    const auto engine = cuda::make_engine(config_of(input_, output_));
    std::array<tonemap::FrameJob, kRotatedFrames> jobs;
    for (int index = 0; index < kRotatedFrames; ++index) {
      jobs.at(index) = {.input = frame_at(inputs_.at(index).get(), input_),
                        .output = frame_at(outputs_.at(index).get(), output_),
                        .elapsed_seconds = 1.0 / 30,
                        .stream = stream_.get()};
    }
    return time([&](int index) {
      engine->process(jobs.at(index), settings);
      while (engine->take_report(false) != nullptr) {
      }
    });
  }

#if TONEMAP_HAS_NPP
  // NPP has no filter for pairs, so chroma goes as two planes.
  double npp_gaussian() const {
    cudaDeviceProp device{};
    cuda::check(cudaGetDeviceProperties(&device, 0), "describe the device");
    const NppStreamContext context{stream_.get(),
                                   0,
                                   device.multiProcessorCount,
                                   device.maxThreadsPerMultiProcessor,
                                   device.maxThreadsPerBlock,
                                   device.sharedMemPerBlock,
                                   device.major,
                                   device.minor,
                                   cudaStreamNonBlocking};
    const test::Layout planes(output_.as("I420"));
    return time([&](int index) {
      for (int plane = 0; plane < 3; ++plane) {
        const NppiSize size{planes.strides.at(plane), output_.height >> (plane > 0 ? 1 : 0)};
        if (nppiFilterGaussBorder_8u_C1R_Ctx(
                outputs_.at(index).get() + planes.offsets.at(plane), size.width, size, {0, 0},
                outputs_.at((index + 4) % kRotatedFrames).get() + planes.offsets.at(plane), size.width, size,
                NPP_MASK_SIZE_13_X_13, NPP_BORDER_REPLICATE, context) != NPP_SUCCESS) {
          throw std::runtime_error("NPP failed");
        }
      }
    });
  }
#endif

 private:
  double time(const std::function<void(int)>& launch) const {
    return time_frames(400, [&](int frames) {
      for (int frame = 0; frame < frames; ++frame) launch(frame % kRotatedFrames);
      cuda::wait(stream_.get());
    });
  }

  Video input_;
  Video output_;
  cuda::Stream stream_ = cuda::make_stream();
  std::array<cuda::DeviceMemory<std::uint8_t>, kRotatedFrames> inputs_;
  std::array<cuda::DeviceMemory<std::uint8_t>, kRotatedFrames> outputs_;
};

Settings with_probes() {
  Settings settings{.report = true};
  for (int& index = settings.probes.count; index < 16; ++index) {
    settings.probes.centres.at(index) = {100 + (200 * index), 100 + (100 * index)};
  }
  return settings;
}

}  // namespace

void run_gpu_engine() {
  const test::Device device;
  const test::CurrentContext current(device.context());
  const Video sdr = kUhd.as("NV12");
  const Reel photo(kUhd, sdr, Content::kPhoto);
  const double floor = photo.floor();
  const double usual = photo.engine({});
  report("Floor", floor);
  report("Default settings", usual, "floor", floor, 3);
  report("`none`", photo.engine({.method = Method::kNone}), "floor", floor);
  report("`equalize`", photo.engine({.method = Method::kEqualize}), "floor", floor, 4.5);
  report("`adaptive`", photo.engine({.method = Method::kAdaptive}), "floor", floor);
  report("`adaptive sharpen=0.5`", photo.engine({.method = Method::kAdaptive, .sharpen_amount = 0.5}), "floor", floor,
         6);
  report("Messages and 16 probes", photo.engine(with_probes()), "default", usual, 1.15);
  const double blur = photo.engine({.blur_sigma_pixels = 2}) - usual;
#if TONEMAP_HAS_NPP
  const double npp = photo.npp_gaussian();
  report("NPP 13x13 Gaussian", npp);
  report("`blur=2`, time added", blur, "NPP", npp, 0.5);
#else
  report("`blur=2`, time added", blur);
#endif
  report("Flat frame", Reel(kUhd, sdr, Content::kFlat).engine({}), "default", usual, 1.3);
  report("Pure noise", Reel(kUhd, sdr, Content::kNoise).engine({}), "default", usual, 1.3);
  const Video huge{kUhd.format, 7680, 4320, kUhd.colorimetry, kUhd.chroma_site};
  report("8K", Reel(huge, huge.as("NV12"), Content::kPhoto).engine({}), "default", usual, 4.2);
  report("HLG", Reel(kUhd.as(kUhd.format, test::kHlg), sdr, Content::kPhoto).engine({}), "default", usual);
  report("To RGBA", Reel(kUhd, kUhd.as("RGBA", "sRGB"), Content::kPhoto).engine({}), "default", usual);
  report("SDR YUY2 to YUY2", Reel(kUhd.as("YUY2"), kUhd.as("YUY2"), Content::kPhoto).engine({}), "default", usual);
}

}  // namespace bench
