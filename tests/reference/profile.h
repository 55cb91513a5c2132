// How a scene wants to be shown, and the tone curve that follows from it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tests/reference/options.h"
#include "tests/reference/samples.h"

namespace reference {

enum class Source : std::uint8_t { kHdr, kSdr, kCounts };

struct Profile {
  Axis axis;
  double peak_position = 0;
  double end_position = 0;
  double reach_position = 0;
  double key_stops = 0;  // log2 of nits
  double detail_slope = 0;
  double shadow_lift = 1;
  double highlights = 0;
  double black_code = 0;  // of dehaze
  double white_code = 1;
  double key_gain_stops = 0;
  double look = 0;  // the share of the HDR look
  std::vector<double> share_below = std::vector<double>(kLastNode + 1, 1);
  std::vector<double> codes = std::vector<double>(kLastNode + 1);
};

Profile mix(const Profile& from, const Profile& to, double share);

class Toner {
 public:
  // `output_peak` is the level of target-peak for an output that keeps highlights, and else 0.
  Toner(Options options, std::string method, Source source, double ceiling_level, double output_peak,
        const Encoding& input);

  // `shift_nodes` moves every sample in the histogram.
  Profile profile_of(const Samples& samples, double shift_nodes) const;

  // How far `from` moves towards `to` in this time.
  double step_share(const Profile& from, const Profile& to, double seconds) const;

  // Output luminance, before local contrast.
  double luminance(const Profile& profile, double position, double exposure_gain) const;

  // The positions at which bright colours start to whiten, and are white.
  std::array<double, 2> whitening_span(const Profile& profile, double exposure_gain) const;

  // Stops of output per stop of detail, at each node.
  std::vector<double> detail_gains(const Profile& profile, double exposure_gain) const;

  double sensor_top_level() const { return top_; }
  bool has_fixed_range() const;
  bool has_local_contrast() const { return method_ == "adaptive" && !fixed_range_; }
  double veil_level(const Profile& profile) const;

 private:
  Axis count_axis(const std::vector<double>& levels, double& slope_limit) const;
  double top_level(const Profile& profile, double position) const;
  double curve(const Profile& profile, double position, double exposure_gain) const;
  double kept_light(double level, double peak) const;
  double adaptive_code(const Profile& profile, double level, double peak) const;

  Options options_;
  std::string method_;
  Source source_;
  double top_;  // the level at the top of a light sensor's range
  double ceiling_level_;
  double output_peak_;
  double white_nits_;
  double source_peak_;
  double strength_;
  double max_gain_;
  bool is_light_sensor_;
  double top_count_;
  double dehaze_;
  bool fixed_range_ = false;
};

}  // namespace reference
