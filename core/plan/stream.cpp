#include "core/plan/stream.h"

#include <algorithm>
#include <cmath>

namespace tonemap {
namespace {

// Cameras use the codes above white in limited range, and this puts white exactly on node 930 of the EOTF table.
constexpr double kTopLimitedSignal = 1.1;

SceneKind kind_of(const VideoFormat& input) {
  if (input.colorimetry.function().signal == Signal::kCounts) return SceneKind::kCounts;
  return input.has_highlights() ? SceneKind::kHdr : SceneKind::kSdr;
}

double top_signal_of(const Colorimetry& input) {
  return !input.full_range && input.function().has_codes_above_white ? kTopLimitedSignal : 1;
}

void fill_lines(LineTable& table, const auto& function) {
  const auto value = [&](int node) { return function(std::min(node, kNodes - 1) / double{kLastNode}); };
  for (int node = 0; node < kNodes; ++node) table[node] = line_from(node, value(node), value(node + 1));
}

}  // namespace

StreamPlan::StreamPlan(const StreamConfig& config)
    : StreamConfig(config),
      kind(kind_of(input)),
      top_signal(top_signal_of(input.colorimetry)),
      input_luminance(luminance_weights(input.colorimetry.primaries)),
      output_luminance(luminance_weights(output.colorimetry.primaries)),
      to_output_primaries(convert_primaries(input.colorimetry.primaries, output.colorimetry.primaries)) {
  fill_lines(transfer_table, [&](double position) { return transfer_light(position); });
  fill_lines(output_transfer_table, [&](double signal) { return output.colorimetry.light_of(signal); });
}

double StreamPlan::transfer_light(double position) const {
  return input.colorimetry.light_of(top_signal * position) / input.colorimetry.light_of(top_signal);
}

double StreamPlan::level_of_signal(double signal, double white_nits) const {
  const TransferFunction& function = input.colorimetry.function();
  const double light = std::pow(input.colorimetry.light_of(signal), function.system_gamma);
  return function.peak_nits > 0 ? light * function.peak_nits / white_nits : light;
}

}  // namespace tonemap
