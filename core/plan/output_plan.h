// What the output's transfer asks of a frame.
#pragma once

#include "core/engine.h"
#include "core/pixel/pixel_params.h"

namespace tonemap {

// How light reaches the output.
enum class OutputRange : std::uint8_t {
  kSdr,
  kSdrInHdr,    // an SDR picture, with its white at reference-white
  kCodesInHdr,  // the same, of a picture that is made as codes: by a palette, or by equalisation
  kHdr,         // light above white is kept, up to target-peak
};

// Never kAuto.
Method resolve_method(const Settings& settings, const VideoFormat& input, const Colorimetry& output);

// The peak of the display that the output's signal is made for. It is target-peak, except that HLG which is only
// converted stays relative to the display that it was decoded for.
double signal_peak_nits(const Settings& settings, const Colorimetry& input, const Colorimetry& output);

double output_white_nits(const Settings& settings);

EncodeParams plan_encoding(const Settings& settings, const Colorimetry& output, OutputRange range, bool is_counts);

// Whether every signal of the output's transfer lies within target-peak.
bool spans_whole_signal(const Settings& settings, const Colorimetry& output);

// The code of a grey at reference-white, from 0 to 1.
float white_code(const Settings& settings, const Colorimetry& output);

}  // namespace tonemap
