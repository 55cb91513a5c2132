// Shows a file or a camera through cudatonemap. A click probes the colour there, and with white-balance=probe
// makes it grey.
// Usage: tonemap-viewer FILE | URI | /dev/videoN
#include <gst/video/video.h>

#include <string>

#include "examples/viewer/controls.h"
#include "examples/viewer/readouts.h"

namespace viewer {
namespace {

constexpr int kProbePixels = 20;

struct Viewer {
  GstElement* pipeline = nullptr;
  GstElement* filter = nullptr;
  GtkWidget* window = nullptr;
  GdkPoint probe{-1, -1};
  int status = 0;
};

// Where the frame lies in the widget, which keeps its aspect ratio.
struct Placement {
  GstVideoRectangle area{};
  int frame_width = 0;
  int frame_height = 0;

  Placement(const Viewer& viewer, GtkWidget* video) {
    g_autoptr(GstPad) pad = gst_element_get_static_pad(viewer.filter, "src");
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(pad);
    GstVideoInfo info;
    if (caps == nullptr || !gst_video_info_from_caps(&info, caps)) return;
    frame_width = info.width;
    frame_height = info.height;
    const GstVideoRectangle shape{0, 0, static_cast<int>(gst_util_uint64_scale_int(info.width, info.par_n, info.par_d)),
                                  info.height};
    const GstVideoRectangle widget{0, 0, gtk_widget_get_allocated_width(video), gtk_widget_get_allocated_height(video)};
    gst_video_center_rect(&shape, &widget, &area, TRUE);
  }
};

GstStructure* latest_stats(const Viewer& viewer) {
  GstStructure* stats = nullptr;
  g_object_get(viewer.filter, "stats", &stats, nullptr);
  return stats;
}

gboolean on_click(GtkWidget* video, const GdkEventButton* click, Viewer* viewer) {
  const auto [area, width, height] = Placement(*viewer, video);
  if (click->x < area.x || click->y < area.y || click->x >= area.x + area.w || click->y >= area.y + area.h) {
    return FALSE;
  }
  viewer->probe = {static_cast<int>((click->x - area.x) * width / area.w),
                   static_cast<int>((click->y - area.y) * height / area.h)};
  g_autofree gchar* points = g_strdup_printf("<<%d,%d>>", viewer->probe.x, viewer->probe.y);
  gst_util_set_object_arg(G_OBJECT(viewer->filter), "probe-points", points);
  return TRUE;
}

gboolean on_video_drawn(GtkWidget* video, cairo_t* canvas, const Viewer* viewer) {
  g_autoptr(GstStructure) stats = latest_stats(*viewer);
  const auto [area, width, height] = Placement(*viewer, video);
  if (stats == nullptr || viewer->probe.x < 0 || width == 0) return FALSE;
  const double across = static_cast<double>(area.w) / width;
  const double down = static_cast<double>(area.h) / height;
  draw_probe(canvas, stats,
             {area.x + (across * (viewer->probe.x - (kProbePixels / 2.0))),
              area.y + (down * (viewer->probe.y - (kProbePixels / 2.0))), across * kProbePixels, down * kProbePixels},
             gtk_widget_get_allocated_width(video));
  return FALSE;
}

gboolean on_histogram_drawn(GtkWidget* area, cairo_t* canvas, const Viewer* viewer) {
  g_autoptr(GstStructure) stats = latest_stats(*viewer);
  if (stats != nullptr) {
    draw_histogram(canvas, stats, gtk_widget_get_allocated_width(area), gtk_widget_get_allocated_height(area));
  }
  return FALSE;
}

gboolean on_message(GstBus* /*bus*/, GstMessage* message, gpointer data) {
  Viewer& viewer = *static_cast<Viewer*>(data);
  if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_EOS) {
    gst_element_seek_simple(viewer.pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, 0);
  }
  if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR) {
    g_autoptr(GError) error = nullptr;
    gst_message_parse_error(message, &error, nullptr);
    g_printerr("%s\n", error->message);
    viewer.status = 1;
    gtk_main_quit();
  }
  return G_SOURCE_CONTINUE;
}

GstElement* make_pipeline(const std::string& input, GError** error) {
  g_autofree gchar* type = g_content_type_guess(input.c_str(), nullptr, 0, nullptr);
  std::string source = "urisourcebin name=source ! decodebin";
  // No decoder takes Bayer, which is as raw as the element's other input.
  source += " caps=\"video/x-raw(ANY);video/x-bayer\"";
  // A still is repeated, so that the controls have frames to act on.
  if (g_str_has_prefix(type, "image/")) source += " ! imagefreeze ! video/x-raw,framerate=15/1";
  if (g_str_has_suffix(type, "exr")) {
    source = "urisourcebin name=source ! exrfloatdec ! imagefreeze ! video/x-raw,framerate=15/1";
  }
  const std::string description = source +
                                  " ! cudatonemap name=filter post-messages=true ! video/x-raw,format=BGRx ! queue "
                                  "max-size-buffers=1 ! gtksink name=sink";
  GstElement* pipeline = gst_parse_launch_full(description.c_str(), nullptr, GST_PARSE_FLAG_FATAL_ERRORS, error);
  if (pipeline == nullptr) return nullptr;

  g_autoptr(GFile) file = g_file_new_for_commandline_arg(input.c_str());
  g_autofree gchar* uri =
      input.starts_with("/dev/video") ? g_strconcat("v4l2://", input.c_str(), nullptr) : g_file_get_uri(file);
  gst_child_proxy_set(GST_CHILD_PROXY(pipeline), "source::uri", uri, "filter::probe-size", kProbePixels, nullptr);
  return pipeline;
}

void build_window(Viewer& viewer, const char* title) {
  g_autoptr(GtkWidget) video = nullptr;
  gst_child_proxy_get(GST_CHILD_PROXY(viewer.pipeline), "sink::widget", &video, nullptr);
  g_signal_connect(video, "button-press-event", G_CALLBACK(on_click), &viewer);
  g_signal_connect_after(video, "draw", G_CALLBACK(on_video_drawn), &viewer);

  GtkWidget* histogram = gtk_drawing_area_new();
  gtk_widget_set_size_request(histogram, 300, 120);
  g_signal_connect(histogram, "draw", G_CALLBACK(on_histogram_drawn), &viewer);
  GtkWidget* side = gtk_box_new(GTK_ORIENTATION_VERTICAL, 8);
  g_object_set(side, "margin", 8, "hexpand", FALSE, nullptr);
  gtk_container_add(GTK_CONTAINER(side), histogram);
  gtk_container_add(GTK_CONTAINER(side), make_controls(viewer.filter));

  GtkWidget* columns = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 0);
  gtk_box_pack_start(GTK_BOX(columns), video, TRUE, TRUE, 0);
  gtk_container_add(GTK_CONTAINER(columns), side);
  viewer.window = gtk_window_new(GTK_WINDOW_TOPLEVEL);
  g_object_set(viewer.window, "title", title, "default-width", 1280, "default-height", 600, "child", columns, nullptr);
  g_signal_connect(viewer.window, "destroy", G_CALLBACK(gtk_main_quit), nullptr);
  gtk_widget_show_all(viewer.window);
  gtk_widget_add_tick_callback(
      histogram,
      [](GtkWidget* widget, GdkFrameClock*, gpointer) -> gboolean {
        gtk_widget_queue_draw(widget);
        return G_SOURCE_CONTINUE;
      },
      nullptr, nullptr);
}

}  // namespace
}  // namespace viewer

int main(int argc, char** argv) {
  gst_init(&argc, &argv);
  if (argc != 2) {
    g_printerr("Usage: tonemap-viewer FILE | URI | /dev/videoN\n");
    return 2;
  }
  gtk_init(&argc, &argv);
  // Ahead of h265parse, so that Dolby Vision profile 5 keeps its metadata.
  g_autoptr(GstElementFactory) dolby = gst_element_factory_find("dolbyrpuparse");
  if (dolby != nullptr) gst_plugin_feature_set_rank(GST_PLUGIN_FEATURE(dolby), 300);
  g_autoptr(GError) error = nullptr;
  g_autoptr(GstElement) pipeline = viewer::make_pipeline(argv[1], &error);
  if (pipeline == nullptr) {
    g_printerr("%s\n", error->message);
    return 1;
  }
  g_autoptr(GstElement) filter = gst_bin_get_by_name(GST_BIN(pipeline), "filter");
  viewer::Viewer viewer{pipeline, filter};
  viewer::build_window(viewer, argv[1]);
  g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);
  gst_bus_add_watch(bus, viewer::on_message, &viewer);
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  gtk_main();
  gst_element_set_state(pipeline, GST_STATE_NULL);
  return viewer.status;
}
