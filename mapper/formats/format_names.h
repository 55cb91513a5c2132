// The names of pixel formats, as FFmpeg and GStreamer spell them.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "core/format/pixel_format.h"

namespace tonemap {

struct NamedFormat {
  const PixelFormat* pixels = nullptr;
  bool implies_full_range = false;  // as FFmpeg's yuvj formats do
};

// It changes ASCII letters only, so that the locale has no say.
std::string lower_case(std::string_view name);

// Case does not matter, and a final "le" may be left out. `pixels` is null for an unknown name.
NamedFormat find_format(std::string_view name);

// Throws std::runtime_error for an unknown name.
NamedFormat format_named(std::string_view name);

// Every name that find_format() takes, in lower case.
const std::map<std::string, NamedFormat>& formats_by_name();

}  // namespace tonemap
