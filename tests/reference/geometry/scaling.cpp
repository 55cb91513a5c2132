#include "tests/reference/geometry/scaling.h"

#include <algorithm>
#include <cmath>

namespace reference {
namespace {

// Equation 8 of Mitchell and Netravali, "Reconstruction filters in computer graphics".
double cubic(double x, double b, double c) {
  if (x < 1) return (((12 - (9 * b) - (6 * c)) * x * x * x) + ((-18 + (12 * b) + (6 * c)) * x * x) + 6 - (2 * b)) / 6;
  if (x >= 2) return 0;
  return (((-b - (6 * c)) * x * x * x) + (((6 * b) + (30 * c)) * x * x) + (((-12 * b) - (48 * c)) * x) + (8 * b) +
          (24 * c)) /
         6;
}

double weight_of(Filter filter, double x) {
  if (filter == Filter::kLight) return (cubic(x, 0, 0) + std::max(1 - x, 0.0)) / 2;
  return filter == Filter::kMitchell ? cubic(x, 1.0 / 3, 1.0 / 3) : cubic(x, 0, 0.5);
}

int rounded_up(int value, int divisor) { return (value + divisor - 1) / divisor; }

// Comes out transposed, so that two calls do both directions.
Plane resampled_rows(const Plane& plane, const Sampling& from, int start, int length, const Sampling& to,
                     int new_length, Filter filter) {
  const double ratio = static_cast<double>(length) / new_length;
  const int fields = from.fields;
  const double width = fields * std::max<double>(from.step, to.step * ratio);
  // Pixels that stay where they are are not blurred.
  if (filter == Filter::kMitchell && length == new_length && to.step == 1) filter = Filter::kCatmullRom;
  return Plane::of(plane.height, rounded_up(new_length, to.step), [&](int y, int x) {
    // The field's samples whose pixels touch the crop.
    const int field = (start + x) % fields;
    const int end = std::min(rounded_up(rounded_up(start + length - field, fields), from.step),
                             rounded_up(plane.width - field, fields));
    const int begin = std::min(rounded_up(start - field, fields) / from.step, end - 1);
    const auto index = [&](int sample) { return (sample * fields) + field; };
    double centre = start + (to.place(x) * ratio);
    if (filter != Filter::kLight) {
      centre = std::clamp(centre, from.place(index(begin)) - (width / 2), from.place(index(end - 1)) + (width / 2));
    }
    const int nearest = static_cast<int>(centre) / (fields * from.step);
    const int reach = static_cast<int>(2 * width / (fields * from.step)) + 2;
    double total = 0;
    double weights = 0;
    for (int sample = std::max(begin, nearest - reach); sample < std::min(end, nearest + reach + 1); ++sample) {
      const double weight = weight_of(filter, std::abs(from.place(index(sample)) - centre) / width);
      total += weight * plane.at(index(sample), y);
      weights += weight;
    }
    return total / weights;
  });
}

}  // namespace

// H.262 puts interlaced chroma where progressive, centred chroma would be.
double Sampling::place(int index) const { return (step * index) + (fields == 2 ? step / 2.0 : first); }

std::array<Sampling, 2> samplings_of(const Encoding& encoding, std::size_t component) {
  const int fields = encoding.interlaced ? 2 : 1;
  if (component != 1 && component != 2) return {{{}, {.fields = fields}}};
  return {{{encoding.chroma_step_x, encoding.cosited_x ? 0.5 : encoding.chroma_step_x / 2.0},
           {encoding.chroma_step_y, encoding.cosited_y ? 0.5 : encoding.chroma_step_y / 2.0, fields}}};
}

Plane resampled(const Plane& plane, const std::array<Sampling, 2>& from, const Region& region,
                const std::array<Sampling, 2>& to, int width, int height, Filter filter) {
  return resampled_rows(resampled_rows(plane, from[0], region.x, region.width, to[0], width, filter), from[1], region.y,
                        region.height, to[1], height, filter);
}

Plane resampled_light(const Plane& plane, const Region& region, int width, int height, bool interlaced) {
  const auto pixels = samplings_of({.interlaced = interlaced}, 0);
  return resampled(plane, pixels, region, pixels, width, height, Filter::kLight);
}

Picture resampled_values(const Picture& values, const Encoding& from, const Region& region, const Encoding& to,
                         int width, int height, Filter filter, double top) {
  constexpr double kLeastWeight = 1e-4;
  constexpr double kMargin = 1.0 / 6;  // the room that the engines' scratch codes have beyond black and white
  const Plane& alpha = values[3];
  Picture result;
  for (const std::size_t index : {3, 0, 1, 2}) {
    Plane plane = values[index];
    if (plane.cells.empty()) continue;
    if (index < 3) alpha.each([&](int x, int y) { plane.at(x, y) *= alpha.at(x, y) + kLeastWeight; });
    result[index] = resampled(plane, samplings_of(from, index), region, samplings_of(to, index), width, height, filter);
    if (index == 3) continue;
    result[3].each([&](int x, int y) {
      double& value = result[index].at(x, y);
      value =
          std::clamp(value / (std::max(result[3].at(x, y), 0.0) + kLeastWeight), -kMargin * top, (1 + kMargin) * top);
    });
  }
  return result;
}

}  // namespace reference
