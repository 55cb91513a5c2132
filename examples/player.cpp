// Plays any file upright, tone-mapping it only if it is HDR. Usage: player FILE [VIDEO_SINK]
#include <gst/gst.h>

int main(int argc, char** argv) {
  gst_init(&argc, &argv);
  g_autoptr(GstElement) playbin = gst_element_factory_make("playbin", nullptr);
  GstElement* filter = gst_element_factory_make("cudatonemap", nullptr);
  if (argc < 2 || playbin == nullptr || filter == nullptr) {
    g_printerr("Usage: player FILE [VIDEO_SINK], with cudatonemap installed\n");
    return 2;
  }
  g_autofree gchar* uri = gst_filename_to_uri(argv[1], nullptr);
  g_object_set(playbin, "uri", uri, "video-filter", filter, nullptr);
  if (argc > 2) g_object_set(playbin, "video-sink", gst_parse_bin_from_description(argv[2], TRUE, nullptr), nullptr);
  gst_element_set_state(playbin, GST_STATE_PLAYING);

  g_autoptr(GstBus) bus = gst_element_get_bus(playbin);
  g_autoptr(GstMessage) end = gst_bus_timed_pop_filtered(
      bus, GST_CLOCK_TIME_NONE, static_cast<GstMessageType>(GST_MESSAGE_EOS | GST_MESSAGE_ERROR));
  g_autoptr(GError) error = nullptr;
  if (GST_MESSAGE_TYPE(end) == GST_MESSAGE_ERROR) gst_message_parse_error(end, &error, nullptr);
  if (error != nullptr) g_printerr("%s\n", error->message);
  gst_element_set_state(playbin, GST_STATE_NULL);
  return error == nullptr ? 0 : 1;
}
