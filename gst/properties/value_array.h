// Makes GValues of numbers, and GstValueArrays of ranges of them.
#pragma once

#include <gst/gst.h>

#include <ranges>
#include <type_traits>

namespace tonemap::gst {

template <GType kType>
GValue blank_value() {
  static const GValue kBlank = [] {
    GValue value = G_VALUE_INIT;
    return *g_value_init(&value, kType);
  }();
  return kBlank;
}

void append_all(GValue* array, const std::ranges::range auto& items);

// The caller owns the result. A float is stored as a double, and a pointer must be a string literal.
template <class Item>
GValue value_of(const Item& item) {
  GValue value = G_VALUE_INIT;
  // Numbers start from a copy of an initialised GValue, because g_value_init() would be half the cost of a message.
  if constexpr (std::ranges::range<Item>) {
    append_all(gst_value_array_init(&value, static_cast<guint>(std::ranges::size(item))), item);
  } else if constexpr (std::is_pointer_v<Item>) {
    g_value_set_static_string(&(value = blank_value<G_TYPE_STRING>()), item);
  } else if constexpr (std::is_same_v<Item, bool>) {
    g_value_set_boolean(&(value = blank_value<G_TYPE_BOOLEAN>()), item);
  } else if constexpr (std::is_floating_point_v<Item>) {
    g_value_set_double(&(value = blank_value<G_TYPE_DOUBLE>()), item);
  } else if constexpr (std::is_signed_v<Item>) {
    g_value_set_int(&(value = blank_value<G_TYPE_INT>()), item);
  } else {
    g_value_set_uint(&(value = blank_value<G_TYPE_UINT>()), item);
  }
  return value;
}

void append(GValue* array, const auto& item) {
  GValue value = value_of(item);
  gst_value_array_append_and_take_value(array, &value);
}

void append_all(GValue* array, const std::ranges::range auto& items) {
  for (const auto& item : items) append(array, item);
}

}  // namespace tonemap::gst
