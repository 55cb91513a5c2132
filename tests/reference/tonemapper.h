// The whole element.
#pragma once

#include <optional>
#include <string>

#include "tests/reference/color.h"
#include "tests/reference/profile.h"

namespace reference {

class Tonemapper {
 public:
  Tonemapper(const Encoding& input, const Encoding& output, const Options& options);

  // Codes in, unrounded codes out. It finds no cuts; for a new scene, make a new one.
  // `bin_nudge`, in bins, moves the steps of `equalize`, to show what a sample on the edge of a bin may become.
  Picture process(const Picture& codes, double seconds_since_previous = 0, double bin_nudge = 0);

  // Input luminance in units of reference white, with each pixel taking the chroma of its block.
  Plane block_levels(const Picture& codes) const;

 private:
  Image lights(const Picture& values, bool interpolates) const;
  Plane levels(const Image& light) const;
  Rgb corrected(const Rgb& light) const;
  Rgb encoded(const Rgb& light) const;
  Rgb plain(const Rgb& light, double gain) const;
  Rgb scaled_sdr(const Rgb& rgb, double level, double luminance) const;
  Rgb rolled_off(const Rgb& rgb, double luminance, double brightness) const;
  Image equalized(const Image& light, double bin_nudge) const;
  Image curved(const Image& light, const Plane& sampled_levels, double seconds);
  void grade(const Image& light, Image& signals) const;
  bool keeps_signal() const;
  bool keeps_layout() const;

  Encoding input_;
  Encoding output_;
  Options options_;
  std::string method_;
  Source source_;
  double exposure_gain_;
  Matrix conversion_;
  Rgb output_weights_;
  Rgb balance_;
  double saturation_;
  Toner toner_;
  std::optional<Profile> profile_;
  std::vector<double> thumbnail_;
};

}  // namespace reference
