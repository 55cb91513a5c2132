// Codes, signals and light. A value is a code scaled to 0 to 1, or for chroma to -0.5 to 0.5.
#pragma once

#include "tests/reference/picture.h"

namespace reference {

using Matrix = std::array<Rgb, 3>;

double dot(const Rgb& a, const Rgb& b);
Rgb times(const Matrix& matrix, const Rgb& rgb);
Rgb scaled(const Rgb& rgb, double factor);
Rgb clipped(const Rgb& rgb);
Rgb luminance_weights(const Gamut& gamut);
Rgb luma_weights(const Encoding& encoding);

// For gamuts with the same white.
Matrix gamut_conversion(const Gamut& from, const Gamut& to);

double pq_signal(double nits);
double pq_nits(double signal);

inline bool is_sdr(const Encoding& encoding) {
  return encoding.curve == Curve::kPower || encoding.curve == Curve::kSrgb;
}

// The highest signal that still gives more light.
double top_signal(const Encoding& encoding);

// Light is in units of reference white.
Rgb light_of(const Rgb& signal, const Encoding& encoding, double white_nits);
Rgb signal_of(const Rgb& light, const Encoding& encoding, double white_nits);

// For a display of this peak. A colour that HLG cannot reach is dimmed.
Rgb hlg_signal(const Rgb& nits, const Gamut& gamut, double peak_nits);
Rgb hlg_nits(const Rgb& signal, const Gamut& gamut, double peak_nits);

Picture values_of(const Picture& codes, const Encoding& encoding);
// Not rounded, but limited to what the format can hold.
Picture codes_of(const Picture& values, const Encoding& encoding);

// With `interpolates` false, every pixel takes the chroma of its block.
Image signals_of(const Picture& values, const Encoding& encoding, bool interpolates = true);
Picture values_of(const Image& signals, const Encoding& encoding);

}  // namespace reference
