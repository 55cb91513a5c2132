// Methods, options and content on the default's formats, and NPP's filters beside ours.
#include "tests/bench/floor.h"
#include "tests/bench/reel.h"
#include "tests/support/gpu/device.h"
#if TONEMAP_HAS_NPP
#include <nppi_color_conversion.h>
#include <nppi_filtering_functions.h>
#endif

namespace bench {
namespace {

using tonemap::Method;

#if TONEMAP_HAS_NPP
using tonemap::Frame;

NppStreamContext npp_context(cudaStream_t stream) {
  static const cudaDeviceProp kDevice = [] {
    cudaDeviceProp device{};
    tonemap::cuda::check(cudaGetDeviceProperties(&device, 0), "describe the device");
    return device;
  }();
  return {stream,
          0,
          kDevice.multiProcessorCount,
          kDevice.maxThreadsPerMultiProcessor,
          kDevice.maxThreadsPerBlock,
          kDevice.sharedMemPerBlock,
          kDevice.major,
          kDevice.minor,
          cudaStreamNonBlocking};
}

void check_npp(NppStatus status) {
  if (status != NPP_SUCCESS) throw std::runtime_error("NPP failed with status " + std::to_string(status));
}

// NPP has no filter for pairs, so chroma goes as two planes.
double npp_gaussian() {
  return Reel(kUhd.as("I420"), kUhd.as("I420")).other([](const Frame& input, const Frame& output, cudaStream_t stream) {
    for (int plane = 0; plane < 3; ++plane) {
      const NppiSize size{kUhd.width >> std::min(plane, 1), kUhd.height >> std::min(plane, 1)};
      const auto stride = static_cast<int>(input.strides_bytes.at(plane));
      check_npp(nppiFilterGaussBorder_8u_C1R_Ctx(input.planes.at(plane), stride, size, {0, 0}, output.planes.at(plane),
                                                 stride, size, NPP_MASK_SIZE_13_X_13, NPP_BORDER_REPLICATE,
                                                 npp_context(stream)));
    }
  });
}

double npp_demosaic(const Video& mosaic) {
  return Reel(mosaic, kUhd.as("RGBA64_LE", "sRGB"))
      .other([](const Frame& input, const Frame& output, cudaStream_t stream) {
        check_npp(nppiCFAToRGB_16u_C1C3R_Ctx(
            reinterpret_cast<const Npp16u*>(input.planes[0]), static_cast<int>(input.strides_bytes[0]),
            {kUhd.width, kUhd.height}, {0, 0, kUhd.width, kUhd.height}, reinterpret_cast<Npp16u*>(output.planes[0]),
            kUhd.width * 6, NPPI_BAYER_RGGB, NPPI_INTER_UNDEFINED, npp_context(stream)));
      });
}
#else
double npp_gaussian() { return 0; }
double npp_demosaic(const Video& /*mosaic*/) { return 0; }
#endif

void report_beside_npp(const std::string& name, double microseconds, const std::string& npp_name, double npp) {
  if (npp > 0) report(npp_name, npp);
  report(name, microseconds, npp > 0 ? "NPP" : "", npp);
}

// The floor reads a frame and four bytes of history for each sample, and writes both.
void report_denoising(const std::string& name, const Video& input) {
  const std::size_t frame_bytes = test::Layout(input).size_bytes;
  const std::size_t bytes = frame_bytes + (4 * frame_bytes / (input.encoding().bits > 8 ? 2 : 1));
  const auto memory = tonemap::cuda::allocate_device<std::uint8_t>(2 * bytes);
  const Reel reel(input, kUhd.as("NV12"));
  const double floor = reel.other([&](const tonemap::Frame&, const tonemap::Frame&, cudaStream_t stream) {
    launch_floor(memory.get(), bytes, memory.get() + bytes, bytes, stream);
  });
  const double plain = reel.engine();
  report("`denoise=1` on " + name + ", time added", reel.engine({.denoise = 1}) - plain, "its floor", floor);
  if (!input.is_bayer()) return;
  const tonemap::Settings corrected{.corrects_defects = true, .destripes = true, .vignetting = {1.5, 1.5, 1.5}};
  report("The three sensor corrections, time added", reel.engine(corrected) - plain);
}

}  // namespace

void run_gpu_engine() {
  const test::Device device;
  const test::CurrentContext current(device.context());
  const Video sdr = kUhd.as("NV12");
  const Reel photo(kUhd, sdr);
  const double floor = photo.floor();
  const double usual = photo.engine();
  report("Floor", floor);
  report("Default settings", usual, "floor", floor);
  report("The host's time to queue that frame", photo.host_time());
  report("`none`", photo.engine({.method = Method::kNone}), "floor", floor);
  report("`equalize`", photo.engine({.method = Method::kEqualize}), "floor", floor);
  report("`adaptive`", photo.engine({.method = Method::kAdaptive}), "floor", floor);
  report("`adaptive sharpen=0.5`", photo.engine({.method = Method::kAdaptive, .sharpen_amount = 0.5}), "floor", floor);
  report("Messages and 16 probes", photo.engine(with_probes(kUhd, 16, 20)), "default", usual);
  report("Flat frame", Reel(kUhd, sdr, Content::kFlat).engine(), "default", usual);
  report("Pure noise", Reel(kUhd, sdr, Content::kNoise).engine(), "default", usual);
  const Video huge{kUhd.format, 7680, 4320, kUhd.colorimetry, kUhd.chroma_site};
  report("8K", Reel(huge, huge.as("NV12")).engine(), "default", usual);
  report("Scaled to 1080p", Reel(kUhd, sdr.sized(1920, 1080)).engine(), "default", usual);
  report("Scaled to 360p", Reel(kUhd, sdr.sized(640, 360)).engine(), "default", usual);
  report("Scaled to 360p `RGBP`", Reel(kUhd, kUhd.as("RGBP", "sRGB").sized(640, 360)).engine(), "default", usual);
  report("1080p scaled to 4K", Reel(kUhd.sized(1920, 1080), sdr).engine(), "default", usual);
  report("A quarter turn", Reel(kUhd, sdr.sized(2160, 3840)).engine({.direction = tonemap::Direction::kRight}),
         "default", usual);
  Video dolby = kUhd;
  dolby.is_dolby = true;
  report("Dolby Vision profile 5", Reel(dolby, sdr).engine(), "default", usual);
  dolby.colorimetry = test::kHlg;
  report("Dolby Vision profile 8.4", Reel(dolby, sdr).engine(), "default", usual);
  Video log = kUhd;
  log.is_log = true;
  report("Log footage", Reel(log, sdr).engine(), "default", usual);
  report("PQ to HLG", Reel(kUhd, kUhd.as(kUhd.format, test::kHlg)).engine(), "default", usual);
  report_beside_npp("`blur=2`, time added", photo.engine({.blur_sigma_pixels = 2}) - usual, "NPP 13x13 Gaussian",
                    npp_gaussian());
  const Video mosaic = kUhd.as("rggb12le", "");
  report_denoising("12-bit Bayer", mosaic);
  report_denoising("NV12", sdr);
  report_beside_npp("12-bit Bayer to NV12", Reel(mosaic, sdr).engine(), "NPP demosaic alone", npp_demosaic(mosaic));
}

}  // namespace bench
