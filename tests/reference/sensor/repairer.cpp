#include "tests/reference/sensor/repairer.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "tests/reference/sensor/denoiser.h"

namespace reference {
namespace {

// Just beyond an edge, the mirror image is taken from two samples further in.
double extended_at(const Plane& codes, int x, int y) {
  const auto skipping = [](int index, int length) { return index + (index == length ? 2 : 0) - (index == -1 ? 2 : 0); };
  return mirrored_at(codes, skipping(x, codes.width), skipping(y, codes.height));
}

double middle_of_eight(const std::vector<double>& sorted) { return (sorted[3] + sorted[4]) / 2; }

// Where a line that is fitted to a column's neighbourhood passes that column, whose own height is 0.
double trend_at(const std::vector<double>& steps, const std::vector<bool>& is_edge, int column, int step,
                double reach) {
  std::vector<std::array<double, 2>> points{{0, 0}};
  for (const int side : {-1, 1}) {
    double height = 0;
    for (int count = 1; count < reach; ++count) {
      const int from = side > 0 ? column + ((count - 1) * step) : column - (count * step);
      if (from < 0 || from >= std::ssize(steps) || is_edge[from]) break;
      height += side * steps[from];
      points.push_back({1.0 * side * count, height});
    }
  }
  if (points.size() < 3) return 0;
  const auto mean = [&](const auto& term) {
    double total = 0;
    double weights = 0;
    for (const auto& [place, height] : points) {
      const double weight = std::pow(1 - std::pow(place / reach, 2), 2);
      total += weight * term(place, height);
      weights += weight;
    }
    return total / weights;
  };
  const double centre = mean([](double place, double) { return place; });
  const double slope = mean([&](double place, double height) { return (place - centre) * height; }) /
                       mean([&](double place, double) { return std::pow(place - centre, 2); });
  return mean([](double, double height) { return height; }) - (slope * centre);
}

}  // namespace

std::vector<double> Repairer::neighbours(const Plane& codes, int x, int y) const {
  std::vector<double> others;
  for (int tap = 0; tap < 9; ++tap) {
    if (tap != 4) others.push_back(extended_at(codes, x + (((tap % 3) - 1) * step_), y + (((tap / 3) - 1) * step_)));
  }
  std::ranges::sort(others);
  return others;
}

bool Repairer::stands_out(const Plane& codes, int x, int y) const {
  const std::vector<double> others = neighbours(codes, x, y);
  const double own = codes.at(x, y);
  const double median = middle_of_eight(others);
  const double nearest = std::clamp(own, others.front(), others.back());
  const bool is_at_end = own <= nearest / 2 || own == top_code_;
  if (std::abs(own - nearest) <= 2 + (is_at_end ? 0 : std::abs(nearest - median))) return false;
  // The ring of the other colours in a mosaic, and else the ring two samples away.
  const int ring = step_ == 2 ? 1 : 2;
  for (int tap = 0; tap < 25; ++tap) {
    const int across = (tap % 5) - 2;
    const int down = (tap / 5) - 2;
    if (std::max(std::abs(across), std::abs(down)) != ring) continue;
    const double usual = step_ == 2 ? middle_of_eight(neighbours(codes, x + across, y + down)) : median;
    if ((extended_at(codes, x + across, y + down) - usual) / (own - median) >= (step_ == 2 ? 0.5 : 0.9)) return false;
  }
  return true;
}

void Repairer::measure_columns(const Plane& codes, Lines& lines) const {
  const double share = 1.0 / std::min(frames_, 32);
  const auto phase = static_cast<int>(std::fmod((frames_ - 1) * std::numbers::phi, 1) * codes.height);
  lines.steps.resize(std::max(codes.width - step_, 0));
  lines.spreads.resize(lines.steps.size());
  lines.wanders.resize(lines.steps.size());
  for (int x = 0; x + step_ < codes.width; ++x) {
    std::vector<double> steps;
    for (int index = 0; index < 32; ++index) {
      const int y = ((index * codes.height) + phase) / 32;
      steps.push_back(codes.at(x + step_, y) - codes.at(x, y));
    }
    std::ranges::sort(steps);
    std::size_t first = 0;
    for (std::size_t other = 1; other <= 20; ++other) {
      if (steps[other + 11] - steps[other] < steps[first + 11] - steps[first]) first = other;
    }
    const double width = steps[first + 11] - steps[first];
    double total = 0;
    double weights = 0;
    for (const double step : steps) {
      const double weight = std::max(1 - std::pow((step - steps[first] - (width / 2)) / (1.5 * (width + 1)), 2), 0.0);
      total += weight * step;
      weights += weight;
    }
    if (frames_ > 1) {
      lines.wanders[x] = std::lerp(lines.wanders[x], std::abs((total / weights) - lines.steps[x]), share);
    }
    lines.steps[x] = std::lerp(lines.steps[x], total / weights, share);
    lines.spreads[x] = std::lerp(lines.spreads[x], width, share);
  }
}

std::vector<double> Repairer::offsets_of(const Lines& lines, int count, int length, double nudge) const {
  std::vector<double> offsets(count);
  const int bends = count - (2 * step_);
  if (bends <= 0) return offsets;
  std::vector<double> sizes;
  std::vector<double> spreads;
  for (int index = 0; index < std::min(bends, 1024); ++index) {
    const int line = index * bends / std::min(bends, 1024);
    sizes.push_back(std::abs(lines.steps[line + step_] - lines.steps[line]));
    spreads.push_back(lines.spreads[line]);
  }
  const double sigma = rank_of(sizes, 8) / (0.6745 * std::sqrt(6));
  const double window = std::clamp(4 * sigma / std::max(rank_of(spreads, 8), 1e-3), 1.0, 10.0);
  const double samplings = std::min({1.0 * frames_, 32.0, length / 32.0});
  const double trust = std::max(1 - (std::pow(0.4 * rank_of(spreads, 8) / std::max(sigma, 1e-3), 2) / samplings), 0.0);
  std::vector<bool> is_edge(lines.steps.size());
  for (std::size_t line = 0; line < is_edge.size(); ++line) {
    is_edge[line] = std::abs(lines.steps[line]) + (2 * std::max(lines.wanders[line] - lines.spreads[line], 0.0)) >
                    (6 * sigma) + nudge;
  }
  for (int line = 0; line < count; ++line) {
    offsets[line] =
        trust * std::clamp(-trend_at(lines.steps, is_edge, line, step_, 2.5 * window), -4 * sigma, 4 * sigma);
  }
  return offsets;
}

Plane Repairer::repaired(const Plane& codes, bool corrects_defects, bool destripes, bool is_alone, double nudge) {
  if (is_alone) *this = {static_cast<int>(std::log2(top_code_ + 1)), step_};
  if (frames_++ == 0) evidence_ = Grid<int>(codes.width, codes.height);
  if (destripes) {
    measure_columns(codes, lines_[0]);
    measure_columns(Plane::of(codes.height, codes.width, [&](int x, int y) { return codes.at(y, x); }), lines_[1]);
  }
  const std::vector<double> columns =
      destripes ? offsets_of(lines_[0], codes.width, codes.height, nudge) : std::vector<double>(codes.width);
  const std::vector<double> rows =
      destripes ? offsets_of(lines_[1], codes.height, codes.width, nudge) : std::vector<double>(codes.height);
  return Plane::of(codes.width, codes.height, [&](int x, int y) {
    const std::vector<double> others = neighbours(codes, x, y);
    double code = codes.at(x, y);
    int& evidence = evidence_.at(x, y);
    evidence =
        std::clamp(evidence + ((corrects_defects && stands_out(codes, x, y) ? 1 : -1) * (is_alone ? 5 : 1)), 0, 30);
    if (evidence >= 5 && (code < others.front() - 2 || code > others.back() + 2)) code = middle_of_eight(others);
    const bool has_clipped = others.front() == others.back() || code == top_code_;
    return has_clipped ? code : code - columns[x] - rows[y];
  });
}

}  // namespace reference
