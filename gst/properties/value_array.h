// Fills a GstValueArray.
#pragma once

#include <gst/gst.h>

#include <ranges>
#include <type_traits>

namespace tonemap::gst {

void append_all(GValue* array, const std::ranges::range auto& items);

template <GType kType>
const GValue& blank_value() {
  static const GValue kBlank = [] {
    GValue value = G_VALUE_INIT;
    return *g_value_init(&value, kType);
  }();
  return kBlank;
}

// Appends an item to a GstValueArray. A float is stored as a double, and a range as a nested array.
template <class Item>
void append(GValue* array, const Item& item) {
  GValue value = G_VALUE_INIT;
  // Numbers start from a copy of an initialised GValue, because g_value_init() would be half the cost of a message.
  if constexpr (std::ranges::range<Item>) {
    append_all(g_value_init(&value, GST_TYPE_ARRAY), item);
  } else if constexpr (std::is_floating_point_v<Item>) {
    g_value_set_double(&(value = blank_value<G_TYPE_DOUBLE>()), item);
  } else if constexpr (std::is_signed_v<Item>) {
    g_value_set_int(&(value = blank_value<G_TYPE_INT>()), item);
  } else {
    g_value_set_uint(&(value = blank_value<G_TYPE_UINT>()), item);
  }
  gst_value_array_append_and_take_value(array, &value);
}

void append_all(GValue* array, const std::ranges::range auto& items) {
  for (const auto& item : items) append(array, item);
}

}  // namespace tonemap::gst
