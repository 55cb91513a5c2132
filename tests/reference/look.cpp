#include "tests/reference/look.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "tests/reference/curves.h"

namespace reference {
namespace {

constexpr int kNodes = kLastNode + 1;
constexpr int kWhiteNode = 566;
constexpr double kFullScale = 65535;

double code_of(double light) { return std::pow(light, 1 / 2.4); }
double unit(double value) { return std::clamp(value, 0.0, 1.0); }
double position_of(int node) { return static_cast<double>(node) / kLastNode; }

double value_at(const std::vector<double>& nodes, double position) {
  const int node = std::min(static_cast<int>(position * kLastNode), kLastNode - 1);
  return std::lerp(nodes[node], nodes[node + 1], (position * kLastNode) - node);
}

std::size_t strays(std::size_t samples, std::size_t one_in) {
  return samples < 32 ? 0 : std::max<std::size_t>(2, samples / one_in);
}

// `nodes` are the sorted places of the lit samples.
void fill_distribution(const std::vector<double>& nodes, Look& look) {
  std::vector<double> masses(kNodes + 1);
  const int peak_bin = static_cast<int>(nodes[nodes.size() - 1 - strays(nodes.size(), 5000)]);
  double peak_sum = 0;
  int peak_count = 0;
  for (const double node : nodes) {
    const int bin = static_cast<int>(node);
    masses[bin] += (bin + 1 - node) / static_cast<double>(nodes.size());
    masses[bin + 1] += (node - bin) / static_cast<double>(nodes.size());
    if (bin != peak_bin) continue;
    peak_sum += node;
    ++peak_count;
  }
  std::partial_sum(masses.begin(), masses.end() - 1, look.share_below.begin());
  look.peak_position = std::max(peak_sum / peak_count, double{kWhiteNode}) / kLastNode;
}

void share_out(double cap, double mean_code, double floor, int blur_nodes, Look& look) {
  const double node_stops = look.axis.stops() / kLastNode;
  std::vector<double> weights(kLastNode);
  std::vector<double> ranks(kLastNode);
  const auto below = [&](int node) { return node < 0 ? 0 : look.share_below[std::min(node, kLastNode)]; };
  for (int node = 0; node < kLastNode; ++node) {
    double density = 0;
    for (int reach = blur_nodes; reach <= 8 * blur_nodes; reach += blur_nodes) {
      density += (below(node + reach) - below(node - reach)) / (72 * blur_nodes * node_stops);
      ranks[node] += (below(node + reach) + below(node - reach)) / 16;
    }
    const double occupied = look.axis.span != 0 ? 1 : unit(std::min(ranks[node], 1 - ranks[node]) / 4e-4);
    weights[node] = std::pow(std::max(density, 0.0), 0.75) + std::lerp(0.004, floor, occupied);
  }
  double dark = 1;
  double bright = 1;
  const auto rise = [&](int node) {
    return std::min(cap, weights[node] * std::lerp(dark, bright, ranks[node])) * node_stops;
  };
  for (int round = 0; round < 8; ++round) {
    double mean = 0;
    double headroom = 0;
    for (int node = 0; node < kLastNode; ++node) {
      mean += rise(node) * (1 - ranks[node]);
      headroom += rise(node) * ranks[node];
    }
    dark *= std::clamp(mean_code / std::max(mean, 1e-6), 0.25, 4.0);
    bright *= std::clamp((1 - mean_code) / std::max(headroom, 1e-6), 0.25, 4.0);
  }
  for (int node = 0; node < kLastNode; ++node) look.codes[node + 1] = look.codes[node] + rise(node);
  const double total = std::max(look.codes.back(), 0.8);
  for (double& code : look.codes) code /= total;
}

void shape_hdr(double activity_stops, Look& look) {
  double mean_position = 0;
  double spread_stops = 0;
  for (const double below : look.share_below) {
    mean_position += (1 - below) / kLastNode;
    spread_stops += std::min({20 * below, 20 * (1 - below), 1.0}) * look.axis.stops() / kLastNode;
  }
  const double breadth = unit((spread_stops - 0.5) / 3);
  const double busy = std::max(0.08, 0.1 / std::max(activity_stops, 0.01));
  const double key = look.axis.level(mean_position);
  const double own_code = code_of(key / (key + 0.55));
  look.detail_slope = std::min(busy, std::lerp(0.13, 0.42, breadth));
  share_out(std::min(busy, std::lerp(0.13, 0.26, breadth)), std::lerp(own_code, 0.46, 0.75 * breadth), 0.05, 3, look);
}

void shape_sdr(Look& look) {
  double darkest_quarter = 0;
  double brightest_tenth = 0;
  for (int node = 0; node < kWhiteNode; ++node) {
    const double rise = code_of(look.axis.level(position_of(node + 1))) - code_of(look.axis.level(position_of(node)));
    darkest_quarter += rise * unit(1 - (4 * look.share_below[node]));
    brightest_tenth += rise * unit(10 * (1 - look.share_below[node]));
  }
  look.shadow_lift = std::clamp(std::pow(0.32 / darkest_quarter, 0.85), 1.0, 3.2);
  look.highlights = unit((brightest_tenth - 0.3) / 0.4);
}

}  // namespace

Look mix(const Look& from, const Look& to, double share) {
  Look look{to.axis, std::lerp(from.peak_position, to.peak_position, share),
            std::lerp(from.detail_slope, to.detail_slope, share), std::lerp(from.shadow_lift, to.shadow_lift, share),
            std::lerp(from.highlights, to.highlights, share)};
  for (int node = 0; node < kNodes; ++node) {
    const double before = from.axis.position(to.axis.level(position_of(node)));
    look.share_below[node] = std::lerp(value_at(from.share_below, before), to.share_below[node], share);
    look.codes[node] = std::lerp(value_at(from.codes, before), to.codes[node], share);
  }
  return look;
}

Toner::Toner(Options options, std::string method, Source source, double ceiling_level)
    : options_(std::move(options)),
      method_(std::move(method)),
      source_(source),
      ceiling_level_(ceiling_level),
      white_nits_(options_.number("reference-white")),
      source_peak_(options_.number("source-peak") / white_nits_),
      strength_(options_.number("strength")),
      max_gain_(options_.number("max-gain")),
      fixed_range_(source == Source::kCounts &&
                   (method_ == "none" || options_.number("range-min") + options_.number("range-max") > 0)) {}

bool Toner::has_fixed_range() const { return fixed_range_; }

Axis Toner::count_axis(const std::vector<double>& levels, double& slope_limit) const {
  if (fixed_range_) {
    const double top = options_.number("range-max") > 0 ? options_.number("range-max") : kFullScale;
    return {options_.number("range-min") / kFullScale, (top - options_.number("range-min")) / kFullScale};
  }
  const auto count_at = [&](std::size_t index) { return std::round(levels[index] * kFullScale); };
  const std::size_t last = levels.size() - 1;
  const std::size_t rare = strays(levels.size(), 100);
  const double low = count_at(rare);
  const double high = count_at(last - rare);
  int step = high > low ? 64 : 1;
  for (std::size_t index = rare; index <= last - rare; ++index) {
    step = std::gcd(step, static_cast<int>(count_at(index) - low));
  }
  const double shortest = 255 * step / max_gain_;
  const double bulk = std::max(high - low, shortest);
  const double start = std::max(count_at(strays(levels.size(), 1000)), low - bulk);
  const double end = std::min(count_at(last - strays(levels.size(), 1000)), high + (2 * bulk));
  const double length = std::max(end - start, shortest) * (method_ == "adaptive" ? 1.4 : 1);
  slope_limit = length / shortest / 8;
  return {(start + end - length) / 2 / kFullScale, length / kFullScale};
}

Look Toner::look_of(const Samples& samples) const {
  Look look;
  double slope_limit = 0;
  if (source_ == Source::kCounts) look.axis = count_axis(samples.metered_levels(), slope_limit);
  for (int node = 0; node < kNodes; ++node) look.codes[node] = position_of(node);
  std::vector<double> nodes;
  for (const double level : samples.metered_levels()) {
    const double position = look.axis.position(level);
    if (source_ == Source::kCounts || look.axis.is_lit(position)) nodes.push_back(position * kLastNode);
  }
  if (nodes.empty()) return look;
  fill_distribution(nodes, look);
  if (method_ != "adaptive" || fixed_range_) return look;
  if (source_ == Source::kHdr) shape_hdr(samples.activity_stops(look.axis), look);
  if (source_ == Source::kSdr) shape_sdr(look);
  if (source_ == Source::kCounts) {
    look.detail_slope = std::min(slope_limit, 0.45);
    share_out(std::min(slope_limit, 0.6), 0.42, 0.12, 8, look);
  }
  return look;
}

double Toner::step_share(const Look& from, const Look& to, double seconds) const {
  if (options_.number("adaptation-time") == 0) return 1;
  const double times = seconds / options_.number("adaptation-time");
  const double share = 1 - std::exp(-times);
  const Look now = mix(from, to, 0);
  const Look next = mix(from, to, share);
  double drift_codes = 0;
  double changed = 0;
  for (int node = 0; node < kNodes; ++node) {
    const double mass = node % 4 != 2 ? 0 : now.share_below[node + 1] - (node == 2 ? 0 : now.share_below[node - 3]);
    drift_codes +=
        255 * mass *
        std::abs(code_of(luminance(next, position_of(node), 1)) - code_of(luminance(now, position_of(node), 1)));
    changed = std::max(changed, std::abs(to.share_below[node] - now.share_below[node]));
  }
  return share * std::min((2.2 + (110 * changed)) * times / std::max(drift_codes, 1e-12), 1.0);
}

double Toner::adaptive_code(const Look& look, double level, double peak) const {
  if (source_ == Source::kHdr) {
    const double full = std::min(value_at(look.codes, look.axis.position(level)), code_of(max_gain_ * level));
    return strength_ == 1 ? full
                          : std::lerp(code_of(published_curve("bt2390", level, peak, white_nits_)), full, strength_);
  }
  const double code = code_of(level);
  if (code >= 1) return std::lerp(code, std::min(code, 1.01), strength_);
  const double extra = std::min(look.shadow_lift, code_of(max_gain_)) - 1;
  const double broad = code * (1 + extra) / (1 + (extra * code));
  return std::lerp(code, std::lerp(broad, code + (extra * code * (1 - code) * (1 - code)), look.highlights), strength_);
}

double Toner::luminance(const Look& look, double position, double exposure_gain) const {
  const bool adaptive = method_ == "adaptive";
  if (source_ == Source::kCounts) {
    const double code =
        fixed_range_ ? position : std::lerp(position, value_at(look.codes, position), adaptive ? strength_ : 1);
    return exposure_gain * std::pow(code, 2.4);
  }
  const double level = look.axis.level(position) * exposure_gain;
  const double peak =
      std::max(source_peak_ > 0 ? source_peak_ : std::min(look.axis.level(look.peak_position), ceiling_level_), 1.0);
  return adaptive ? std::pow(adaptive_code(look, level, peak), 2.4)
                  : published_curve(method_, level, peak, white_nits_);
}

std::vector<double> Toner::detail_gains(const Look& look, double exposure_gain) const {
  constexpr double kPlainSlope = std::numbers::ln2 / 2.4;
  const auto code_at = [&](int node) { return code_of(luminance(look, position_of(node), exposure_gain)); };
  const double amount = options_.number("local-contrast") * strength_;
  std::vector<double> gains;
  for (int node = 0; node < kNodes; ++node) {
    const int low = std::max(node - 16, 0);
    const int high = std::min(node + 16, kLastNode);
    const double slope = (code_at(high) - code_at(low)) / (position_of(high - low) * look.axis.stops());
    const double wanted = source_ == Source::kSdr ? 1.1 * kPlainSlope * code_at(node) : look.detail_slope;
    const double code = std::min(code_at(node), 0.999);
    gains.push_back(amount *
                    std::clamp(4 * (wanted - slope) / kPlainSlope * (1 - code) / (1 - std::pow(code, 2.4)), 0.0, 2.0));
  }
  return gains;
}

}  // namespace reference
