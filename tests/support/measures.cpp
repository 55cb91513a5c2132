#include "tests/support/measures.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace test {

double mean(const Plane& plane) {
  return std::reduce(plane.cells.begin(), plane.cells.end()) / static_cast<double>(plane.cells.size());
}

double deviation(const Plane& plane) {
  const double centre = mean(plane);
  return std::sqrt(
      mean(Plane::of(plane.width, plane.height, [&](int x, int y) { return std::pow(plane.at(x, y) - centre, 2); })));
}

double percentile(const Plane& plane, double percent) {
  std::vector<double> values = plane.cells;
  const auto place = values.begin() + std::lround(percent / 100 * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, place);
  return *place;
}

Plane crop(const Plane& plane, const reference::Region& region) {
  return Plane::of(region.width, region.height, [&](int x, int y) { return plane.at(region.x + x, region.y + y); });
}

Plane reduced(const Plane& plane, int factor) {
  return Plane::of(plane.width / factor, plane.height / factor,
                   [&](int x, int y) { return mean(crop(plane, {x * factor, y * factor, factor, factor})); });
}

Plane difference(const Plane& a, const Plane& b) {
  if (a.width != b.width || a.height != b.height) throw std::runtime_error("The planes differ in size");
  return Plane::of(a.width, a.height, [&](int x, int y) { return std::abs(a.at(x, y) - b.at(x, y)); });
}

double largest_difference(const Picture& a, const Picture& b) {
  double largest = 0;
  for (std::size_t index = 0; index < a.size(); ++index) {
    for (const double gap : difference(a[index], b[index]).cells) largest = std::max(largest, gap);
  }
  return largest;
}

testing::AssertionResult matches(const Picture& actual, const std::vector<Picture>& references, const Video& video,
                                 int most_codes) {
  const double codes_per_step = std::exp2(std::max(video.encoding().bits - 10, 0));
  const double unit = video.encoding().bits == 0 ? 255 : 1;
  int samples = 0;
  int beyond_one = 0;
  double worst = 0;
  std::string where;
  for (std::size_t index = 0; index < actual.size(); ++index) {
    actual[index].each([&](int x, int y) {
      double low = HUGE_VAL;
      double high = -HUGE_VAL;
      for (const Picture& reference : references) {
        low = std::min(low, std::round(unit * reference[index].at(x, y)));
        high = std::max(high, std::round(unit * reference[index].at(x, y)));
      }
      const double code = std::round(unit * actual[index].at(x, y));
      const double error = std::max(low - code, code - high) / codes_per_step;
      ++samples;
      beyond_one += error > 1 ? 1 : 0;
      if (error <= std::max(worst, 1.0)) return;
      worst = error;
      where = (testing::Message() << " plane " << index << " at " << x << "," << y << " is " << code << ", not " << low)
                  .GetString();
    });
  }
  // A small frame may have its share of one.
  if (worst <= most_codes && beyond_one <= (samples + 999) / 1000) return testing::AssertionSuccess();
  return testing::AssertionFailure() << beyond_one << " of " << samples
                                     << " samples are off by more than 1, the worst by " << worst << ":" << where;
}

}  // namespace test
