// Makes a Property of each type out of a field of Options.
#pragma once

#include <array>
#include <string>

#include "core/settings_table.h"
#include "gst/properties/properties.h"

namespace tonemap::gst {

inline constexpr int kReadWrite = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS;
inline constexpr auto kAtStart = static_cast<GParamFlags>(kReadWrite | GST_PARAM_MUTABLE_READY);
inline constexpr auto kLive = static_cast<GParamFlags>(kReadWrite | GST_PARAM_MUTABLE_PLAYING);
inline constexpr auto kControllable = static_cast<GParamFlags>(kLive | GST_PARAM_CONTROLLABLE);

Property integer(Label label, int Options::* member, int low, int high, GParamFlags flags = kControllable);
Property flag(Label label, bool Options::* member);
Property property_of(const Setting& setting);

// Registers the enum type of a property, once. For white-balance, the type is called GstCudaTonemapWhiteBalance.
GType register_enum(const char* property, std::span<const Choice<int>> choices);

template <class T, class Owner, class Stored>
Property plain(GParamSpec* spec, T Owner::* member, Stored (*get)(const GValue*), void (*set)(GValue*, Stored)) {
  return {spec,
          [=](const GValue* value) {
            return [member, wanted = static_cast<T>(get(value))](Options& options) { options.*member = wanted; };
          },
          [=](const Options& options, GValue* value) { set(value, static_cast<Stored>(options.*member)); }};
}

// A string property that is interpreted into another field when it is set. An empty string clears that field.
template <class Meaning, class Owner>
Property text(Label label, std::string Options::* member, Meaning Owner::* meaning, Meaning (*interpret)(const char*)) {
  return {g_param_spec_string(label.name, label.nick, label.blurb, nullptr, kLive),
          [=](const GValue* value) {
            const std::string wanted = g_value_get_string(value) != nullptr ? g_value_get_string(value) : "";
            Meaning meant = wanted.empty() ? Meaning{} : interpret(wanted.c_str());
            return [=](Options& options) {
              options.*member = wanted;
              options.*meaning = meant;
            };
          },
          [=](const Options& options, GValue* value) {
            g_value_set_string(value, (options.*member).empty() ? nullptr : (options.*member).c_str());
          }};
}

}  // namespace tonemap::gst
