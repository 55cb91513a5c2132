#include "tests/reference/sensor/denoiser.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace reference {
namespace {

double mean_of(const std::vector<double>& values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

double variance_of(const std::vector<double>& values) {
  const double mean = mean_of(values);
  double total = 0;
  for (const double value : values) total += (value - mean) * (value - mean);
  return total / static_cast<double>(values.size() - 1);
}

int mirrored_index(int index, int length) {
  const int inside = index < 0 ? -index : std::min(index, (2 * length) - 2 - index);
  return inside >= 0 && inside < length ? inside : std::min(std::abs(index) % 2, length - 1);
}

}  // namespace

double mirrored_at(const Plane& plane, int x, int y) {
  return plane.at(mirrored_index(x, plane.width), mirrored_index(y, plane.height));
}

double rank_of(std::vector<double> values, int sixteenths) {
  std::ranges::sort(values);
  return values.at(values.size() * sixteenths / 16);
}

double Denoiser::old_at(const Plane& history, int x, int y) const {
  if (history.cells.empty()) return 0;
  return history.at(std::clamp(mirrored_index(x, history.width) + pan_.first, 0, history.width - 1),
                    std::clamp(mirrored_index(y, history.height) + pan_.second, 0, history.height - 1));
}

void Denoiser::find_pan(const Plane& codes) {
  const auto misfit = [&](std::pair<int, int> pan) {
    pan_ = pan;
    const auto change = [&](int x, int y) { return codes.at(x, y) - std::nearbyint(old_at(estimates_, x, y)); };
    double total = 0;
    for (int probe = 0; probe < 256; ++probe) {
      const int x = ((probe % 16 * 16) + (probe / 16)) * codes.width / 256;
      const int y = probe * codes.height / 256;
      total += std::abs(change(x, y) - change(std::min(x + 4, codes.width - 1), std::min(y + 4, codes.height - 1)));
    }
    return total;
  };
  std::pair best{0, 0};
  double least = 0.75 * misfit(best);
  for (int index = 0; index < 17 * 17; ++index) {
    const std::pair pan{((index % 17) - 8) * kind_.site_step, ((index / 17) - 8) * kind_.site_step};
    if (const double own = misfit(pan); own < least) std::tie(least, best) = std::pair(own, pan);
  }
  pan_ = best;
}

Denoiser::Block Denoiser::block_at(const Plane& codes, int left, int top) const {
  const int step = kind_.site_step;
  const Plane own =
      Plane::of(8, 8, [&](int x, int y) { return mirrored_at(codes, left + (x * step), top + (y * step)); });
  const auto old = [&](const Plane& history) {
    return Plane::of(8, 8, [&](int x, int y) { return old_at(history, left + (x * step), top + (y * step)); });
  };
  const Plane before = old(estimates_);
  const Plane change = Plane::of(8, 8, [&](int x, int y) { return own.at(x, y) - before.at(x, y); });
  const auto fine = [](const Plane& of) {
    return mean_of(Plane::of(7, 7, [&](int x, int y) {
                     return std::pow(of.at(x, y) - of.at(x + 1, y) - of.at(x, y + 1) + of.at(x + 1, y + 1), 2) / 4;
                   }).cells);
  };
  const Plane chequer = Plane::of(8, 8, [&](int x, int y) { return (x / 4 == y / 4 ? 1 : -1) * change.at(x, y); });
  const double changed = variance_of(change.cells);
  return {.mean = mean_of(own.cells),
          .variance = variance_of(own.cells),
          .fine_variance = fine(own),
          .change_variance = changed / (1 + mean_of(old(shares_).cells)),
          .fine_change = fine(change) / (1 + mean_of(old(shares_).cells)),
          .mean_change = mean_of(change.cells),
          .smear = 64 * std::pow(mean_of(chequer.cells), 2) / (25 * std::max(changed, 1e-6))};
}

std::vector<Denoiser::Block> Denoiser::blocks_of(const Plane& codes) const {
  const int step = kind_.site_step;
  const int across = std::max(codes.width / (8 * step), 1);
  const int squares = across * std::max(codes.height / (8 * step), 1);
  const int count = std::min(squares * step * step, 1024);
  std::vector<Block> blocks;
  for (int index = 0; index < count; ++index) {
    const int square = index * squares / count;
    blocks.push_back(block_at(codes, (square % across * 8 * step) + (index % step),
                              (square / across * 8 * step) + (index / step % step)));
  }
  return blocks;
}

double Denoiser::patchy_variance(const std::vector<Block>& blocks, double least, double most) {
  const auto between = [](double value, double from, double to) {
    return std::clamp((value - from) / (to - from), 0.0, 1.0);
  };
  double total = 0;
  double noisy = 0;
  double moved = 0;
  for (const Block& block : blocks) {
    const double whole = block.change_variance + (4 * std::pow(block.mean_change, 2));
    const double changes = between(block.change_variance, 0, least);
    const double as_noise =
        between(whole, 2 * most, most) * between(block.fine_change / std::max(whole, 1e-9), 0.1, 0.3);
    total += changes * as_noise * block.change_variance;
    noisy += changes * as_noise;
    moved += changes * (1 - as_noise) * between(whole, 0.1 * most, 0.5 * most);
  }
  return 2.5 * total / std::max(noisy, 1.0) *
         between((noisy - (2 * moved)) / static_cast<double>(blocks.size()), 0.15, 0.35);
}

void Denoiser::fit_groups(std::vector<Block> blocks, bool is_cut) {
  std::ranges::stable_sort(blocks, {}, &Block::mean);
  const std::size_t count = std::min<std::size_t>(blocks.size(), 8);
  std::vector<std::vector<double>> means(count);
  std::vector<std::vector<double>> variances(count);
  for (std::size_t rank = 0; rank < blocks.size(); ++rank) {
    const Block& block = blocks[rank];
    const bool has_moved = (kind_.site_step == 2 ? block.fine_variance : block.variance) < 0.6 * block.change_variance;
    means[rank * count / blocks.size()].push_back(block.mean);
    variances[rank * count / blocks.size()].push_back(is_cut || has_moved ? block.fine_variance / 2
                                                                          : block.change_variance);
  }
  groups_.clear();
  const double unit = kind_.is_video ? std::exp2(2 * (kind_.bits - 8)) : 0;
  const double least = 0.05 * std::max(unit, 1.0);
  double most = std::max(24 * unit, least);
  std::vector<double> doubts;
  for (std::size_t group = 0; group < count; ++group) {
    const double quartile = rank_of(variances[group], 4);
    const double trust = std::min(1.7 * rank_of(variances[group], 1) / std::max(quartile, 1e-9), 1.0);
    groups_.emplace_back(rank_of(means[group], 8), trust * trust * quartile / 0.875);
    doubts.push_back(1 - (trust * trust));
    most = std::max(most, 1.5 * groups_.back().second);
  }
  const double patchy = is_cut ? 0 : patchy_variance(blocks, least, most);
  for (std::size_t group = 0; group < count; ++group) groups_[group].second += doubts[group] * patchy;
}

bool Denoiser::measure(const Plane& codes) {
  const bool has_history = !estimates_.cells.empty();
  if (has_history) find_pan(codes);
  const std::vector<Block> blocks = blocks_of(codes);
  const auto median = [&](double Block::* figure) {
    std::vector<double> values(blocks.size());
    std::ranges::transform(blocks, values.begin(), figure);
    return rank_of(values, 8);
  };
  offset_ = has_history && kind_.drifts ? median(&Block::mean_change) : 0;
  const auto changed = std::ranges::count_if(
      blocks, [&](const Block& block) { return std::pow(block.mean_change - offset_, 2) > block.variance + 1; });
  const bool is_cut = !has_history || 2 * changed > std::ssize(blocks);
  smear_ = kind_.site_step == 2 || is_cut ? 0.04 : std::clamp(median(&Block::smear) / 0.455, 0.04, 0.25);
  fit_groups(blocks, is_cut);
  return is_cut;
}

double Denoiser::variance_at(double code) const {
  const double low = groups_.front().first;
  const double node_codes = std::max(groups_.back().first - low, 1.0) / 255;
  code = low + (node_codes * std::clamp(std::nearbyint(((code - low) / node_codes) + nudge_), 0.0, 255.0));
  double variance = groups_.front().second;
  for (std::size_t group = 1; group < groups_.size(); ++group) {
    const double from = groups_[group - 1].first;
    variance = std::lerp(variance, groups_[group].second,
                         std::clamp((code - from) / std::max(groups_[group].first - from, 1.0), 0.0, 1.0));
  }
  return std::max(variance, 0.02);
}

void Denoiser::follow(const Plane& codes, double strength) {
  const auto like_codes = [&](const auto& make) { return Plane::of(codes.width, codes.height, make); };
  const Plane expected = like_codes([&](int x, int y) { return old_at(estimates_, x, y) + offset_; });
  const Plane shares = like_codes([&](int x, int y) { return old_at(shares_, x, y); });
  const Plane surprise = like_codes([&](int x, int y) {
    return (codes.at(x, y) - expected.at(x, y)) /
           std::sqrt(variance_at((codes.at(x, y) + expected.at(x, y)) / 2) * (1 + shares.at(x, y)));
  });
  codes.each([&](int x, int y) {
    double mean = 0;
    double energy = 0;
    for (int tap = 0; tap < 25; ++tap) {
      const double own = mirrored_at(surprise, x + (tap % 5) - 2, y + (tap / 5) - 2);
      mean += own / 25;
      energy += own * own / 25;
    }
    const double doubt = shares.at(x, y) + (3 * std::max((mean * mean) - (4 * smear_), 0.0)) +
                         std::max(energy - 1 - (3.5 * std::sqrt(smear_)), 0.0);
    const double gain = std::max(doubt / (1 + doubt), 1 / (1 + (15 * strength)));
    const double units = std::exp2(22 - kind_.bits);
    const double estimate =
        std::clamp(std::lerp(expected.at(x, y), codes.at(x, y), gain), 0.0, std::exp2(kind_.bits) - 1);
    estimates_.at(x, y) = std::round(estimate * units) / units;
    shares_.at(x, y) = std::pow(std::round(1023 * std::hypot((1 - gain) * std::sqrt(shares.at(x, y)), gain)) / 1023, 2);
  });
}

Plane Denoiser::smoothed(double strength) const {
  const int step = kind_.site_step;
  return Plane::of(estimates_.width, estimates_.height, [&](int x, int y) {
    const double own = estimates_.at(x, y);
    const double range_squared = std::max(20 * strength * strength, 1e-3) * variance_at(own) * shares_.at(x, y);
    double total = 0;
    double weights = 0;
    for (int tap = 0; tap < 81; ++tap) {
      const int across = (tap % 9) - 4;
      const int down = (tap / 9) - 4;
      const double radius_squared = static_cast<double>((across * across) + (down * down)) / (step * step);
      const bool is_other_green = step == 2 && (x + y) % 2 == kind_.green_parity && std::abs(across * down) == 1;
      if (radius_squared > 4 || !((across % step == 0 && down % step == 0) || is_other_green)) continue;
      const double other = mirrored_at(estimates_, x + across, y + down);
      const double weight =
          std::exp(-radius_squared / 3) * std::max(1 - (std::pow(other - own, 2) / range_squared), 0.0);
      total += weight * other;
      weights += weight;
    }
    return total / weights;
  });
}

Plane Denoiser::filter(const Plane& codes, bool is_cut, double strength, double nudge) {
  nudge_ = nudge;
  if (is_cut) {
    estimates_ = codes;
    shares_ = Plane(codes.width, codes.height, 1);
  } else {
    follow(codes, strength);
  }
  return smoothed(strength);
}

}  // namespace reference
