#include "examples/viewer/controls.h"

#include <initializer_list>

namespace viewer {
namespace {

constexpr auto kBothWays = static_cast<GBindingFlags>(G_BINDING_BIDIRECTIONAL | G_BINDING_SYNC_CREATE);

GParamSpec* spec_of(GstElement* filter, const char* name) {
  return g_object_class_find_property(G_OBJECT_GET_CLASS(filter), name);
}

// The values of each enumeration count up from 0.
GtkWidget* make_menu(GstElement* filter, const char* name) {
  GtkWidget* menu = gtk_combo_box_text_new();
  const GEnumClass* choices = G_PARAM_SPEC_ENUM(spec_of(filter, name))->enum_class;
  for (guint index = 0; index < choices->n_values; ++index) {
    gtk_combo_box_text_append_text(GTK_COMBO_BOX_TEXT(menu), choices->values[index].value_nick);
  }
  const GBindingTransformFunc to_property = [](GBinding*, const GValue* from, GValue* to, gpointer) -> gboolean {
    g_value_set_enum(to, g_value_get_int(from));
    return TRUE;
  };
  g_object_bind_property_full(filter, name, menu, "active", kBothWays, nullptr, to_property, nullptr, nullptr);
  return menu;
}

GtkWidget* make_slider(GstElement* filter, const char* name, double low, double high) {
  GtkWidget* slider = gtk_scale_new_with_range(GTK_ORIENTATION_HORIZONTAL, low, high, 0.05);
  gtk_scale_set_value_pos(GTK_SCALE(slider), GTK_POS_RIGHT);
  g_object_bind_property(filter, name, gtk_range_get_adjustment(GTK_RANGE(slider)), "value", kBothWays);
  return slider;
}

void load_preset(GtkComboBox* menu, GstPreset* filter) {
  gst_preset_load_preset(filter, gtk_combo_box_get_active_id(menu));
}

GtkWidget* make_presets(GstElement* filter) {
  GtkWidget* menu = gtk_combo_box_text_new();
  g_auto(GStrv) names = gst_preset_get_preset_names(GST_PRESET(filter));
  for (gchar** name = names; name != nullptr && *name != nullptr; ++name) {
    gtk_combo_box_text_append(GTK_COMBO_BOX_TEXT(menu), *name, *name);
  }
  g_signal_connect(menu, "changed", G_CALLBACK(load_preset), filter);
  return menu;
}

}  // namespace

GtkWidget* make_controls(GstElement* filter) {
  GtkWidget* grid = gtk_grid_new();
  g_object_set(grid, "row-spacing", 4, "column-spacing", 8, nullptr);
  auto add_row = [&, row = 0](const char* text, GtkWidget* widget) mutable {
    GtkWidget* label = gtk_label_new(text);
    gtk_widget_set_halign(label, GTK_ALIGN_START);
    gtk_widget_set_hexpand(widget, TRUE);
    if (GParamSpec* spec = spec_of(filter, text)) gtk_widget_set_tooltip_text(widget, g_param_spec_get_blurb(spec));
    gtk_grid_attach(GTK_GRID(grid), label, 0, row, 1, 1);
    gtk_grid_attach(GTK_GRID(grid), widget, 1, row++, 1, 1);
  };
  add_row("preset", make_presets(filter));
  for (const char* name : {"method", "view", "palette", "white-balance"}) add_row(name, make_menu(filter, name));

  struct Slider {
    const char* name;
    double low;
    double high;
  };
  for (const auto& [name, low, high] : {Slider{"exposure", -4, 4},
                                        {"strength", 0, 1},
                                        {"local-contrast", 0, 3},
                                        {"dehaze", 0, 1},
                                        {"saturation", 0, 2},
                                        {"temperature", -1, 1},
                                        {"tint", -1, 1},
                                        {"sharpen", 0, 3},
                                        {"blur", 0, 8}}) {
    add_row(name, make_slider(filter, name, low, high));
  }
  return grid;
}

}  // namespace viewer
