#include "gst/properties/presets.h"

#include "gst/handles.h"
#include "gst/properties/properties.h"

namespace tonemap::gst {
namespace {

// GStreamer escapes a string twice as it saves a preset, and unescapes it once as it loads. So strings are kept from
// its loader, and read here.
thread_local bool is_loading = false;

bool is_string(const Property& property) { return property.spec->value_type == G_TYPE_STRING; }

// A preset leaves out the element's name, and what suits only one machine.
gchar** property_names(GstPreset* /*preset*/) {
  const std::unique_ptr<GStrvBuilder, Free<g_strv_builder_unref>> names(g_strv_builder_new());
  for (const Property& property : properties()) {
    if ((property.spec->flags & GST_PARAM_MUTABLE_PLAYING) == 0 || (is_loading && is_string(property))) continue;
    g_strv_builder_add(names.get(), property.spec->name);
  }
  return g_strv_builder_end(names.get());
}

void load_string(GstPreset* preset, GKeyFile* file, const gchar* group, const gchar* key) {
  Text text(g_key_file_get_string(file, group, key, nullptr));
  // What was written by hand is escaped once, which is not valid in a key file.
  if (!text) text.reset(g_key_file_get_value(file, group, key, nullptr));
  GValue value = G_VALUE_INIT;
  g_value_init(&value, G_TYPE_STRING);
  if (text && gst_value_deserialize(&value, text.get())) g_object_set_property(G_OBJECT(preset), key, &value);
  g_value_unset(&value);
}

gboolean load_preset(GstPreset* preset, const gchar* name) {
  is_loading = true;
  const gboolean loaded =
      static_cast<GstPresetInterface*>(g_type_default_interface_peek(GST_TYPE_PRESET))->load_preset(preset, name);
  is_loading = false;
  // Where GStreamer keeps the system's, the application's and the user's presets, merged.
  auto* file =
      static_cast<GKeyFile*>(g_type_get_qdata(G_OBJECT_TYPE(preset), g_quark_from_static_string("GstPreset::presets")));
  if (!loaded || file == nullptr) return FALSE;
  for (const Property& property : properties()) {
    if (is_string(property)) load_string(preset, file, name, property.spec->name);
  }
  return TRUE;
}

}  // namespace

void preset_init(GstPresetInterface* preset) {
  preset->get_property_names = property_names;
  preset->load_preset = load_preset;
}

}  // namespace tonemap::gst
