// Tone-maps float frames from memory: appsrc to appsink.
#include <gst/app/app.h>

#include <array>
#include <cmath>
#include <vector>

int main(int argc, char** argv) {
  constexpr int kWidth = 256;
  constexpr int kHeight = 64;
  gst_init(&argc, &argv);
  g_autoptr(GstElement) pipeline = gst_parse_launch(
      "appsrc name=in format=time caps=video/x-raw,format=RGBA_F32LE,width=256,height=64,framerate=30/1"
      " ! cudatonemap ! video/x-raw,format=RGBA ! appsink name=out sync=false",
      nullptr);
  g_autoptr(GstElement) source = gst_bin_get_by_name(GST_BIN(pipeline), "in");
  g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), "out");
  gst_element_set_state(pipeline, GST_STATE_PLAYING);

  // Linear Rec.709 light, with 1 at reference white: a ramp over 16 stops.
  std::vector<std::array<float, 4>> pixels(std::size_t{kWidth} * kHeight);
  for (std::size_t index = 0; index < pixels.size(); ++index) {
    const float light = std::exp2((static_cast<float>(index % kWidth) / 16) - 10);
    pixels[index] = {light, light, light, 1};
  }
  GstBuffer* frame = gst_buffer_new_memdup(pixels.data(), pixels.size() * sizeof pixels[0]);
  GST_BUFFER_PTS(frame) = 0;
  gst_app_src_push_buffer(GST_APP_SRC(source), frame);

  g_autoptr(GstSample) sample = gst_app_sink_try_pull_sample(GST_APP_SINK(sink), 10 * GST_SECOND);
  for (gsize x = 0; sample != nullptr && x < kWidth; x += 32) {
    guint8 red = 0;
    gst_buffer_extract(gst_sample_get_buffer(sample), 4 * x, &red, 1);
    g_print("light %g is code %d\n", pixels[x][0], red);
  }
  gst_element_set_state(pipeline, GST_STATE_NULL);
  return sample != nullptr ? 0 : 1;
}
