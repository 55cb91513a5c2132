#include "gst/properties/presets.h"

#include <optional>
#include <string>

#include "gst/handles.h"
#include "gst/messages.h"
#include "mapper/options/presets.h"
#include "mapper/options/table.h"

namespace tonemap::gst {
namespace {

using Names = std::unique_ptr<gchar*, Free<g_strfreev>>;
using NameList = std::unique_ptr<GStrvBuilder, Free<g_strv_builder_unref>>;

constexpr const char* kFormatTag = "format";

// GStreamer's own implementation, which keeps presets in files.
GstPresetInterface& stored_presets() {
  return *static_cast<GstPresetInterface*>(g_type_default_interface_peek(GST_TYPE_PRESET));
}

gchar** property_names(GstPreset* /*preset*/) {
  const NameList names(g_strv_builder_new());
  for (const Property& property : properties()) {
    if (!property.is_of_machine) g_strv_builder_add(names.get(), property.name);
  }
  return g_strv_builder_end(names.get());
}

gchar** preset_names(GstPreset* preset) {
  const NameList names(g_strv_builder_new());
  for (const StockPreset& stock : stock_presets()) g_strv_builder_add(names.get(), stock.name);
  const Names stored(stored_presets().get_preset_names(preset));
  for (gchar** name = stored.get(); name != nullptr && *name != nullptr; ++name) {
    if (find_stock_preset(*name) == nullptr) g_strv_builder_add(names.get(), *name);
  }
  return g_strv_builder_end(names.get());
}

gboolean get_meta(GstPreset* preset, const gchar* name, const gchar* tag, gchar** value) {
  const gboolean found = stored_presets().get_meta(preset, name, tag, value);
  const StockPreset* stock = find_stock_preset(name);
  if (*value != nullptr || stock == nullptr || !g_str_equal(tag, "comment")) return found;
  *value = g_strdup(stock->comment);
  return TRUE;
}

gboolean save_preset(GstPreset* preset, const gchar* name) {
  return stored_presets().save_preset(preset, name) && gst_preset_set_meta(preset, name, kFormatTag, kPresetFormat);
}

std::optional<std::string> stored_value(GKeyFile* file, const gchar* group, const Property& property) {
  Text text(g_key_file_get_string(file, group, property.name, nullptr));
  // A string in a file that was edited by hand is escaped only once, which is not a valid key file string, so it is
  // read raw.
  if (!text) text.reset(g_key_file_get_value(file, group, property.name, nullptr));
  if (!text) return std::nullopt;
  if (!std::holds_alternative<TextKind>(property.kind)) return g_strstrip(text.get());
  GValue value = G_VALUE_INIT;
  const bool is_read = gst_value_deserialize(g_value_init(&value, G_TYPE_STRING), text.get());
  text.reset(g_value_dup_string(&value));
  g_value_unset(&value);
  return is_read ? std::optional<std::string>(text ? text.get() : "") : std::nullopt;
}

// GStreamer's own loader cannot be used, because it unescapes a string once where its saver has escaped it twice.
std::optional<std::vector<Assignment>> stored_assignments(GstPreset* preset, const gchar* name) {
  // This makes GStreamer read and merge the system's, the application's and the user's files.
  const Names names(stored_presets().get_preset_names(preset));
  auto* file =
      static_cast<GKeyFile*>(g_type_get_qdata(G_OBJECT_TYPE(preset), g_quark_from_static_string("GstPreset::presets")));
  if (file == nullptr || !g_key_file_has_group(file, name)) return std::nullopt;
  std::vector<Assignment> assignments;
  for (const Property& property : properties()) {
    const std::optional<std::string> value = property.is_of_machine ? std::nullopt : stored_value(file, name, property);
    if (value) assignments.push_back({property.name, *value});
  }
  gchar* format = nullptr;
  stored_presets().get_meta(preset, name, kFormatTag, &format);
  migrate_preset(assignments, format != nullptr ? Text(format).get() : "");
  return assignments;
}

bool is_text(const Assignment& assignment) {
  return std::holds_alternative<TextKind>(find_property(assignment.name)->kind);
}

gboolean load_preset(GstPreset* preset, const gchar* name) try {
  std::optional<std::vector<Assignment>> assignments = stored_assignments(preset, name);
  if (const StockPreset* stock = find_stock_preset(name); !assignments && stock != nullptr) {
    assignments = stock->assignments();
  }
  if (!assignments) return FALSE;
  // A text may name a file that has moved. It is set by itself, so that the rest of the preset still opens.
  for (const Assignment& each : *assignments) {
    if (is_text(each)) g_object_set(preset, each.name.c_str(), each.value.c_str(), nullptr);
  }
  std::erase_if(*assignments, is_text);
  store_of(preset).change("a preset", [&](Options& options) { apply_preset(options, *assignments); });
  for (const Assignment& each : *assignments) g_object_notify(G_OBJECT(preset), each.name.c_str());
  g_object_notify(G_OBJECT(preset), "sensor");  // a preset may change it without naming it
  return TRUE;
} catch (const std::exception& cause) {
  post_warning(GST_ELEMENT(preset), cause);
  return FALSE;
}

}  // namespace

void preset_init(GstPresetInterface* preset) {
  preset->get_preset_names = preset_names;
  preset->get_property_names = property_names;
  preset->get_meta = get_meta;
  preset->load_preset = load_preset;
  preset->save_preset = save_preset;
}

}  // namespace tonemap::gst
