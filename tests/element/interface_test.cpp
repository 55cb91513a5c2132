// The element's interface, against the manual and against what has been released.
#include <filesystem>
#include <sstream>

#include "core/format/pixel_format.h"
#include "gst/properties/properties.h"
#include "tests/support/backends.h"

namespace test::interface_test {
namespace {

using tonemap::gst::Text;

std::string default_of(GParamSpec* spec) {
  const GValue* value = g_param_spec_get_default_value(spec);
  if (G_VALUE_HOLDS_STRING(value) || GST_VALUE_HOLDS_ARRAY(value)) return "none";
  return Text(gst_value_serialize(value)).get();
}

std::string range_of(const GParamSpec* spec) {
  std::ostringstream text;
  if (G_IS_PARAM_SPEC_DOUBLE(spec)) {
    text << G_PARAM_SPEC_DOUBLE(spec)->minimum << " to " << G_PARAM_SPEC_DOUBLE(spec)->maximum;
  }
  if (G_IS_PARAM_SPEC_INT(spec)) text << G_PARAM_SPEC_INT(spec)->minimum << " to " << G_PARAM_SPEC_INT(spec)->maximum;
  for (guint index = 0; G_IS_PARAM_SPEC_ENUM(spec) && index < G_PARAM_SPEC_ENUM(spec)->enum_class->n_values; ++index) {
    text << (index > 0 ? ", `" : "`") << G_PARAM_SPEC_ENUM(spec)->enum_class->values[index].value_nick << "`";
  }
  return text.str();
}

bool offers(GstElement* element, const char* pad, const std::string& caps) {
  return gst_caps_can_intersect(gst_element_get_pad_template(element, pad)->caps,
                                Caps(gst_caps_from_string(caps.c_str())).get());
}

Structure some_stats() {
  Rig rig("backend=cpu post-messages=true", {"NV12"}, {"NV12"});
  rig.process(flat({"NV12"}, 10));
  return std::move(rig.finish().at(0));
}

TEST(Manual, ListsEveryPropertyAndFormatAsTheElementHasIt) {
  std::string properties = "| Property | Default | Values | Meaning |\n|---|---|---|---|\n";
  for (GParamSpec* spec : tonemap::gst::param_specs()) {
    std::string blurb = g_param_spec_get_blurb(spec);
    if (blurb.find('<') != std::string::npos) blurb.insert(blurb.rfind('>') + 1, "`").insert(blurb.find('<'), "`");
    properties +=
        "| `" + std::string(spec->name) + "` | " + default_of(spec) + " | " + range_of(spec) + " | " + blurb + " |\n";
  }
  std::string formats = "| Input format | Also an output | Output when left free |\n|---|---|---|\n";
  for (const tonemap::PixelFormat& format : tonemap::pixel_formats()) {
    formats += "| `" + std::string(format.name) + "` | " + (format.is_writable() ? "yes" : "no") + " | `" +
               format.free_output + "` |\n";
  }
  const std::string manual = read_file(source_path("docs/reference.md"));
  for (const std::string& table : {properties, formats}) {
    EXPECT_NE(manual.find(table + "\n"), std::string::npos) << "docs/reference.md should hold:\n" << table;
  }
  const Structure stats = some_stats();
  for (int field = 0; field < gst_structure_n_fields(stats.get()); ++field) {
    EXPECT_NE(manual.find("`" + std::string(gst_structure_nth_field_name(stats.get(), field)) + "`"), std::string::npos)
        << field;
  }
}

// The defaults that have changed since a release. CHANGELOG.md gives the upgrade step for each.
std::string present_default(const std::string& name, const std::string& released) {
  if (name == "video-direction" && released == "identity") return "auto";
  return name == "range-min" && released == "0" ? "-1" : released;
}

bool keeps_property(GstElement* element, std::istream& words) {
  std::string name;
  std::string type;
  std::string usual;
  words >> name >> type >> usual;
  GParamSpec* spec = g_object_class_find_property(G_OBJECT_GET_CLASS(element), name.c_str());
  if (spec == nullptr || type != g_type_name(spec->value_type) ||
      (name != "stats" && present_default(name, usual) != default_of(spec))) {
    return false;
  }
  // Then come the ends of its range, or the names of its values in order.
  int index = 0;
  for (std::string word; words >> word; ++index) {
    GValue value = G_VALUE_INIT;
    if (!gst_value_deserialize(g_value_init(&value, spec->value_type), word.c_str()) ||
        g_param_value_validate(spec, &value)) {
      return false;
    }
    if (G_VALUE_HOLDS_ENUM(&value) && g_value_get_enum(&value) != index) return false;
  }
  return true;
}

// Its name, and then its properties.
bool keeps_element(std::istream& words) {
  std::string name;
  words >> name;
  if ((name == "exrfloatdec" && !TONEMAP_HAS_OPENEXR) || (name == "dolbyrpuparse" && !TONEMAP_HAS_DOLBY)) return true;
  if (!ObjectRef<GstElementFactory>(gst_element_factory_find(name.c_str()))) return false;
  const ObjectRef<GstElement> element = make_element(name.c_str());
  for (std::string property; words >> property;) {
    if (g_object_class_find_property(G_OBJECT_GET_CLASS(element.get()), property.c_str()) == nullptr) return false;
  }
  return true;
}

// The start of a declaration, as later releases may add to the end of a struct or an enum.
bool keeps_declaration(std::istream& words) {
  std::string declaration;
  std::getline(words >> std::ws, declaration);
  const std::unique_ptr<GRegex, tonemap::gst::Free<g_regex_unref>> gaps(
      g_regex_new(R"((\s|/\*.*?\*/)+)", G_REGEX_DOTALL, {}, nullptr));
  const std::string header = read_file(source_path("lib/cudatonemap.h"));
  const Text bare(g_regex_replace_literal(gaps.get(), header.c_str(), -1, 0, " ", {}, nullptr));
  return std::string_view(bare.get()).find(declaration) != std::string_view::npos;
}

// `kind` is a pad's name, with "bayer-", "cuda-" or "nvmm-" before it for other than raw video in system memory.
bool keeps_format(GstElement* element, const std::string& kind, const std::string& name) {
  const char* pad = kind.ends_with("sink") ? "sink" : "src";
  const std::string format = ",format=" + name;
  if (kind == pad) return offers(element, pad, "video/x-raw" + format);
  if (kind.starts_with("bayer-")) return offers(element, pad, "video/x-bayer" + format);
  const std::string memory = kind.starts_with("cuda-") ? "CUDAMemory" : "NVMM";
  return !TONEMAP_HAS_CUDA || offers(element, pad, "video/x-raw(memory:" + memory + ")" + format);
}

bool keeps(const std::string& promise) {
  const ObjectRef<GstElement> element = make_element("cudatonemap");
  std::istringstream words(promise);
  std::string kind;
  words >> kind;
  if (kind == "property") return keeps_property(element.get(), words);
  if (kind == "element") return keeps_element(words);
  if (kind == "c") return keeps_declaration(words);
  for (std::string name; words >> name;) {
    bool kept = false;
    if (kind.ends_with("sink") || kind.ends_with("src")) kept = keeps_format(element.get(), kind, name);
    if (kind == "preset") kept = gst_preset_load_preset(GST_PRESET(element.get()), name.c_str());
    if (kind == "field") kept = gst_structure_has_field(some_stats().get(), name.c_str());
    if (kind == "option") {
      kept = read_file(source_path("meson_options.txt")).find("option('" + name + "'") != std::string::npos;
    }
    if (!kept) return false;
  }
  return true;
}

// These files are never edited.
TEST(Released, NothingOfAnyReleaseIsGoneOrChanged) {
  int promises = 0;
  for (const auto& release : std::filesystem::directory_iterator(source_path("tests/released"))) {
    std::istringstream lines(read_file(release.path() / "interface.txt"));
    for (std::string line; std::getline(lines, line); ++promises) EXPECT_TRUE(keeps(line)) << line;
  }
  EXPECT_GT(promises, 40);
  for (const char* untrue :
       {"property blur gdouble 1", "property blur gdouble 0 0 17",
        "property border GstCudaTonemapBorder replicate wrap", "src v210", "preset none", "element nothing",
        "element cudatonemap layer", "c typedef struct CudaTonemapFrame { size_t struct_size; int width;"}) {
    EXPECT_FALSE(keeps(untrue)) << untrue;
  }
}

}  // namespace
}  // namespace test::interface_test
