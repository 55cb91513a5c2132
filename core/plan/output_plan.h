// Plans the encoding for the output's transfer function.
#pragma once

#include "core/pixel/pixel_params.h"
#include "core/plan/stream.h"
#include "core/settings/settings.h"

namespace tonemap {

// How the picture's range relates to the output's.
enum class OutputRange : std::uint8_t {
  kSdr,
  kSdrInHdr,    // an SDR picture, with its white at reference-white
  kCodesInHdr,  // like kSdrInHdr, for a picture that a palette or equalisation renders as codes
  kHdr,         // light above white is kept, up to target-peak
};

// The palette that colours the picture. It is kGray if there is none.
Palette palette_of(const Settings& settings, const VideoFormat& input);
OutputRange output_range(const Settings& settings, const StreamPlan& stream);

// The method that applies to this stream. It replaces kAuto by a real one.
Method resolve_method(const Settings& settings, const VideoFormat& input, const Colorimetry& output);

// The peak of the display that the output signal is encoded for. This is target-peak, except that HLG to HLG without
// tone mapping keeps the nominal peak that it was decoded with.
double signal_peak_nits(const Settings& settings, const Colorimetry& input, const Colorimetry& output);

double output_white_nits(const Settings& settings);

EncodeParams plan_encoding(const Settings& settings, const Colorimetry& output, OutputRange range, bool is_counts);

// Whether every signal of the output's transfer lies within target-peak.
bool spans_whole_signal(const Settings& settings, const Colorimetry& output);

// The code of a grey at reference-white, from 0 to 1.
float white_code(const Settings& settings, const Colorimetry& output);

}  // namespace tonemap
