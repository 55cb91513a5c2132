#include "gst/properties/property_kinds.h"

#include <stdexcept>
#include <vector>

#include "gst/properties/value_array.h"

namespace tonemap::gst {
namespace {

void append_numbers(const GValue* array, std::vector<double>& numbers) {
  for (guint index = 0; index < gst_value_array_get_size(array); ++index) {
    GValue number = G_VALUE_INIT;
    if (!g_value_transform(gst_value_array_get_value(array, index), g_value_init(&number, G_TYPE_DOUBLE))) {
      throw std::runtime_error("it holds something that is not a number");
    }
    numbers.push_back(g_value_get_double(&number));
  }
}

std::vector<double> numbers_of(const ListSetting& setting, const GValue* list) {
  std::vector<double> numbers;
  if (!setting.has_pairs) append_numbers(list, numbers);
  for (guint index = 0; setting.has_pairs && index < gst_value_array_get_size(list); ++index) {
    const GValue* pair = gst_value_array_get_value(list, index);
    if (!GST_VALUE_HOLDS_ARRAY(pair) || gst_value_array_get_size(pair) != 2) {
      throw std::runtime_error("it must be a list of pairs, such as <<1,2>,<3,4>>");
    }
    append_numbers(pair, numbers);
  }
  return numbers;
}

template <class Number>
void write_list(const ListSetting& setting, const std::vector<double>& numbers, GValue* list) {
  const std::vector<Number> items(numbers.begin(), numbers.end());
  if (!setting.has_pairs) append_all(list, items);
  for (std::size_t index = 0; setting.has_pairs && index < items.size(); index += 2) {
    append(list, std::span(items).subspan(index, 2));
  }
}

Property make_property(const ListSetting& setting) {
  const auto& [name, nick, blurb] = setting.label;
  // The items get no GParamSpec, because with one GStreamer's parser crashes on an array that is nested too deeply.
  return {gst_param_spec_array(name, nick, blurb, nullptr, kLive),
          [&setting](const GValue* list) {
            return
                [&setting, numbers = numbers_of(setting, list)](Options& options) { setting.write(options, numbers); };
          },
          [&setting](const Options& options, GValue* list) {
            (setting.is_whole ? write_list<int> : write_list<double>)(setting, setting.read(options), list);
          }};
}

Property make_property(const ChoiceSetting& setting) {
  const auto& [name, nick, blurb] = setting.label;
  // The interface GstVideoDirection has its own type, which ends in one more value.
  const GType type =
      g_str_equal(name, "video-direction") ? GST_TYPE_VIDEO_ORIENTATION_METHOD : register_enum(name, setting.choices);
  return {g_param_spec_enum(name, nick, blurb, type, setting.read({}), kControllable),
          [&setting](const GValue* value) {
            if (g_value_get_enum(value) >= std::ssize(setting.choices)) {
              throw std::runtime_error("custom is not supported");
            }
            return [&setting, wanted = g_value_get_enum(value)](Options& options) { setting.write(options, wanted); };
          },
          [&setting](const Options& options, GValue* value) { g_value_set_enum(value, setting.read(options)); }};
}

Property make_property(const NumberSetting<double>& setting) {
  const auto& [name, nick, blurb] = setting.label;
  return plain(
      g_param_spec_double(name, nick, blurb, setting.low, setting.high, Settings{}.*setting.member, kControllable),
      setting.member, g_value_get_double, g_value_set_double);
}

Property make_property(const NumberSetting<int>& setting) {
  return integer(setting.label, setting.member, setting.low, setting.high);
}

Property make_property(const FlagSetting& setting) { return flag(setting.label, setting.member); }

}  // namespace

Property integer(Label label, int Options::* member, int low, int high, GParamFlags flags) {
  return plain(g_param_spec_int(label.name, label.nick, label.blurb, low, high, Options{}.*member, flags), member,
               g_value_get_int, g_value_set_int);
}

Property flag(Label label, bool Options::* member) {
  return plain(g_param_spec_boolean(label.name, label.nick, label.blurb, Options{}.*member, kControllable), member,
               g_value_get_boolean, g_value_set_boolean);
}

Property property_of(const Setting& setting) {
  return std::visit([](const auto& kind) { return make_property(kind); }, setting);
}

GType register_enum(const char* property, std::span<const Choice<int>> choices) {
  std::string name = "GstCudaTonemap";
  for (const char* letter = property; *letter != 0; ++letter) {
    if (*letter != '-') name += letter == property || letter[-1] == '-' ? g_ascii_toupper(*letter) : *letter;
  }
  GEnumValue* values = g_new0(GEnumValue, choices.size() + 1);  // the type keeps them for ever
  for (const auto& [value, nick, description] : choices) values[value] = {value, description, nick};
  return g_enum_register_static(name.c_str(), values);  // NOLINT(clang-analyzer-unix.Malloc)
}

}  // namespace tonemap::gst
