#include "tests/reference/geometry/lens.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <utility>

#include "tests/reference/color.h"
#include "tests/reference/geometry/framing.h"

namespace reference {
namespace {

using Place = std::complex<double>;

class LensView {
 public:
  LensView(const Options& options, Framing framing)
      : framing_(std::move(framing)),
        is_fisheye_(options.text("lens-model") == "fisheye"),
        matrix_(numbers_in(options.text("lens-matrix"))),
        k_(numbers_in(options.text("lens-distortion"))),
        view_(numbers_in(options.text("lens-view"))),
        zoom_(options.number("lens-zoom")) {
    k_.resize(8);
    view_.resize(3);
    const double most = is_fisheye_ ? 3.14 : 1.57;
    for (int step = 1; step <= 2048 && radius_at(most * step / 2048) > radius_at(reach_); ++step) {
      reach_ = most * step / 2048;
    }
  }

  // Where a place of the output lies in the input, and whether the lens sees it.
  std::pair<Place, bool> source_of(Place output) const {
    const Place corrected = in_crop(output);
    Place across_down{(corrected.real() - 0.5 - matrix_[2]) / (zoom_ * matrix_[0]),
                      (corrected.imag() - 0.5 - matrix_[3]) / (zoom_ * matrix_[1])};
    const auto turn = [&](int axis) { return std::polar(1.0, view_[axis] * std::numbers::pi / 180); };
    across_down *= turn(2);
    const Place down_ahead = Place(across_down.imag(), 1) * turn(1);
    const Place ahead_across = Place(down_ahead.imag(), across_down.real()) * turn(0);
    const Place sideways{ahead_across.imag(), down_ahead.real()};
    const double angle = std::atan2(std::abs(sideways), ahead_across.real());
    Place bent = std::polar(1.0, std::arg(sideways)) * radius_at(angle);
    if (!is_fisheye_) {
      const Place flat = sideways / ahead_across.real();
      const double x = flat.real();
      const double y = flat.imag();
      bent += Place((2 * k_[2] * x * y) + (k_[3] * (std::norm(flat) + (2 * x * x))),
                    (k_[2] * (std::norm(flat) + (2 * y * y))) + (2 * k_[3] * x * y));
    }
    return {{(matrix_[0] * bent.real()) + matrix_[2] + 0.5, (matrix_[1] * bent.imag()) + matrix_[3] + 0.5},
            angle < reach_};
  }

 private:
  double radius_at(double angle) const {
    const double own = is_fisheye_ ? angle : std::tan(angle);
    const auto series = [&](std::initializer_list<int> terms) {
      double sum = 1;
      for (int power = 2; const int term : terms) sum += k_[term] * std::pow(own, std::exchange(power, power + 2));
      return sum;
    };
    return own * (is_fisheye_ ? series({0, 1, 2, 3}) : series({0, 1, 4}) / series({5, 6, 7}));
  }

  Place in_crop(Place output) const {
    const auto& [crop, direction, fill, width, height, placement, rendered_width, rendered_height] = framing_;
    double x = (output.real() - placement.x) / placement.width;
    double y = (output.imag() - placement.y) / placement.height;
    if (direction.starts_with("90") || direction.starts_with("u")) std::swap(x, y);
    if (direction == "180" || direction == "ur-ll" || direction == "horiz" || direction == "90l") x = 1 - x;
    if (direction == "180" || direction == "ur-ll" || direction == "vert" || direction == "90r") y = 1 - y;
    return {crop.x + (x * crop.width), crop.y + (y * crop.height)};
  }

  Framing framing_;
  bool is_fisheye_;
  std::vector<double> matrix_;
  std::vector<double> k_;
  std::vector<double> view_;
  double zoom_;
  double reach_ = 0;
};

// The sites of one field of a plane.
struct Sites {
  Place first;
  Place step;
  bool is_cubic;

  Place at(int x, int y) const { return first + Place(x * step.real(), y * step.imag()); }
};

std::vector<double> kernel_weights(int samples, double centre, double ratio, bool is_cubic) {
  const double width = std::max(1.0, std::min(ratio, (2 * ratio) - 1.4));
  std::vector<double> weights(samples);
  for (int index = 0; index < samples; ++index) {
    const double d = std::abs(index - std::clamp(centre, -0.5, samples - 0.5)) / width;
    const double cubic =
        d < 1 ? 1 - (2.5 * d * d) + (1.5 * d * d * d) : 2 - (4 * d) + (2.5 * d * d) - (0.5 * d * d * d);
    if (d < (is_cubic ? 2 : 1)) weights[index] = is_cubic ? cubic : 1 - d;
  }
  return weights;
}

// The code of one sample, and the share of it that is not the fill colour.
std::pair<double, double> sample_of(const Plane& field, const Sites& sites, const LensView& view, Place frame, int x,
                                    int y) {
  const auto [place, is_seen] = view.source_of(sites.at(x, y));
  const Place corner = view.source_of(sites.at(x / 2 * 2, y / 2 * 2)).first;
  const Place right = view.source_of(sites.at((x / 2 * 2) + 1, y / 2 * 2)).first - corner;
  const Place below = view.source_of(sites.at(x / 2 * 2, (y / 2 * 2) + 1)).first - corner;
  const Place per_pixel_right = right / sites.step.real();
  const Place per_pixel_below = below / sites.step.imag();
  const double inside = std::min(
      std::min(place.real(), frame.real() - place.real()) / std::hypot(per_pixel_right.real(), per_pixel_below.real()),
      std::min(place.imag(), frame.imag() - place.imag()) / std::hypot(per_pixel_right.imag(), per_pixel_below.imag()));
  if (!is_seen || inside <= -0.5) return {0, 0};
  const auto across = kernel_weights(field.width, (place - sites.first).real() / sites.step.real(),
                                     std::hypot(right.real(), below.real()) / sites.step.real(), sites.is_cubic);
  const auto down = kernel_weights(field.height, (place - sites.first).imag() / sites.step.imag(),
                                   std::hypot(right.imag(), below.imag()) / sites.step.imag(), sites.is_cubic);
  double sum = 0;
  double total = 0;
  for (int row = 0; row < field.height; ++row) {
    for (int column = 0; down[row] != 0 && column < field.width; ++column) {
      sum += down[row] * across[column] * field.at(column, row);
      total += down[row] * across[column];
    }
  }
  return {sum / total, std::min(inside + 0.5, 1.0)};
}

Sites sites_of(const Encoding& output, bool is_chroma, int field) {
  const int step_x = is_chroma ? output.chroma_step_x : 1;
  const int step_y = is_chroma ? output.chroma_step_y : 1;
  const double progressive_y = output.cosited_y ? 0 : 0.5;
  const double in_block_y = output.interlaced ? 0.5 + field : progressive_y;
  return {{step_x == 2 && !output.cosited_x ? 1 : 0.5, 0.5 + field + (step_y == 2 ? in_block_y : 0)},
          {1.0 * step_x, step_y * (output.interlaced ? 2.0 : 1.0)},
          step_x == 1};
}

}  // namespace

Picture through_lens(const Picture& rendered, const Encoding& output, const Options& options) {
  const Framing framing(options, output, rendered[0].width, rendered[0].height);
  const LensView view(options, framing);
  const int fields = output.interlaced ? 2 : 1;
  Picture result = codes_of(values_of(Image(framing.width, framing.height, framing.fill), output), output);
  for (int index = 0; index < 3 * fields; ++index) {
    const Plane& whole = rendered.at(index / fields);
    const int first_row = index % fields;
    const Plane field = Plane::of(whole.width, (whole.height - first_row + fields - 1) / fields,
                                  [&](int x, int y) { return whole.at(x, (y * fields) + first_row); });
    const Sites sites = sites_of(output, index >= fields, first_row);
    Plane& plane = result.at(index / fields);
    plane.each([&](int x, int y) {
      const Place site = sites.at(x, y / fields);
      const bool is_placed = framing.placement.holds(std::min(static_cast<int>(site.real()), framing.width - 1),
                                                     std::min(static_cast<int>(site.imag()), framing.height - 1));
      if (y % fields != first_row || !is_placed) return;
      const auto [code, share] =
          sample_of(field, sites, view, {1.0 * rendered[0].width, 1.0 * rendered[0].height}, x, y / fields);
      plane.at(x, y) =
          std::clamp(std::lerp(plane.at(x, y), code, share), 0.0, output.bits == 0 ? 1 : std::exp2(output.bits) - 1);
    });
  }
  return result;
}

}  // namespace reference
