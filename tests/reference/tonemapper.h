// The whole element.
#pragma once

#include <optional>
#include <string>

#include "tests/reference/color.h"
#include "tests/reference/geometry/framing.h"
#include "tests/reference/profile.h"
#include "tests/reference/sensor/cleaning.h"
#include "tests/reference/sensor/sensor.h"

namespace reference {

// Tiny changes that show what becomes of a sample whose value is ill-conditioned.
struct EdgeNudge {
  // Shifts of log10(luminance), for a sample that lies on the edge of its bin.
  double counted = 0;          // as the histogram is filled
  double shown = 0;            // as a pixel's bin is looked up
  double cleaned = 0;          // is added wherever cleaning rounds a number, or compares it with a threshold
  bool tabulates = false;      // the curve is read from straight lines between its nodes, which round off its corners
  bool rounds_scaled = false;  // SDR is rounded to 16-bit codes between scaling and shading
};

class Tonemapper {
 public:
  Tonemapper(const Encoding& input, const Encoding& output, const Options& options);

  // Codes in, unrounded codes out. It finds no cuts; for a new scene, make a new one.
  Picture process(const Picture& codes, double seconds_since_previous = 0, EdgeNudge nudge = {});

  // Input luminance in units of reference white, with each pixel taking the chroma of its block.
  Plane block_levels(const Picture& codes) const;

 private:
  Tonemapper(const Options& options, const Encoding& input, const Encoding& output, Cleaner cleaner);

  // The part of a picture of values that is shaded.
  struct Shaded {
    Picture values;
    Encoding encoding;
    Region part;
  };

  Image lights(const Picture& values, const Encoding& sampling, bool interpolates) const;
  Plane levels(const Image& light) const;
  bool is_grey_sensor() const { return input_.curve == Curve::kCounts && !input_.is_mosaic; }
  bool is_linear_rgb() const { return input_.model == Model::kRgb && input_.curve == Curve::kLinear; }
  Plane on_axis(Plane levels) const;
  Rgb corrected(const Rgb& light) const;
  Rgb encoded(const Rgb& light) const;
  Rgb rendered(const Rgb& light) const;
  Rgb clipped_light(const Rgb& light, double gain) const;
  Rgb scaled_sdr(const Rgb& rgb, double level, double luminance) const;
  Rgb rolled_off(const Rgb& rgb, double luminance, double brightness, double look) const;
  Plane visible(Plane levels) const;  // -1 where the output is transparent
  Image equalized(const Image& light, const Image& measured_light, EdgeNudge nudge) const;
  Image curved(const Image& light, const Plane& sampled_levels, double seconds, EdgeNudge nudge);
  void grade(const Image& light, const Framing& framing, Image& signals) const;
  Image signals_in(const Shaded& measured, const Shaded& shaded, const Framing& framing, double seconds,
                   EdgeNudge nudge);
  Rgb shown_light(const Rgb& signal) const;
  Rgb signal_of_shown(const Rgb& light) const;
  void scale_light(Image& signals, Plane& alpha, const Region& crop, const Framing& framing) const;
  Picture scaled_values(const Image& signals, const Region& crop, const Framing& framing) const;
  Picture sited_values(const Image& signals, const Encoding& source) const;
  Picture drawn(const Shaded& input, const Framing& framing, double seconds, EdgeNudge nudge);
  bool keeps_signal() const;
  bool keeps_layout() const;

  Cleaner cleaner_;
  Encoding input_;
  Encoding output_;
  Options options_;
  std::string method_;
  Source source_;
  bool promotes_;       // SDR codes are made first, and then put into an HDR signal
  double output_peak_;  // see Toner
  double exposure_gain_;
  Matrix conversion_;
  Rgb output_weights_;
  Rgb balance_;
  double saturation_;
  FrontEnd front_end_;
  Rgb input_weights_;
  Toner toner_;
  std::optional<Profile> profile_;
  std::vector<double> thumbnail_;
  Region metered_;  // of the present frame, in its crop
  Plane alpha_;     // of the present frame, if the output keeps it
};

}  // namespace reference
