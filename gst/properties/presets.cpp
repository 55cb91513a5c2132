#include "gst/properties/presets.h"

#include <string>

#include "gst/handles.h"
#include "gst/properties/properties.h"

namespace tonemap::gst {
namespace {

// Saved presets carry the release whose meaning their values have.
constexpr const char* kFormatTag = "format";
constexpr const char* kFormatVersion = "1.2.0";

// GStreamer escapes a string twice as it saves a preset, and unescapes it once as it loads. So strings are kept from
// its loader, and read here.
thread_local bool is_loading = false;

bool is_string(const Property& property) { return property.spec->value_type == G_TYPE_STRING; }

// The properties that a preset stores. It omits the element's name, and machine-specific ones such as the device.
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
  // A string in a file that was edited by hand is escaped only once, which is not a valid key file string, so it is
  // read raw.
  if (!text) text.reset(g_key_file_get_value(file, group, key, nullptr));
  GValue value = G_VALUE_INIT;
  g_value_init(&value, G_TYPE_STRING);
  if (text && gst_value_deserialize(&value, text.get())) g_object_set_property(G_OBJECT(preset), key, &value);
  g_value_unset(&value);
}

GstPresetInterface& stock_presets() {
  return *static_cast<GstPresetInterface*>(g_type_default_interface_peek(GST_TYPE_PRESET));
}

// Release 1.1.0 took range-min=0 for automatic, whatever range-max was. Its presets have `sensor`, which those of 1.0.0
// lack, and no format tag, which later ones have.
void migrate_range(GstPreset* preset, GKeyFile* file, const gchar* name) {
  const auto has = [&](const std::string& key) {
    return g_key_file_has_key(file, name, key.c_str(), nullptr) != FALSE;
  };
  const auto count = [&](const gchar* key) { return g_key_file_get_integer(file, name, key, nullptr); };
  const bool is_of_1_1 = has("sensor") && !has(std::string("_meta/") + kFormatTag);
  if (is_of_1_1 && has("range-min") && count("range-min") == 0 && count("range-max") > 0) {
    g_object_set(preset, "range-min", -1, nullptr);
  }
}

// What loading a preset did to `sensor`.
struct SensorChange {
  gint before;
  gint after;
};

gint sensor_of(GstPreset* preset) {
  gint sensor = 0;
  g_object_get(preset, "sensor", &sensor, nullptr);
  return sensor;
}

// A preset that names no sensor undoes the choice of the preset before it, but not a choice of the user's.
void follow_sensor(GstPreset* preset, gint before_loading, bool names_sensor) {
  constexpr const char* kKey = "cudatonemap-sensor-change";
  const auto* earlier = static_cast<const SensorChange*>(g_object_get_data(G_OBJECT(preset), kKey));
  const gint own = earlier != nullptr && earlier->after == before_loading ? earlier->before : before_loading;
  if (!names_sensor && own != before_loading) g_object_set(preset, "sensor", own, nullptr);
  const SensorChange change{own, sensor_of(preset)};
  g_object_set_data_full(G_OBJECT(preset), kKey, g_memdup2(&change, sizeof change), g_free);
}

gboolean save_preset(GstPreset* preset, const gchar* name) {
  return stock_presets().save_preset(preset, name) && gst_preset_set_meta(preset, name, kFormatTag, kFormatVersion);
}

gboolean load_preset(GstPreset* preset, const gchar* name) {
  const gint sensor_before = sensor_of(preset);
  is_loading = true;
  const gboolean loaded = stock_presets().load_preset(preset, name);
  is_loading = false;
  // Where GStreamer keeps the system's, the application's and the user's presets, merged.
  auto* file =
      static_cast<GKeyFile*>(g_type_get_qdata(G_OBJECT_TYPE(preset), g_quark_from_static_string("GstPreset::presets")));
  if (!loaded || file == nullptr) return FALSE;
  for (const Property& property : properties()) {
    if (is_string(property)) load_string(preset, file, name, property.spec->name);
  }
  migrate_range(preset, file, name);
  follow_sensor(preset, sensor_before, g_key_file_has_key(file, name, "sensor", nullptr) != FALSE);
  return TRUE;
}

}  // namespace

void preset_init(GstPresetInterface* preset) {
  preset->get_property_names = property_names;
  preset->load_preset = load_preset;
  preset->save_preset = save_preset;
}

}  // namespace tonemap::gst
