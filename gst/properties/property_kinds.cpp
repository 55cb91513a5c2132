#include "gst/properties/property_kinds.h"

#include <cmath>
#include <stdexcept>

#include "gst/properties/value_array.h"

namespace tonemap::gst {
namespace {

// With a specification of the items, GStreamer's parser crashes on an array that is nested too deeply.
GParamSpec* array_spec(Label label) {
  return gst_param_spec_array(label.name, label.nick, label.blurb, nullptr, kLive);
}

int int_at(const GValue* array, guint index) {
  constexpr double kFarPixels = 1 << 20;  // no sum of these overflows
  GValue number = G_VALUE_INIT;
  const bool is_number =
      g_value_transform(gst_value_array_get_value(array, index), g_value_init(&number, G_TYPE_DOUBLE));
  const double pixels = g_value_get_double(&number);
  if (!is_number || !(std::abs(pixels) <= kFarPixels) || pixels != std::floor(pixels)) {
    throw std::runtime_error("coordinates must be whole numbers of pixels");
  }
  return static_cast<int>(pixels);
}

}  // namespace

Property real(Label label, double Options::* member, double low, double high) {
  return plain(g_param_spec_double(label.name, label.nick, label.blurb, low, high, Options{}.*member, kControllable),
               member, g_value_get_double, g_value_set_double);
}

Property integer(Label label, int Options::* member, int low, int high, GParamFlags flags) {
  return plain(g_param_spec_int(label.name, label.nick, label.blurb, low, high, Options{}.*member, flags), member,
               g_value_get_int, g_value_set_int);
}

Property flag(Label label, bool Options::* member) {
  return plain(g_param_spec_boolean(label.name, label.nick, label.blurb, Options{}.*member, kControllable), member,
               g_value_get_boolean, g_value_set_boolean);
}

Property region(Label label, Rect Options::* member) {
  return {array_spec(label),
          [member](const GValue* value) {
            const guint size = gst_value_array_get_size(value);
            if (size != 0 && (size != 4 || int_at(value, 2) < 0 || int_at(value, 3) < 0)) {
              throw std::runtime_error("it must be <x,y,width,height>, or <> for the whole frame");
            }
            const Rect wanted =
                size == 0 ? Rect{} : Rect{int_at(value, 0), int_at(value, 1), int_at(value, 2), int_at(value, 3)};
            return [member, wanted](Options& options) { options.*member = wanted; };
          },
          [member](const Options& options, GValue* value) {
            const Rect& region = options.*member;
            if (!region.empty()) append_all(value, std::array{region.x, region.y, region.width, region.height});
          }};
}

Property points(Label label, ProbePoints Options::* member) {
  return {array_spec(label),
          [member](const GValue* value) {
            ProbePoints wanted;
            wanted.count = static_cast<int>(gst_value_array_get_size(value));
            if (wanted.count > kMaxProbes) {
              throw std::runtime_error("it takes at most " + std::to_string(kMaxProbes) + " points");
            }
            for (int index = 0; index < wanted.count; ++index) {
              const GValue* pair = gst_value_array_get_value(value, index);
              if (!GST_VALUE_HOLDS_ARRAY(pair) || gst_value_array_get_size(pair) != 2) {
                throw std::runtime_error("it must be <<x,y>,<x,y>,...>");
              }
              wanted.centres.at(index) = {int_at(pair, 0), int_at(pair, 1)};
            }
            return [member, wanted](Options& options) { options.*member = wanted; };
          },
          [member](const Options& options, GValue* value) {
            const ProbePoints& probes = options.*member;
            for (const Point& centre : std::span(probes.centres).first(probes.count)) {
              append(value, std::array{centre.x, centre.y});
            }
          }};
}

}  // namespace tonemap::gst
