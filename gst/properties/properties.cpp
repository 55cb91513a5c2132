#include "gst/properties/properties.h"

#include <stdexcept>
#include <string>
#include <vector>

#include "gst/properties/value_array.h"

namespace tonemap::gst {
namespace {

// For white-balance, the type is called GstCudaTonemapWhiteBalance.
GType enum_type(const char* property, std::span<const Choice<int>> choices) {
  // The interface GstVideoDirection has its own type, which ends in one more value.
  if (g_str_equal(property, "video-direction")) return GST_TYPE_VIDEO_ORIENTATION_METHOD;
  std::string name = "GstCudaTonemap";
  for (const char* letter = property; *letter != 0; ++letter) {
    if (*letter != '-') name += letter == property || letter[-1] == '-' ? g_ascii_toupper(*letter) : *letter;
  }
  GEnumValue* values = g_new0(GEnumValue, choices.size() + 1);  // the type keeps them for ever
  for (const auto& [value, nick, description] : choices) values[value] = {value, description, nick};
  return g_enum_register_static(name.c_str(), values);  // NOLINT(clang-analyzer-unix.Malloc)
}

GParamSpec* make_spec(const Property& property) {
  const auto& [name, nick, blurb, kind, is_of_machine] = property;
  const auto flags = static_cast<GParamFlags>(G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS |
                                              (is_of_machine ? GST_PARAM_MUTABLE_READY : GST_PARAM_MUTABLE_PLAYING));
  const auto scalar_flags = static_cast<GParamFlags>(flags | (is_of_machine ? 0 : GST_PARAM_CONTROLLABLE));
  const Options usual;
  if (const auto* real = std::get_if<NumberKind<double>>(&kind)) {
    return g_param_spec_double(name, nick, blurb, real->low, real->high, usual.*real->member, scalar_flags);
  }
  if (const auto* whole = std::get_if<NumberKind<int>>(&kind)) {
    return g_param_spec_int(name, nick, blurb, whole->low, whole->high, usual.*whole->member, scalar_flags);
  }
  if (const auto* flag = std::get_if<FlagKind>(&kind)) {
    return g_param_spec_boolean(name, nick, blurb, flag->read(usual), scalar_flags);
  }
  if (const auto* choice = std::get_if<ChoiceKind>(&kind)) {
    return g_param_spec_enum(name, nick, blurb, enum_type(name, choice->choices), choice->read(usual), scalar_flags);
  }
  if (std::holds_alternative<TextKind>(kind)) return g_param_spec_string(name, nick, blurb, nullptr, flags);
  // The items get no GParamSpec, because with one GStreamer's parser crashes on an array that is nested too deeply.
  return gst_param_spec_array(name, nick, blurb, nullptr, flags);
}

void append_numbers(const GValue* array, std::vector<double>& numbers) {
  for (guint index = 0; index < gst_value_array_get_size(array); ++index) {
    GValue number = G_VALUE_INIT;
    if (!g_value_transform(gst_value_array_get_value(array, index), g_value_init(&number, G_TYPE_DOUBLE))) {
      throw std::runtime_error("it holds something that is not a number");
    }
    numbers.push_back(g_value_get_double(&number));
  }
}

void write(const ListKind& kind, const GValue* list, Options& options) {
  std::vector<double> numbers;
  if (!kind.has_pairs) append_numbers(list, numbers);
  for (guint index = 0; kind.has_pairs && index < gst_value_array_get_size(list); ++index) {
    const GValue* pair = gst_value_array_get_value(list, index);
    if (!GST_VALUE_HOLDS_ARRAY(pair) || gst_value_array_get_size(pair) != 2) {
      throw std::runtime_error("it must be a list of pairs, such as <<1,2>,<3,4>>");
    }
    append_numbers(pair, numbers);
  }
  kind.write(options, numbers);
}

void write(const ChoiceKind& kind, const GValue* value, Options& options) {
  if (g_value_get_enum(value) >= std::ssize(kind.choices)) throw std::runtime_error("custom is not supported");
  kind.write(options, g_value_get_enum(value));
}

void write(const NumberKind<double>& kind, const GValue* value, Options& options) {
  options.*kind.member = g_value_get_double(value);
}

void write(const NumberKind<int>& kind, const GValue* value, Options& options) {
  options.*kind.member = g_value_get_int(value);
}

void write(const FlagKind& kind, const GValue* value, Options& options) {
  kind.write(options, g_value_get_boolean(value) != FALSE);
}

void write(const TextKind& kind, const GValue* value, Options& options) {
  kind.write(options, g_value_get_string(value) != nullptr ? g_value_get_string(value) : "");
}

template <class Number>
void fill_list(const ListKind& kind, const std::vector<double>& numbers, GValue* list) {
  const std::vector<Number> items(numbers.begin(), numbers.end());
  if (!kind.has_pairs) append_all(list, items);
  for (std::size_t index = 0; kind.has_pairs && index < items.size(); index += 2) {
    append(list, std::span(items).subspan(index, 2));
  }
}

void read(const ListKind& kind, const Options& options, GValue* list) {
  (kind.is_whole ? fill_list<int> : fill_list<double>)(kind, kind.read(options), list);
}

void read(const ChoiceKind& kind, const Options& options, GValue* value) {
  g_value_set_enum(value, kind.read(options));
}

void read(const NumberKind<double>& kind, const Options& options, GValue* value) {
  g_value_set_double(value, options.*kind.member);
}

void read(const NumberKind<int>& kind, const Options& options, GValue* value) {
  g_value_set_int(value, options.*kind.member);
}

void read(const FlagKind& kind, const Options& options, GValue* value) {
  g_value_set_boolean(value, kind.read(options));
}

void read(const TextKind& kind, const Options& options, GValue* value) {
  g_value_set_string(value, options.*kind.member ? (options.*kind.member)->c_str() : nullptr);
}

}  // namespace

std::span<GParamSpec* const> param_specs() {
  static const std::vector<GParamSpec*> kSpecs = [] {
    std::vector<GParamSpec*> specs;
    for (const Property& property : properties()) specs.push_back(make_spec(property));
    return specs;
  }();
  return kSpecs;
}

void write_property(const Property& property, const GValue* value, Options& options) {
  std::visit([&](const auto& kind) { write(kind, value, options); }, property.kind);
}

void read_property(const Property& property, const Options& options, GValue* value) {
  std::visit([&](const auto& kind) { read(kind, options, value); }, property.kind);
}

GType backend_type() { return param_specs()[find_property("backend") - properties().data()]->value_type; }

}  // namespace tonemap::gst
