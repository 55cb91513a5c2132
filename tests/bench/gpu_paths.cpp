// The usual pairs of formats, each beside a floor that moves its own bytes.
#include <cmath>
#include <cstdio>

#include "core/lut/color_table.h"
#include "tests/bench/reel.h"
#include "tests/support/gpu/device.h"

namespace bench {
namespace {

struct Path {
  std::string name;
  Video input;
  Video output;
  tonemap::Settings settings;
};

tonemap::Settings with_cube(int size) {
  auto table = std::make_shared<tonemap::ColorTable>(tonemap::ColorTable{.size = size, .cubic = true});
  const auto share = [&](int index) { return static_cast<float>(index % size) / static_cast<float>(size - 1); };
  for (int index = 0; index < size * size * size; ++index) {
    table->append({std::sqrt(share(index)), share(index / size), share(index / size / size)});
  }
  return {.lut = table};
}

constexpr const char* kFisheye = "<-0.04,0.02,-0.026,0.008>";

tonemap::Settings with_lens(const Video& video, const std::string& model, const std::string& distortion) {
  tonemap::Settings settings;
  settings.lens_matrix = {0.45 * video.width, 0.45 * video.width, 0.5 * video.width, 0.5 * video.height};
  test::apply("lens-model=" + model + " lens-distortion=" + distortion, settings);
  return settings;
}

// These make the mean.
std::vector<Path> common_paths() {
  const Video nv12 = kUhd.as("NV12");
  const Video yuy2 = kUhd.as("YUY2");
  const Video rgba = kUhd.as("RGBA", "sRGB");
  const Video bgr = kUhd.as("BGR", "sRGB");
  return {
      {"HLG P010 to NV12", kUhd.as(kUhd.format, test::kHlg), nv12},
      {"PQ P010 to P010", kUhd, kUhd.as(kUhd.format)},
      {"PQ P010 to RGBA", kUhd, rgba},
      {"PQ P010 to NV12, 3836x1604", kUhd.sized(3836, 1604), nv12.sized(3836, 1604)},
      {"PQ P010 to NV12, 33-point `lut`", kUhd, nv12, with_cube(33)},
      {"PQ I422_10LE to NV12", kUhd.as("I422_10LE", test::kPq), nv12},
      {"PQ Y444_16LE to NV12", kUhd.as("Y444_16LE", test::kPq), nv12},
      {"HLG v210 to UYVY", kUhd.as("v210", test::kHlg), kUhd.as("UYVY")},
      {"SDR NV12 to NV12", nv12, nv12},
      {"SDR YUY2 to NV12", yuy2, nv12},
      {"SDR YUY2 to YUY2", yuy2, yuy2},
      {"SDR RGBA to RGBA", rgba, rgba},
      {"SDR RGBA to RGBA, `sharpen=0.5`", rgba, rgba, {.sharpen_amount = 0.5}},
      {"SDR BGR to BGR", bgr, bgr},
      {"RGBA_F16LE to RGBA", kUhd.as("RGBA_F16LE", test::kLinearRgb), rgba},
      {"GRAY16 to GRAY8", kUhd.as("GRAY16_LE", ""), kUhd.as("GRAY8", "")},
  };
}

std::vector<Path> other_paths() {
  const Video hd = kUhd.sized(1920, 1080);
  const Video nv12 = kUhd.as("NV12");
  const Video mosaic = kUhd.as("rggb12le", "");
  const Video thermal = kUhd.as("GRAY16_LE", "").sized(640, 512);
  return {
      {"PQ P010 to NV12, 4K", kUhd, kUhd.as("NV12")},
      {"PQ P010 to NV12, 1080p", hd, hd.as("NV12")},
      {"PQ P010 to NV12, scaled to 1080p", kUhd, hd.as("NV12")},
      {"PQ P010 to NV12, scaled to 360p", kUhd, hd.as("NV12").sized(640, 360)},
      {"Lens: PQ P010 to NV12, `radial`", kUhd, nv12, with_lens(kUhd, "radial", "<-0.28,0.09,0.001,-0.002,-0.012>")},
      {"Lens: the same with `fisheye`", kUhd, nv12, with_lens(kUhd, "fisheye", kFisheye)},
      {"Lens: that to RGBA", kUhd, kUhd.as("RGBA", "sRGB"), with_lens(kUhd, "fisheye", kFisheye)},
      {"Lens: 1080p NV12 to 360p `RGBP`", hd.as("NV12"), hd.as("RGBP", "sRGB").sized(640, 360),
       with_lens(hd, "fisheye", kFisheye)},
      {"SDR YUY2 to NV12, 1080p", hd.as("YUY2"), hd.as("NV12")},
      {"Sensor: 12-bit Bayer to NV12", mosaic, nv12},
      {"Sensor: the same with `denoise`, `defective-pixels` and `destripe`",
       mosaic,
       nv12,
       {.denoise = 1, .corrects_defects = true, .destripes = true}},
      {"Sensor: NV12 with `denoise`", nv12, nv12, {.denoise = 1}},
      {"Sensor: GRAY16 to RGBx, 640x512, `iron`",
       thermal,
       thermal.as("RGBx", "sRGB"),
       {.palette = tonemap::Palette::kIron}},
  };
}

// Prints a row, and returns its time over its floor's.
double run_path(const Path& path) {
  const Reel reel(path.input, path.output);
  const double microseconds = reel.engine(path.settings);
  const double floor = reel.floor();
  std::printf("| %s | %.1f | %.1f | %.2f | %.1f |\n", path.name.c_str(), microseconds, floor, microseconds / floor,
              reel.latency(path.settings));
  return microseconds / floor;
}

}  // namespace

void run_gpu_paths(const std::string& part_of_name) {
  const test::Device device;
  const test::CurrentContext current(device.context());
  const auto is_wanted = [&](const Path& path) { return path.name.find(part_of_name) != std::string::npos; };
  std::puts("\n| Path | Microseconds | Floor | Ratio | Latency |\n|---|--:|--:|--:|--:|");
  double log_sum = 0;
  int count = 0;
  for (const Path& path : common_paths()) {
    if (!is_wanted(path)) continue;
    log_sum += std::log(run_path(path));
    ++count;
  }
  if (count > 1) std::printf("| Geometric mean of these %d | | | %.2f | |\n", count, std::exp(log_sum / count));
  for (const Path& path : other_paths()) {
    if (is_wanted(path)) run_path(path);
  }
}

}  // namespace bench
