// A lens: where each place of the corrected picture lies in the frame that the camera gave. The models are those of
// OpenCV's calib3d, after Brown (1966) and Kannala and Brandt (2006).
#pragma once

#include <array>
#include <numbers>
#include <span>

#include "core/settings/settings.h"

namespace tonemap {

template <class F>
struct Projection {
  F x;
  F y;
  F seen;  // 1, or 0 beyond the angle where the model folds back
};

// The numbers of core/settings/lens-inl.h: floats for the engines, and doubles for single points.
template <class Real>
struct LensMap {
  using Matrix = std::array<std::array<Real, 3>, 3>;

  Matrix to_ray;    // from a place in the corrected picture
  Matrix to_frame;  // from the distorted place at a focal length of 1
  std::array<Real, 12> coefficients;
  Real reach;  // for a fisheye the largest angle, and else the square of its tangent
  bool is_fisheye;

  bool operator==(const LensMap&) const = default;
};

// Places count from the corner of the frame, in the corrected picture too.
class Lens {
 public:
  // The settings must have a model. Throws as check_lens() does.
  Lens(const Settings& settings, Size frame);

  // Both give NaN for a place that the other picture does not have.
  Position to_source(Position corrected) const;
  Position to_corrected(Position source) const;

  // A rectangle around what a part of the corrected picture shows, without what lies too far from the axis to be lit.
  Rect lit_source_of(const Rect& corrected) const;

  // For other coordinates, which `to_corrected` takes to those of the corrected picture.
  LensMap<float> map_from(const Matrix3& to_corrected) const;

  const Rect& picture() const { return picture_; }
  bool operator==(const Lens&) const = default;

 private:
  double angle_at(double radius) const;
  Position undistorted(Position bent) const;

  Rect picture_;
  LensMap<double> map_{};
  double reach_radians_;
};

// Throws std::runtime_error unless there are 0, 4, 5, 8, 12 or 14 coefficients of a sane size.
LensDistortion lens_distortion_of(std::span<const double> coefficients);

// Throws std::runtime_error, which names the properties, if they do not suit lens-model.
void check_lens(const Settings& settings);

}  // namespace tonemap
