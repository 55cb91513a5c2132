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
  const Video thermal = kUhd.as("GRAY16_LE", "").sized(640, 512);
  return {
      {"PQ P010 to NV12, 4K", kUhd, kUhd.as("NV12")},
      {"PQ P010 to NV12, 1080p", hd, hd.as("NV12")},
      {"PQ P010 to NV12, scaled to 1080p", kUhd, hd.as("NV12")},
      {"PQ P010 to NV12, scaled to 360p", kUhd, hd.as("NV12").sized(640, 360)},
      {"SDR YUY2 to NV12, 1080p", hd.as("YUY2"), hd.as("NV12")},
      {"12-bit Bayer to NV12", kUhd.as("rggb12le", ""), kUhd.as("NV12")},
      {"GRAY16 to RGBx, 640x512, `iron`", thermal, thermal.as("RGBx", "sRGB"), {.palette = tonemap::Palette::kIron}},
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
