// Sets, reads and describes properties as text, in the notation of gst-launch-1.0 and whatever the locale: 0.5, true,
// adaptive, <1,2,3> or <<1,2>,<3,4>>.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mapper/options/table.h"

namespace tonemap {

// An empty value empties a list or a text. Throws std::runtime_error, which names the property and the cause, and then
// changes nothing.
void set_by_name(Options& options, std::string_view name, std::string_view value);

// Gives text that set_by_name() reads back exactly. Throws std::runtime_error for an unknown name.
std::string get_by_name(const Options& options, std::string_view name);

// A property, for front ends that have no type system of their own to describe it in.
struct PropertySummary {
  const char* type;  // double, int, bool, enum, list or string
  std::string default_text;
  double low = 0;  // of a number
  double high = 0;
  std::vector<const char*> choices;
};

PropertySummary summary_of(const Property& property);

// Throws std::runtime_error unless the text is a whole number from `low` to `high`.
int integer_from(std::string_view text, int low, int high);

}  // namespace tonemap
