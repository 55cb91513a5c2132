// An auto-exposure loop on cudatonemap's statistics, against a simulated 12-bit Bayer camera.
#include <gst/app/gstappsrc.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

namespace {

constexpr int kWidth = 320;
constexpr int kHeight = 240;
constexpr double kBlackCounts = 256;
constexpr double kWhiteCounts = 4095;
constexpr double kWantedMedian = 0.17;  // of the sensor's range
constexpr double kMostClippedShare = 0.02;

// Four stops of grey from left to right, which the sensor sees as green.
GstBuffer* capture(double scene_light, double exposure_ms) {
  std::vector<std::uint16_t> counts;
  for (int y = 0; y < kHeight; ++y) {
    for (int x = 0; x < kWidth; ++x) {
      const double light = scene_light * exposure_ms * std::exp2(4.0 * x / kWidth) * (x % 2 != y % 2 ? 1 : 0.6);
      counts.push_back(static_cast<std::uint16_t>(std::min(kBlackCounts + light, kWhiteCounts)));
    }
  }
  return gst_buffer_new_memdup(counts.data(), counts.size() * sizeof counts[0]);
}

// Half of the way, in stops, since a real camera takes a frame or two to obey.
double next_exposure_ms(double exposure_ms, double median, double clipped_share) {
  const double factor = kWantedMedian / std::max(median, 1e-3);
  return exposure_ms * std::sqrt(clipped_share > kMostClippedShare ? std::min(factor, 0.5) : factor);
}

}  // namespace

int main(int argc, char** argv) {
  gst_init(&argc, &argv);
  g_autoptr(GstElement) pipeline = gst_parse_launch(
      "appsrc name=camera format=time caps=video/x-bayer,format=rggb12le,width=320,height=240,framerate=30/1 "
      "! cudatonemap black-level=256 post-messages=true ! fakesink",
      nullptr);
  g_autoptr(GstElement) camera = gst_bin_get_by_name(GST_BIN(pipeline), "camera");
  g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);
  gst_element_set_state(pipeline, GST_STATE_PLAYING);

  double exposure_ms = 1;
  int frame = 0;
  for (; frame < 60; ++frame) {
    gst_app_src_push_buffer(GST_APP_SRC(camera), capture(frame < 30 ? 10 : 400, exposure_ms));  // the sun comes out
    g_autoptr(GstMessage) message = gst_bus_timed_pop_filtered(bus, 10 * GST_SECOND, GST_MESSAGE_ELEMENT);
    if (message == nullptr) break;
    double median = 0;
    double clipped_share = 0;
    gst_structure_get(gst_message_get_structure(message), "median", G_TYPE_DOUBLE, &median, "clipped-high",
                      G_TYPE_DOUBLE, &clipped_share, nullptr);
    median /= kWhiteCounts - kBlackCounts;
    g_print("frame %d: %.2f ms, median %.3f, clipped %.3f\n", frame, exposure_ms, median, clipped_share);
    exposure_ms = next_exposure_ms(exposure_ms, median, clipped_share);
  }
  gst_element_set_state(pipeline, GST_STATE_NULL);
  return frame == 60 ? 0 : 1;
}
