// The front end for raw cameras, with the levels and gains that the options give. It estimates neither.
#pragma once

#include "tests/reference/color.h"
#include "tests/reference/options.h"

namespace reference {

class FrontEnd {
 public:
  FrontEnd(const Encoding& input, const Options& options);

  // Whether the options make grey counts those of a light sensor.
  bool has_levels() const { return has_levels_; }

  double decompanded(double code) const;

  // The level of white-level: 1, but under `adaptive` the factor by which companding extends the range.
  double top_level(const std::string& method) const { return method == "adaptive" ? extension() : 1; }

  // 0 at black-level and 1 at white-level.
  double normalised(double counts) const { return (counts - black_) / (white_ - black_); }

  // Of linear RGB, given as values.
  Rgb balanced(const Rgb& values) const;

  // Balanced linear RGB. With `interpolates` false, every pixel has the colours of its 2x2 block.
  Image developed(const Plane& values, bool interpolates) const;

 private:
  double extension() const;

  Encoding input_;
  bool has_levels_;
  double top_code_;
  std::vector<double> knees_;
  double black_;
  double white_;
  std::vector<double> gains_;
};

}  // namespace reference
