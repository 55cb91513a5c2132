// Changes settings by the names and values that the element's properties have.
#pragma once

#include <string_view>

#include "core/settings.h"

namespace tonemap {

// `value` is written as in gst-launch-1.0, whatever the locale: 0.5, true, adaptive, <1,2,3> or <<1,2>,<3,4>>. An
// empty value is an empty list. Throws std::runtime_error, which names the setting and the cause, and then changes
// nothing.
void set_by_name(Settings& settings, std::string_view name, std::string_view value);

// These read a value in the same notation, for settings that the engines do not have. They throw std::runtime_error.
int integer_from(std::string_view text, int low, int high);
bool flag_from(std::string_view text);

}  // namespace tonemap
