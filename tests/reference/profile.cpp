#include "tests/reference/profile.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "tests/reference/color.h"
#include "tests/reference/curves.h"
#include "tests/reference/sensor/sensor.h"

namespace reference {
namespace {

constexpr int kNodes = kLastNode + 1;
constexpr int kWhiteNode = 566;
constexpr double kFullScale = 65535;

bool is_light_sensor(const Encoding& input, Source source) {
  return input.curve == Curve::kCounts && source == Source::kHdr;
}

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

// Unchanged up to `knee`, and then bent so that `end` becomes `top`.
double bent(double code, double knee, double end, double top) {
  if (code <= knee) return code;
  return knee + ((code - knee) / (1 + ((code - knee) * (end - top) / ((top - knee) * (end - knee)))));
}

// `nodes` are the sorted places of the samples that are not black. The first `dark` of them may be bars.
void fill_distribution(const std::vector<double>& nodes, std::size_t dark, Profile& profile) {
  const auto count = static_cast<double>(nodes.size());
  const auto dark_count = static_cast<double>(dark);
  const double unheeded = 1 - unit(((dark_count / count) - 0.7) / 0.2);
  std::vector<double> masses(kNodes + 1);
  const int peak_bin = static_cast<int>(nodes[nodes.size() - 1 - strays(nodes.size() - dark, 5000)]);
  double peak_sum = 0;
  int peak_count = 0;
  for (const double node : nodes) {
    const int bin = static_cast<int>(node);
    masses[bin] += bin + 1 - node;
    masses[bin + 1] += node - bin;
    if (bin != peak_bin) continue;
    peak_sum += node;
    ++peak_count;
  }
  std::partial_sum(masses.begin(), masses.end() - 1, profile.share_below.begin());
  for (double& below : profile.share_below) {
    below = (below - (unheeded * std::min(below, dark_count))) / (count - (unheeded * dark_count));
  }
  profile.peak_position = std::max(peak_sum / peak_count, profile.axis.span != 0 ? 0.0 : kWhiteNode) / kLastNode;
  profile.end_position = profile.reach_position = profile.peak_position;
}

void find_key(double white_nits, Profile& profile) {
  const auto below = [&](int node) { return profile.share_below[std::clamp(node, 0, kLastNode)]; };
  const double bright = std::max(1 - value_at(profile.share_below, profile.axis.position(13.05 / white_nits)), 1e-6);
  double signal = 0;
  double end_nodes = 0;
  for (int node = 0; node < kNodes; ++node) {
    signal += (below(node) - below(node - 1)) * pq_signal(white_nits * profile.axis.level(position_of(node)));
    const double share_per_stop = (below(node + 1) - below(node - 1)) / (2 * profile.axis.stops() / kLastNode);
    end_nodes += unit(std::max((((1 - below(node)) / bright) - 0.005) / 0.025, share_per_stop / 7e-4));
  }
  profile.key_stops = std::log2(pq_nits(signal));
  profile.end_position = std::clamp(end_nodes / kLastNode, position_of(kWhiteNode), profile.peak_position);
}

double natural_code(double level, double key_nits, double end, double look, double white_nits) {
  const double gain = std::clamp(std::sqrt(21 / key_nits), 1 / end, 1.0);
  const double contrast = 1 + (0.06 * std::min(-std::log2(gain), 1.5)) + (0.055 * look);
  const auto steepened = [&](double light) {
    const double toe = light > 0 ? light / (light + (look * 0.2 / white_nits)) : 0;
    return 0.44 * std::pow(code_of(gain * light * toe) / 0.44, contrast);
  };
  return bent(steepened(std::min(level, 1.02 * end)), 0.51, std::max(steepened(end), 1.0), 1);
}

void share_out(double cap, double mean_code, double floor, int blur_nodes, Profile& profile) {
  const double node_stops = profile.axis.stops() / kLastNode;
  std::vector<double> weights(kLastNode);
  std::vector<double> ranks(kLastNode);
  const auto below = [&](int node) { return node < 0 ? 0 : profile.share_below[std::min(node, kLastNode)]; };
  for (int node = 0; node < kLastNode; ++node) {
    double density = 0;
    for (int reach = blur_nodes; reach <= 8 * blur_nodes; reach += blur_nodes) {
      density += (below(node + reach) - below(node - reach)) / (72 * blur_nodes * node_stops);
      ranks[node] += (below(node + reach) + below(node - reach)) / 16;
    }
    const double beyond_stops = (position_of(node) - profile.end_position) * profile.axis.stops();
    const double occupied =
        profile.axis.span != 0 ? 1 : unit(std::min({ranks[node] / 4e-4, (1 - ranks[node]) / 4e-4, 1 - beyond_stops}));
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
  for (int node = 0; node < kLastNode; ++node) profile.codes[node + 1] = profile.codes[node] + rise(node);
  const double total = std::max(profile.codes.back(), 0.8);
  for (double& code : profile.codes) code /= total;
}

// `sensor_top` is the level at which a light sensor clips, and 0 for other input.
void shape_hdr(double activity_stops, double sensor_top, Profile& profile) {
  double mean_position = 0;
  double spread_stops = 0;
  for (const double below : profile.share_below) {
    mean_position += (1 - below) / kLastNode;
    spread_stops += std::min({20 * below, 20 * (1 - below), 1.0}) * profile.axis.stops() / kLastNode;
  }
  const double breadth = unit((spread_stops - 0.5) / 3);
  const double busy = std::max(0.08, 0.1 / std::max(activity_stops, 0.01));
  const double key = profile.axis.level(mean_position);
  const double own = std::clamp(0.18, key / std::max(sensor_top, 1.0), key);
  const double own_code = code_of(own / (own + 0.55));
  const double mean_code = std::lerp(own_code, 0.48, 0.75 * breadth);
  profile.key_gain_stops = std::log2(std::pow(mean_code, 2.4) / key);
  profile.detail_slope = std::min(busy, std::lerp(0.13, 0.25, breadth));

  profile.end_position = std::max(profile.end_position, std::min(mean_position + (4 / profile.axis.stops()), 1.0));
  if (sensor_top > 0) {
    profile.end_position =
        std::max(std::min(profile.peak_position, profile.axis.position(sensor_top)), mean_position + position_of(1));
  }
  share_out(std::min(busy, std::lerp(0.13, 0.22, breadth)), mean_code, 0.05, 3, profile);
  const double end_code = value_at(profile.codes, profile.end_position);
  const double half = key * (std::pow(mean_code, -2.4) - 1);
  const auto reinhard = [&](double position) { return 1 / (1 + (half / profile.axis.level(position))); };
  for (int node = 1; node < kNodes; ++node) {
    const double position = std::min(position_of(node), profile.end_position);
    const double rest =
        (1 - end_code) * std::pow(unit((position - mean_position) / (profile.end_position - mean_position)), 2);
    profile.codes[node] = std::lerp(std::min(profile.codes[node], end_code) + rest,
                                    code_of(reinhard(position) / reinhard(profile.end_position)), 0.45);
  }
}

double dehazed(double code, double amount, const Profile& profile) {
  const double black = amount * profile.black_code;
  return std::max(code - black, 0.0) / (std::lerp(1, profile.white_code, amount) - black);
}

void find_haze(Profile& profile) {
  double low = 0;
  double high = 0;
  for (int node = 0; node < kWhiteNode; ++node) {
    const double rise =
        code_of(profile.axis.level(position_of(node + 1))) - code_of(profile.axis.level(position_of(node)));
    low += rise * unit(1 - (100 * profile.share_below[node]));
    high += rise * unit(100 * (1 - profile.share_below[node]));
  }
  const double span = high - low;
  const double share = unit((span - 0.06) / 0.12) * std::min(0.75 / std::max(1 - span, 1e-6), 1.0);
  profile.black_code = share * low;
  profile.white_code = std::lerp(1, high, share);
}

// The four longest, among chunks of 64 counts.
std::vector<Rgb> gaps_of(const std::vector<double>& levels) {
  std::vector<std::size_t> chunks(1024);
  for (const double level : levels) ++chunks[std::lround(level * kFullScale) / 64];
  std::vector<int> occupied;
  for (int chunk = 0; chunk < 1024; ++chunk) {
    if (chunks[chunk] >= std::max<std::size_t>(strays(levels.size(), 5000), 1)) occupied.push_back(chunk);
  }
  const double kept = static_cast<double>(occupied.size()) / 10;
  std::vector<std::array<int, 2>> empty;  // length and end
  for (std::size_t index = 1; index < occupied.size(); ++index) {
    empty.push_back({occupied[index] - occupied[index - 1] - 1, occupied[index]});
  }
  std::ranges::sort(empty, std::ranges::greater{});
  std::vector<Rgb> gaps;
  for (const auto& [length, end] : empty) {
    if (length > kept && gaps.size() < 4) {
      gaps.push_back(scaled({1.0 * (end - length), 1.0 * end, kept}, 64 / kFullScale));
    }
  }
  return gaps;
}

void shape_sdr(double dehaze, Profile& profile) {
  double darkest_quarter = 0;
  double brightest_tenth = 0;
  for (int node = 0; node < kWhiteNode; ++node) {
    const double rise =
        code_of(profile.axis.level(position_of(node + 1))) - code_of(profile.axis.level(position_of(node)));
    darkest_quarter += rise * unit(1 - (4 * profile.share_below[node]));
    brightest_tenth += rise * unit(10 * (1 - profile.share_below[node]));
  }
  profile.shadow_lift =
      std::clamp(std::pow(0.32 / std::max(dehazed(darkest_quarter, dehaze, profile), 1e-3), 0.85), 1.0, 3.2);
  profile.highlights = unit((dehazed(brightest_tenth, dehaze, profile) - 0.3) / 0.4);
}

}  // namespace

Profile mix(const Profile& from, const Profile& to, double share) {
  const auto moved = [&](double position) { return to.axis.position(from.axis.level(position)); };
  Profile profile{to.axis,
                  std::lerp(moved(from.peak_position), to.peak_position, share),
                  std::lerp(moved(from.end_position), to.end_position, share),
                  std::max(std::lerp(moved(from.reach_position), to.peak_position, share), to.peak_position),
                  std::lerp(from.key_stops, to.key_stops, share),
                  std::lerp(from.detail_slope, to.detail_slope, share),
                  std::lerp(from.shadow_lift, to.shadow_lift, share),
                  std::lerp(from.highlights, to.highlights, share),
                  std::lerp(from.black_code, to.black_code, share),
                  std::lerp(from.white_code, to.white_code, share),
                  std::lerp(from.key_gain_stops, to.key_gain_stops, share),
                  std::lerp(from.look, to.look, share)};
  for (int node = 0; node < kNodes; ++node) {
    const double before = from.axis.position(to.axis.level(position_of(node)));
    profile.share_below[node] = std::lerp(value_at(from.share_below, before), to.share_below[node], share);
    profile.codes[node] = std::lerp(value_at(from.codes, before), to.codes[node], share);
  }
  return profile;
}

Toner::Toner(Options options, std::string method, Source source, double ceiling_level, double output_peak,
             const Encoding& input)
    : options_(std::move(options)),
      method_(std::move(method)),
      source_(source),
      top_(is_light_sensor(input, source) ? FrontEnd(input, options_).top_level(method_) : 1),
      ceiling_level_(ceiling_level * top_),
      output_peak_(output_peak),
      white_nits_(options_.number("reference-white")),
      source_peak_(options_.number("source-peak") / white_nits_ * top_),
      strength_(options_.number("strength")),
      max_gain_(options_.number("max-gain")),
      is_light_sensor_(is_light_sensor(input, source)),
      top_count_(std::exp2(input.bits) - 1),
      dehaze_(source == Source::kSdr ? options_.number("dehaze") : 0) {
  const int fixed_ends =
      static_cast<int>(options_.range_min().has_value()) + static_cast<int>(options_.number("range-max") > 0);
  if (source != Source::kCounts) return;
  fixed_range_ = fixed_ends == 2 || (fixed_ends == 0 && method_ == "none");
  if (fixed_ends == 1) method_ = "linear";
}

double Toner::veil_level(const Profile& profile) const { return std::pow(dehaze_ * profile.black_code, 2.4); }

bool Toner::has_fixed_range() const { return fixed_range_; }

Axis Toner::count_axis(const std::vector<double>& levels, double& slope_limit) const {
  if (fixed_range_) {
    const double top = options_.number("range-max") > 0 ? options_.number("range-max") : top_count_;
    const double bottom = options_.range_min().value_or(0);
    return {bottom / kFullScale, (top - bottom) / kFullScale};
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
  const double range_min = options_.range_min().value_or(0);
  const double range_max = options_.number("range-max");
  Axis axis;
  if (!options_.range_min() && range_max == 0) axis.gaps = gaps_of(levels);
  const auto closed = [&](double count) { return axis.closed(count / kFullScale) * kFullScale; };
  const double bulk = std::max(closed(high) - closed(low), shortest);
  double start = std::max(closed(count_at(strays(levels.size(), 1000))), closed(low) - bulk);
  double end = std::min(closed(count_at(last - strays(levels.size(), 1000))), closed(high) + (2 * bulk));
  if (options_.range_min()) std::tie(start, end) = std::pair{range_min, std::max(end, range_min + shortest)};
  if (range_max > 0) std::tie(start, end) = std::pair{std::min(start, range_max - shortest), range_max};
  const double length =
      std::max(end - start, shortest) * (method_ == "adaptive" ? 1.4 : 1) * (method_ == "natural" ? 1.2 : 1);
  slope_limit = length / shortest / 8;
  return {(start + end - length) / 2 / kFullScale, length / kFullScale, axis.gaps};
}

Profile Toner::profile_of(const Samples& samples, double shift_nodes) const {
  Profile profile;
  double slope_limit = 0;
  if (source_ == Source::kCounts) profile.axis = count_axis(samples.metered_levels(), slope_limit);
  for (int node = 0; node < kNodes; ++node) profile.codes[node] = position_of(node);
  std::vector<double> nodes;
  for (const double level : samples.metered_levels()) {
    const double position = profile.axis.position(level);
    if (source_ == Source::kCounts || profile.axis.is_lit(position)) {
      nodes.push_back(std::clamp((position * kLastNode) + shift_nodes, 0.0, 1.0 * kLastNode));
    }
  }
  if (nodes.empty()) return profile;
  const auto dark = source_ == Source::kCounts ? 0 : std::ranges::lower_bound(nodes, 109) - nodes.begin();
  fill_distribution(nodes, dark, profile);
  if (source_ != Source::kCounts) find_key(white_nits_, profile);
  if (source_ == Source::kHdr) {
    profile.look = unit((2 * std::log2(top_level(profile, profile.peak_position) / top_)) - 0.2);
  }
  if (output_peak_ > 0) profile.end_position = profile.peak_position;
  if (dehaze_ > 0) find_haze(profile);
  if (method_ != "adaptive" || fixed_range_) return profile;
  if (source_ == Source::kHdr) shape_hdr(samples.activity_stops(profile.axis), is_light_sensor_ ? top_ : 0, profile);
  if (source_ == Source::kSdr) shape_sdr(dehaze_, profile);
  if (source_ == Source::kCounts) {
    profile.detail_slope = std::min(slope_limit, 0.45);
    share_out(std::min(slope_limit, 0.6), 0.42, 0.12, 8, profile);
  }
  return profile;
}

double Toner::step_share(const Profile& from, const Profile& to, double seconds) const {
  if (options_.number("adaptation-time") == 0) return 1;
  const double times = seconds / options_.number("adaptation-time");
  const double share = 1 - std::exp(-times);
  const Profile now = mix(from, to, 0);
  const Profile next = mix(from, to, 1.0 / 256);
  double drift_codes = 0;
  double changed = 0;
  for (int node = 0; node < kNodes; ++node) {
    const double mass = node % 4 != 2 ? 0 : now.share_below[node + 1] - (node == 2 ? 0 : now.share_below[node - 3]);
    drift_codes += 255 * mass * 256 * share *
                   std::abs(code_of(curve(next, position_of(node), 1)) - code_of(curve(now, position_of(node), 1)));
    const int later = std::min(node + (source_ == Source::kCounts ? 3 : 0), kLastNode);
    changed = std::max(
        {changed, to.share_below[node] - now.share_below[later], now.share_below[node] - to.share_below[later]});
  }
  return share * std::min((2.2 + (90 * changed)) * times / std::max(drift_codes, 1e-12), 1.0);
}

double Toner::adaptive_code(const Profile& profile, double level, double peak) const {
  if (source_ == Source::kHdr) {
    const double full = std::min(value_at(profile.codes, profile.axis.position(level)), code_of(max_gain_ * level));
    if (strength_ == 1) return full;
    return std::lerp(code_of(published_curve("bt2390", level / top_, std::max(peak / top_, 1.0), white_nits_)), full,
                     strength_);
  }
  const double code = code_of(level);
  if (code >= 1) return std::lerp(code, std::min(code, 1.01), strength_);
  const double extra = std::min(profile.shadow_lift, code_of(max_gain_)) - 1;
  const double broad = code * (1 + extra) / (1 + (extra * code));
  return std::lerp(code, std::lerp(broad, code + (extra * code * (1 - code) * (1 - code)), profile.highlights),
                   strength_);
}

double Toner::top_level(const Profile& profile, double position) const {
  return std::max({source_peak_ > 0 ? source_peak_ : std::min(profile.axis.level(position), ceiling_level_), 1.0,
                   method_ == "adaptive" ? 0 : output_peak_});
}

// In units of the output's peak.
double Toner::kept_light(double level, double peak) const {
  if (peak <= output_peak_) return std::min(level / output_peak_, 1.02);
  const double top = pq_signal(white_nits_ * output_peak_);
  const double end = pq_signal(white_nits_ * peak);
  const double knee = std::max(top - ((end - top) / 2), pq_signal(0.42 * white_nits_ * output_peak_));
  return pq_nits(bent(pq_signal(white_nits_ * std::min(level, 1.02 * peak)), knee, end, top)) / white_nits_ /
         output_peak_;
}

// Without the headroom.
double Toner::curve(const Profile& profile, double position, double exposure_gain) const {
  const bool adaptive = method_ == "adaptive";
  if (source_ == Source::kCounts) {
    const double code =
        fixed_range_ ? position : std::lerp(position, value_at(profile.codes, position), adaptive ? strength_ : 1);
    return exposure_gain * std::pow(code, 2.4) / std::max(output_peak_, 1.0);
  }
  const double level = std::pow(dehazed(code_of(profile.axis.level(position) * exposure_gain), dehaze_, profile), 2.4);
  const double top = output_peak_ > 0 ? output_peak_ : 1;
  const double end = top_level(profile, profile.end_position);
  const double peak = top_level(profile, profile.peak_position);
  if (method_ == "none") return level / top;
  if (method_ == "natural") {
    return output_peak_ > 0
               ? kept_light(level, end)
               : std::pow(natural_code(level, std::exp2(profile.key_stops), end, profile.look, white_nits_), 2.4);
  }
  if (!adaptive) return published_curve(method_, level / top, peak / top, white_nits_ * top);
  const double sdr_light = std::pow(adaptive_code(profile, level, peak), 2.4);
  if (output_peak_ == 0) return sdr_light;
  const double gain = std::lerp(1 / top_, std::min(std::exp2(profile.key_gain_stops), max_gain_), strength_);
  return std::max(sdr_light / std::max(top, 1.0), kept_light(gain * std::min(level, 1.02 * end), gain * end));
}

double Toner::luminance(const Profile& profile, double position, double exposure_gain) const {
  const bool counts = source_ == Source::kCounts;
  const auto stops_of = [&](double top) {
    return profile.axis.stops() * (counts ? top : profile.axis.position(top_level(profile, top)));
  };
  const double excess = stops_of(profile.reach_position) - stops_of(profile.end_position);
  const bool has_headroom = method_ == "natural" || (method_ == "adaptive" && strength_ > 0);
  if (!has_headroom || fixed_range_ || excess < 1e-3) return curve(profile, position, exposure_gain);
  const double exposed = counts ? position : profile.axis.position(profile.axis.level(position) * exposure_gain);
  const double room = counts ? 0.08 * excess / (excess + 2) : 0.026 * excess / (excess + 0.2);
  const double code = code_of(curve(profile, position, counts ? 1 : exposure_gain));
  const double beyond =
      std::clamp(((exposed * profile.axis.stops()) - stops_of(profile.end_position)) / excess, 0.0, 2.0);
  return std::pow(bent(code, 1 - (1.6 * room), 1, 1 - room) + (room * beyond), 2.4) * (counts ? exposure_gain : 1);
}

std::array<double, 2> Toner::whitening_span(const Profile& profile, double exposure_gain) const {
  double low = 0;
  double high = 1;
  for (int step = 0; step < 30; ++step) {
    const double middle = (low + high) / 2;
    (luminance(profile, middle, exposure_gain) < 0.4 ? low : high) = middle;
  }
  const double stops = profile.axis.stops();
  return {low, std::clamp(profile.axis.position(top_level(profile, profile.peak_position)), low + (4.7 / stops),
                          low + (5 / stops))};
}

std::vector<double> Toner::detail_gains(const Profile& profile, double exposure_gain) const {
  constexpr double kPlainSlope = std::numbers::ln2 / 2.4;
  const auto code_at = [&](int node) {
    return code_of(luminance(profile, position_of(node), exposure_gain) * std::max(output_peak_, 1.0));
  };
  const double amount = options_.number("local-contrast") * strength_;
  std::vector<double> gains;
  for (int node = 0; node < kNodes; ++node) {
    const int low = std::max(node - 16, 0);
    const int high = std::min(node + 16, kLastNode);
    const double slope = (code_at(high) - code_at(low)) / (position_of(high - low) * profile.axis.stops());
    double wanted = source_ == Source::kSdr ? 1.1 * kPlainSlope * code_at(node) : profile.detail_slope;
    if (source_ == Source::kHdr) wanted = std::min(wanted, 2.5 * kPlainSlope * code_at(node));
    const double code = std::min(code_at(node), 0.999);
    gains.push_back(amount *
                    std::clamp(3 * (wanted - slope) / kPlainSlope * (1 - code) / (1 - std::pow(code, 2.4)), 0.0, 1.1));
  }
  return gains;
}

}  // namespace reference
