// Changes settings by the names and values that the element's properties have.
#pragma once

#include <string_view>

#include "core/settings.h"

namespace tonemap {

// `value` is written as in gst-launch-1.0, whatever the locale: 0.5, true, adaptive, <1,2,3> or <<1,2>,<3,4>>.
// Throws std::runtime_error, which names the setting and the cause, and then changes nothing.
void set_by_name(Settings& settings, std::string_view name, std::string_view value);

}  // namespace tonemap
