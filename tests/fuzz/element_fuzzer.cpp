// Three lines of text: properties, input caps and output caps. The element must refuse them or pass a frame.
#include <cstdlib>
#include <sstream>

#include "gst/properties/properties.h"
#include "tests/support/element/rig.h"
#include "tests/support/machine.h"

namespace {

using test::Caps;

// Without reading files or starting threads, which are not what is tested here.
void apply_properties(GstElement* element, const std::string& line) {
  std::istringstream words(line);
  for (std::string word; words >> word;) {
    const std::string name = word.substr(0, word.find('='));
    for (GParamSpec* spec : tonemap::gst::param_specs()) {
      if (name != spec->name || name == word || name == "lut-file" || name == "n-threads" || name == "backend") {
        continue;
      }
      GValue value = G_VALUE_INIT;
      g_value_init(&value, spec->value_type);
      // GLib itself refuses what is not valid.
      if (gst_value_deserialize_with_pspec(&value, word.substr(name.size() + 1).c_str(), spec) &&
          !g_param_value_validate(spec, &value)) {
        g_object_set_property(G_OBJECT(element), name.c_str(), &value);
      }
      g_value_unset(&value);
    }
  }
}

// Null unless it is one structure that is fixed, or may stay open, and small or beyond the limit.
Caps caps_of(const std::string& fields, bool fixed) {
  const bool is_bayer = fields.starts_with("bayer,");
  Caps caps(gst_caps_from_string(((is_bayer ? "video/x-" : "video/x-raw,") + fields).c_str()));
  if (!caps || gst_caps_get_size(caps.get()) != 1 || (fixed && !gst_caps_is_fixed(caps.get()))) return nullptr;
  for (const char* side : {"width", "height"}) {
    int pixels = 0;
    gst_structure_get_int(gst_caps_get_structure(caps.get(), 0), side, &pixels);
    if (pixels > 100 && pixels <= 16384) return nullptr;
  }
  return caps;
}

// GStreamer's own parsers complain aloud about bad text.
struct Quiet {
  Quiet() : mask(g_log_set_always_fatal(G_LOG_LEVEL_ERROR)) {}
  Quiet(const Quiet&) = delete;
  Quiet& operator=(const Quiet&) = delete;
  ~Quiet() { g_log_set_always_fatal(mask); }
  GLogLevelFlags mask;
};

}  // namespace

// NOLINTBEGIN(*-identifier-naming): libFuzzer's names
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  test::start_gstreamer();
  g_log_set_default_handler(
      [](const gchar*, GLogLevelFlags level, const gchar* text, gpointer) {
        if ((level & G_LOG_FLAG_FATAL) != 0) g_printerr("%s\n", text);
      },
      nullptr);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::istringstream text(std::string(data, data + size));
  std::array<std::string, 3> lines;
  for (std::string& line : lines) std::getline(text, line);
  test::Rig rig("backend=cpu n-threads=1", {"GRAY8", 2, 2}, {});
  Caps input;
  Caps output;
  {
    const Quiet quiet;
    apply_properties(rig.element(), lines[0]);
    input = caps_of(lines[1], true);
    output = caps_of(lines[2], false);
  }
  if (!input || !output || size == 0) return 0;
  // A side that follows from the other could be too large to be quick.
  for (const char* side : {"width", "height"}) {
    if (gst_structure_has_field_typed(gst_caps_get_structure(output.get(), 0), side, G_TYPE_INT)) continue;
    const Caps small(gst_caps_new_simple("video/x-raw", side, GST_TYPE_INT_RANGE, 1, 200, nullptr));
    output.reset(gst_caps_intersect(output.get(), small.get()));
    if (gst_caps_is_empty(output.get())) return 0;
  }
  gst_harness_set_sink_caps(rig.harness(), output.release());
  gst_harness_push_event(rig.harness(), gst_event_new_caps(input.get()));
  test::Bytes bytes(std::size_t{100} * 100 * 16);
  for (std::size_t index = 0; index < bytes.size(); ++index) bytes[index] = data[index % size];
  for (int frame = 0; frame < 2; ++frame) rig.push(test::Buffer(gst_buffer_new_memdup(bytes.data(), bytes.size())));
  return 0;
}
// NOLINTEND(*-identifier-naming)
