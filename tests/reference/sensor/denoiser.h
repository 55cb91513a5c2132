// Denoising of one plane of codes, frame after frame.
#pragma once

#include <utility>

#include "tests/reference/picture.h"

namespace reference {

// A sample of a plane that is mirrored at its edges, so that a mosaic keeps its colours.
double mirrored_at(const Plane& plane, int x, int y);

// The value that so many sixteenths of `values` lie below.
double rank_of(std::vector<double> values, int sixteenths);

class Denoiser {
 public:
  struct Kind {
    int bits;
    int site_step;     // between samples of one colour
    int green_parity;  // of x + y in a mosaic
    bool drifts;
    bool is_video;
  };

  explicit Denoiser(Kind kind) : kind_(kind) {}

  // Measures a frame's noise, and returns whether it takes the frame for a cut.
  bool measure(const Plane& codes);

  // Returns the frame that was measured, denoised and not rounded.
  Plane filter(const Plane& codes, bool is_cut, double strength, double nudge);

 private:
  struct Block {
    double mean;
    double variance;
    double fine_variance;
    double change_variance;
    double fine_change;
    double mean_change;
    double smear;
  };

  double old_at(const Plane& history, int x, int y) const;
  void find_pan(const Plane& codes);
  Block block_at(const Plane& codes, int left, int top) const;
  std::vector<Block> blocks_of(const Plane& codes) const;
  static double patchy_variance(const std::vector<Block>& blocks, double least, double most);
  void fit_groups(std::vector<Block> blocks, bool is_cut);
  double variance_at(double code) const;
  void follow(const Plane& codes, double strength);
  Plane smoothed(double strength) const;

  Kind kind_;
  Plane estimates_;
  Plane shares_;  // the variance of each estimate, over that of a frame's noise
  std::pair<int, int> pan_;
  double nudge_ = 0;  // see EdgeNudge::cleaned
  double offset_ = 0;
  double smear_ = 0;
  std::vector<std::pair<double, double>> groups_;  // a code, and the variance there
};

}  // namespace reference
