// Plays any file upright, tone-mapping it only if it is HDR. Usage: player FILE [VIDEO_SINK]
#include <gst/video/video.h>

int main(int argc, char** argv) {
  gst_init(&argc, &argv);
  g_autoptr(GstElement) playbin = gst_element_factory_make("playbin", nullptr);
  GstElement* filter = gst_element_factory_make_full("cudatonemap", "hdr-only", TRUE, "video-direction",
                                                     GST_VIDEO_ORIENTATION_AUTO, nullptr);
  if (argc < 2 || playbin == nullptr || filter == nullptr) {
    g_printerr("Usage: player FILE [VIDEO_SINK], with cudatonemap installed\n");
    return 2;
  }
  // Ahead of h265parse, so that Dolby Vision profile 5 keeps its metadata.
  g_autoptr(GstElementFactory) dolby = gst_element_factory_find("dolbyrpuparse");
  if (dolby != nullptr) gst_plugin_feature_set_rank(GST_PLUGIN_FEATURE(dolby), 300);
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
