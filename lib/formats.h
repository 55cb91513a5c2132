// Decides what the codes of a caller's frames mean, as the element does for caps.
#pragma once

#include "core/format/dolby.h"
#include "lib/image.h"
#include "lib/options.h"

namespace tonemap::lib {

struct Formats {
  VideoFormat input;
  VideoFormat output;
  bool has_transfer;  // false if the input's transfer function was guessed

  bool is_sdr_input() const;
};

// `dolby` may be null. Throws std::runtime_error if the colours do not suit a format.
Formats resolve_formats(const Image& input, const Image& output, const Options& options, const DolbyMetadata* dolby);

}  // namespace tonemap::lib
