#include "core/settings/lens.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <string>

namespace tonemap {
namespace {

constexpr double kRadiansPerDegree = std::numbers::pi / 180;
constexpr double kLitRadians = 80 * kRadiansPerDegree;  // the image circle of a fisheye ends soon after
constexpr Position kNowhere{std::numeric_limits<double>::quiet_NaN(), std::numeric_limits<double>::quiet_NaN()};

namespace exact {

double mul_add(double a, double b, double c) { return (a * b) + c; }
double reciprocal(double a) { return 1 / a; }
double inverse_root(double a) { return 1 / std::sqrt(a); }
double if_less(double a, double b, double then, double otherwise) { return a < b ? then : otherwise; }

#define TONEMAP_LANE_FUNCTION inline
#include "core/settings/lens-inl.h"
#undef TONEMAP_LANE_FUNCTION

}  // namespace exact

Projection<double> bent_radially(const LensMap<double>& map, double x, double y) {
  return exact::bend_radial(map, x, y, 1.0);
}

// Turns the axis `from` towards the axis `to`.
Matrix3 rotation(int from, int to, double radians) {
  Matrix3 matrix = diagonal({1, 1, 1});
  matrix[from][from] = matrix[to][to] = std::cos(radians);
  matrix[to][from] = std::sin(radians);
  matrix[from][to] = -matrix[to][from];
  return matrix;
}

// The projection onto a sensor that is tilted about its two axes.
Matrix3 sensor_tilt(double about_x, double about_y) {
  const Matrix3 turn = rotation(0, 2, about_y) * rotation(2, 1, about_x);
  return Matrix3{{{turn[2][2], 0, -turn[0][2]}, {0, turn[2][2], -turn[1][2]}, {0, 0, 1}}} * turn;
}

Position through(const Matrix3& homography, const Vector3& point) {
  const auto [x, y, scale] = homography * point;
  return scale > 0 ? Position{x / scale, y / scale} : kNowhere;
}

LensMap<double> map_of(const LensDistortion& distortion, bool is_fisheye, double reach_radians) {
  LensMap<double> map{.reach = is_fisheye ? reach_radians : std::pow(std::tan(reach_radians), 2),
                      .is_fisheye = is_fisheye};
  std::copy_n(distortion.coefficients.begin(), map.coefficients.size(), map.coefficients.begin());
  return map;
}

// How far from the axis a ray lands, at a focal length of 1, if the terms that are not radial are left out.
double bent_radius(const LensMap<double>& map, double radians) {
  if (map.is_fisheye) return exact::bend_fisheye(map, std::sin(radians), 0.0, std::cos(radians)).x;
  const double tangent = std::tan(radians);
  return (bent_radially(map, tangent, 0).x - bent_radially(map, -tangent, 0).x) / 2;
}

// The angle at which that radius stops growing.
double reach_of(const LensMap<double>& map, double most_radians) {
  constexpr int kSteps = 2048;
  double before = 0;
  for (int step = 1; step <= kSteps; ++step) {
    const double radius = bent_radius(map, most_radians * step / kSteps);
    if (!(radius > before)) return most_radians * (step - 1) / kSteps;
    before = radius;
  }
  return most_radians;
}

}  // namespace

LensDistortion lens_distortion_of(std::span<const double> coefficients) {
  constexpr double kLargestCoefficient = 1e6;
  constexpr std::array<std::size_t, 6> kCounts{0, 4, 5, 8, 12, 14};
  if (std::ranges::count(kCounts, coefficients.size()) == 0) {
    throw std::runtime_error("it has " + std::to_string(coefficients.size()) +
                             " coefficients, but fisheye takes 4, and radial 4, 5, 8, 12 or 14");
  }
  if (!std::ranges::all_of(coefficients, [](double own) { return std::abs(own) <= kLargestCoefficient; })) {
    throw std::runtime_error("each coefficient must be from -1e6 to 1e6");
  }
  LensDistortion distortion{.count = static_cast<int>(coefficients.size())};
  std::ranges::copy(coefficients, distortion.coefficients.begin());
  for (const auto& [reach, is_fisheye] :
       {std::pair{&distortion.radial_reach, false}, {&distortion.fisheye_reach, true}}) {
    *reach = reach_of(map_of(distortion, is_fisheye, *reach), *reach);
  }
  return distortion;
}

void check_lens(const Settings& settings) {
  if (settings.lens_model != LensModel::kNone && settings.lens_matrix.fx == 0) {
    throw std::runtime_error("lens-model needs lens-matrix=<fx,fy,cx,cy>");
  }
  if (settings.lens_model == LensModel::kFisheye && settings.lens_distortion.count > 4) {
    throw std::runtime_error("lens-distortion has " + std::to_string(settings.lens_distortion.count) +
                             " coefficients, but lens-model=fisheye takes 4");
  }
}

Lens::Lens(const Settings& settings, Size frame)
    : picture_(settings.lens_picture.empty() ? Rect{0, 0, frame.width, frame.height} : settings.lens_picture) {
  check_lens(settings);
  const LensDistortion& distortion = settings.lens_distortion;
  const bool is_fisheye = settings.lens_model == LensModel::kFisheye;
  reach_radians_ = is_fisheye ? distortion.fisheye_reach : distortion.radial_reach;
  map_ = map_of(distortion, is_fisheye, reach_radians_);

  const Size calibrated = settings.lens_size == Size{} ? picture_.size() : settings.lens_size;
  const double scale_x = static_cast<double>(picture_.width) / calibrated.width;
  const double scale_y = static_cast<double>(picture_.height) / calibrated.height;
  const auto& [fx, fy, cx, cy] = settings.lens_matrix;
  const Matrix3 camera{{{fx * scale_x, 0, picture_.x + ((cx + 0.5) * scale_x)},
                        {0, fy * scale_y, picture_.y + ((cy + 0.5) * scale_y)},
                        {0, 0, 1}}};
  const auto& [pan, tilt, roll] = settings.lens_view_degrees;
  const Matrix3 view = rotation(2, 0, pan * kRadiansPerDegree) * rotation(1, 2, tilt * kRadiansPerDegree) *
                       rotation(0, 1, roll * kRadiansPerDegree);
  map_.to_ray = view * inverse(camera * diagonal({settings.lens_zoom, settings.lens_zoom, 1}));
  map_.to_frame = camera * sensor_tilt(distortion.coefficients[12], distortion.coefficients[13]);
}

Position Lens::to_source(Position corrected) const {
  const auto [x, y, seen] = map_.is_fisheye ? exact::project<true>(map_, corrected.x, corrected.y)
                                            : exact::project<false>(map_, corrected.x, corrected.y);
  return seen > 0 ? Position{x, y} : kNowhere;
}

// Undoes the radial terms, and then the others by Newton's method.
Position Lens::undistorted(Position bent) const {
  constexpr int kRounds = 20;
  constexpr double kNudge = 1e-7;
  constexpr double kCloseEnough = 1e-9;
  Position at = bent;
  const double radius = std::hypot(bent.x, bent.y);
  if (radius > 0) {
    const double gain = std::tan(angle_at(radius)) / radius;
    at = {bent.x * gain, bent.y * gain};
  }
  for (int round = 0; round < kRounds; ++round) {
    const Projection<double> own = bent_radially(map_, at.x, at.y);
    const Position miss{bent.x - own.x, bent.y - own.y};
    if (std::hypot(miss.x, miss.y) < kCloseEnough) return own.seen > 0 ? at : kNowhere;
    const Projection<double> right = bent_radially(map_, at.x + kNudge, at.y);
    const Projection<double> below = bent_radially(map_, at.x, at.y + kNudge);
    const Matrix3 slopes{{{right.x - own.x, below.x - own.x, 0}, {right.y - own.y, below.y - own.y, 0}, {0, 0, 1}}};
    const Vector3 step = inverse(slopes) * Vector3{miss.x, miss.y, 0};
    at = {at.x + (kNudge * step[0]), at.y + (kNudge * step[1])};
  }
  return kNowhere;
}

// Inverts bent_radius() by bisection.
double Lens::angle_at(double radius) const {
  constexpr int kHalvings = 40;
  double radians = 0;
  for (int halving = 1; halving <= kHalvings; ++halving) {
    const double higher = radians + std::ldexp(reach_radians_, -halving);
    if (bent_radius(map_, higher) <= radius) radians = higher;
  }
  return radians;
}

Position Lens::to_corrected(Position source) const {
  const Position bent = through(inverse(map_.to_frame), {source.x, source.y, 1});
  if (!map_.is_fisheye) {
    const Position straight = undistorted(bent);
    return through(inverse(map_.to_ray), {straight.x, straight.y, 1});
  }
  const double radius = std::hypot(bent.x, bent.y);
  if (!(radius < bent_radius(map_, reach_radians_))) return kNowhere;
  const double radians = angle_at(radius);
  const double gain = radius > 0 ? std::sin(radians) / radius : 0;
  return through(inverse(map_.to_ray), {bent.x * gain, bent.y * gain, std::cos(radians)});
}

Rect Lens::lit_source_of(const Rect& corrected) const {
  constexpr int kCells = 8;
  const Matrix3 from_frame = inverse(map_.to_frame);
  const auto radius_at = [&](Position source) {
    const Position bent = through(from_frame, {source.x, source.y, 1});
    return std::hypot(bent.x, bent.y);
  };
  const double lit_radius = bent_radius(map_, std::min(reach_radians_, kLitRadians));
  Bounds bounds;
  double widest = 0;
  for (int node = 0; node < (kCells + 1) * (kCells + 1); ++node) {
    const int row = node / (kCells + 1);
    const Position source = to_source({corrected.x + (corrected.width * (node % (kCells + 1)) / double{kCells}),
                                       corrected.y + (corrected.height * row / double{kCells})});
    if (!(radius_at(source) <= lit_radius)) continue;
    bounds.add(source);
    widest = std::max(widest, radius_at(source));
  }
  // The corners of that rectangle reach further than the picture does, and perhaps out of the image circle. A row and
  // a column of cells at a time are taken off at the furthest one.
  constexpr double kSlack = 1.01;
  constexpr int kCuts = 32;
  Rect lit = bounds.within(picture_);
  const Size cut{ceil_div(lit.width, 2 * kCuts), ceil_div(lit.height, 2 * kCuts)};
  for (int round = 0; round < kCuts && lit.width > cut.width && lit.height > cut.height; ++round) {
    const auto corner_radius = [&](int corner) {
      return radius_at({static_cast<double>(corner % 2 == 0 ? lit.x : lit.right()),
                        static_cast<double>(corner < 2 ? lit.y : lit.bottom())});
    };
    const int furthest = std::ranges::max({0, 1, 2, 3}, {}, corner_radius);
    if (corner_radius(furthest) <= kSlack * widest) break;
    lit = {lit.x + (furthest % 2 == 0 ? cut.width : 0), lit.y + (furthest < 2 ? cut.height : 0), lit.width - cut.width,
           lit.height - cut.height};
  }
  return lit;
}

LensMap<float> Lens::map_from(const Matrix3& to_corrected) const {
  const auto narrow = [](const auto& from, auto& to) {
    std::ranges::transform(from, to.begin(), [](double own) { return static_cast<float>(own); });
  };
  LensMap<float> map{.reach = static_cast<float>(map_.reach), .is_fisheye = map_.is_fisheye};
  const Matrix3 to_ray = map_.to_ray * to_corrected;
  for (std::size_t row = 0; row < to_ray.size(); ++row) {
    narrow(to_ray[row], map.to_ray[row]);
    narrow(map_.to_frame[row], map.to_frame[row]);
  }
  narrow(map_.coefficients, map.coefficients);
  return map;
}

}  // namespace tonemap
