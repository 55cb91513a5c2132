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
  const bool may_be_paired =
      step_ == 1 && std::max(others[1] - own, own - others[6]) > (4 * (others[6] - others[1])) + 16;
  if (!may_be_paired && std::abs(own - nearest) <= 2 + (is_at_end ? 0 : std::abs(nearest - median))) return false;
  // The samples that share the deviation: among the other colours of a mosaic, and else up to two places away.
  const auto sharing = [&](int centre_x, int centre_y, int reach) {
    std::vector<std::array<int, 2>> places;
    Plane((2 * reach) + 1, (2 * reach) + 1).each([&](int across, int down) {
      const int other_x = centre_x + across - reach;
      const int other_y = centre_y + down - reach;
      const double usual = step_ == 2 ? middle_of_eight(neighbours(codes, other_x, other_y)) : median;
      if ((extended_at(codes, other_x, other_y) - usual) / (own - median) >= (step_ == 2 ? 0.5 : 0.9) &&
          (other_x != x || other_y != y)) {
        places.push_back({other_x, other_y});
      }
    });
    return places;
  };
  const auto like = sharing(x, y, step_ == 2 ? 1 : 2);
  return like.empty() || (may_be_paired && like.size() == 1 && sharing(like[0][0], like[0][1], 1).size() == 1);
}

void Repairer::try_columns(const Plane& codes, Lines& lines) const {
  const int bends = codes.width - (2 * step_);
  if (bends <= 0) return;
  const int count = std::min(bends, 1024);
  const auto bend_of = [&](int index) {
    return lines.steps[(index * bends / count) + step_] - lines.steps[index * bends / count];
  };
  std::vector<double> sizes(count);
  for (int index = 0; index < count; ++index) sizes[index] = std::abs(bend_of(index));
  const double usual = rank_of(sizes, 8);
  lines.sigma = usual / (0.6745 * std::sqrt(6));
  std::vector<std::pair<double, double>> trials;  // a code, and how much its correction helps
  for (int index = 0; index < count; ++index) {
    const int x = index * bends / count;
    const int y = index * 633 % 1024 * codes.height / 1024;
    const double seen = codes.at(x, y) - (2 * codes.at(x + step_, y)) + codes.at(x + (2 * step_), y);
    const double help = (std::abs(seen) - std::abs(seen - bend_of(index)) + (sizes[index] / 4)) / std::max(usual, 1e-3);
    trials.emplace_back(codes.at(x + step_, y), std::clamp(std::nearbyint(256 * help), -2048.0, 2047.0));
  }
  std::ranges::sort(trials);
  lines.least_code = 0;
  double total = 0;
  std::vector<double> totals(count);
  for (int rank = 0; rank < count; ++rank) totals[rank] = total += trials[rank].second;
  const double worst = std::ranges::min(totals);
  for (int rank = 0; worst <= -12 * 256 && rank < count; ++rank) {
    if (totals[rank] <= worst + (6 * 256)) lines.least_code = rank + 1 == count ? 1e9 : trials[rank + 1].first;
  }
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
      const double weight = std::max(1 - std::pow((step - steps[first] - (width / 2)) / (5 * (width + 1)), 2), 0.0);
      total += weight * step;
      weights += weight;
    }
    if (frames_ > 1) {
      lines.wanders[x] = std::lerp(lines.wanders[x], std::abs((total / weights) - lines.steps[x]), share);
    }
    lines.steps[x] = std::lerp(lines.steps[x], total / weights, share);
    lines.spreads[x] = std::lerp(lines.spreads[x], width, share);
  }
  try_columns(codes, lines);
}

std::vector<double> Repairer::offsets_of(Lines& lines, int count, int length, double nudge) const {
  std::vector<double> offsets(count);
  const int bends = count - (2 * step_);
  if (bends <= 0) return offsets;
  std::vector<double> spreads;
  for (int index = 0; index < std::min(bends, 1024); ++index) {
    const int line = index * bends / std::min(bends, 1024);
    spreads.push_back(std::max(lines.spreads[line], 7 * lines.wanders[line]));
  }
  const double sigma = lines.sigma;
  const double spread = rank_of(spreads, 8);
  const double samplings = std::min({1.0 * frames_, 32.0, length / 32.0});
  const double window = std::clamp(4 * std::cbrt(samplings) * sigma / std::max(spread, 1e-3), 1.0, 10.0);
  lines.trust = std::max(1 - (std::pow(0.2 * spread / std::max(sigma, 1e-3), 2) / samplings), 0.0);
  const double most = (4 * sigma) + spread;
  std::vector<bool> is_edge(lines.steps.size());
  for (std::size_t line = 0; line < is_edge.size(); ++line) {
    is_edge[line] = std::abs(lines.steps[line]) + (2 * std::max(lines.wanders[line] - lines.spreads[line], 0.0)) >
                    (6 * sigma) + (2 * spread) + nudge;
  }
  for (int line = 0; line < count; ++line) {
    offsets[line] = lines.trust * std::clamp(-trend_at(lines.steps, is_edge, line, step_, 2.5 * window), -most, most);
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
    const bool is_suspect = corrects_defects && stands_out(codes, x, y);
    int& evidence = evidence_.at(x, y);
    evidence = std::clamp(evidence + ((is_suspect ? 1 : -1) * (is_alone ? 5 : 1)), 0, 30);
    if (evidence >= 5 && (is_suspect || code < others.front() - 2 || code > others.back() + 2)) {
      code = middle_of_eight(others);
    }
    if (!destripes || others.front() == others.back() || code == top_code_) return code;
    const double dither = ((((x * 0xC13F) + (y * 0x91E1)) / 256 % 256) - 127.5) / 256;
    const auto sigma_of = [&](const Lines& lines) { return code >= lines.least_code ? lines.trust * lines.sigma : 0; };
    const double strength = std::clamp((std::max(sigma_of(lines_[0]), sigma_of(lines_[1])) - 0.3) / 0.15, 0.0, 1.0);
    return code - (code >= lines_[0].least_code ? columns[x] : 0) - (code >= lines_[1].least_code ? rows[y] : 0) +
           (strength * dither);
  });
}

}  // namespace reference
