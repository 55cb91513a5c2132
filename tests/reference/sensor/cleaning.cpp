#include "tests/reference/sensor/cleaning.h"

#include <algorithm>
#include <cmath>

namespace reference {
namespace {

Plane whole_codes(Plane plane, int bits, double nudge) {
  for (double& code : plane.cells) code = std::clamp(std::nearbyint(code + nudge), 0.0, std::exp2(bits) - 1);
  return plane;
}

}  // namespace

Cleaner::Cleaner(const Encoding& input, const Options& options)
    : input_(input),
      options_(options),
      front_end_(input, options),
      corner_gains_(numbers_in(options.text("vignetting"))) {
  const int step = input.is_mosaic ? 2 : 1;
  repairers_.assign(6, Repairer(input.bits, step));
  denoisers_.assign(6, Denoiser({input.bits, step, (input.red_x + input.red_y + 1) % 2,
                                 input.curve == Curve::kCounts && !input.is_mosaic, input.curve != Curve::kCounts}));
}

void Cleaner::clean_field(Picture& codes, std::size_t field, double nudge) {
  const int fields = input_.interlaced ? 2 : 1;
  const int first_row = static_cast<int>(field);
  const bool corrects_defects = options_.text("defective-pixels") == "true" && input_.model == Model::kGray;
  const bool destripes = options_.text("destripe") == "true";
  bool is_cut = false;
  for (std::size_t index = 0; index < 3 && !codes[index].cells.empty(); ++index) {
    Plane& whole = codes[index];
    Plane plane = Plane::of(whole.width, (whole.height - first_row + fields - 1) / fields,
                            [&](int x, int y) { return whole.at(x, (y * fields) + first_row); });
    if (corrects_defects || destripes) {
      plane = whole_codes(repairers_[(3 * field) + index].repaired(plane, corrects_defects, destripes,
                                                                   options_.number("adaptation-time") == 0, nudge),
                          input_.bits, nudge);
    }
    if (const double strength = options_.number("denoise"); strength > 0) {
      Denoiser& denoiser = denoisers_[(3 * field) + index];
      const bool sees_cut = denoiser.measure(plane);
      if (index == 0) is_cut = sees_cut;
      plane = whole_codes(denoiser.filter(plane, is_cut, strength, nudge), input_.bits, nudge);
    }
    plane.each([&](int x, int y) { whole.at(x, (y * fields) + first_row) = plane.at(x, y); });
  }
}

double Cleaner::gain_at(int channel, int x, int y, const Plane& plane) const {
  const double radius = std::hypot(x + 0.5 - (plane.width / 2.0), y + 0.5 - (plane.height / 2.0));
  return std::lerp(1, corner_gains_[channel % corner_gains_.size()],
                   std::pow(2 * radius / std::hypot(plane.width, plane.height), 2));
}

void Cleaner::brighten_counts(Picture& codes) const {
  for (int index = 0; index < 3; ++index) {
    Plane& plane = codes.at(index);
    plane.each([&](int x, int y) {
      int channel = input_.model == Model::kRgb ? index : 1;
      if (input_.is_mosaic) channel = ((x + input_.red_x) % 2) + ((y + input_.red_y) % 2);
      const auto light_of_code = [&](double code) { return front_end_.normalised(front_end_.decompanded(code)); };
      const double light = light_of_code(plane.at(x, y));
      if (light >= 1) return;
      // The code of the new light is found by bisection.
      const double wanted = std::min(light * std::max(gain_at(channel, x, y, plane), light >= 0.985 ? 1.0 : 0.0), 1.0);
      double code = 0;
      for (int bit = input_.bits - 1; bit > -12; --bit) {
        code += light_of_code(code + std::exp2(bit)) <= wanted ? std::exp2(bit) : 0;
      }
      plane.at(x, y) = code;
    });
  }
}

void Cleaner::brighten_signal(Picture& codes) const {
  Image signals = signals_of(values_of(codes, input_), input_, false);
  signals.each([&](int x, int y) {
    for (int channel = 0; channel < 3; ++channel) {
      double& signal = signals.at(x, y).at(channel);
      if (signal <= 0 || signal >= 1) continue;
      const Rgb light = light_of({signal, signal, signal}, input_, 1);
      const double gain = gain_at(input_.model == Model::kGray ? 1 : channel, x, y, codes[0]);
      signal = signal_of(clipped(scaled(light, std::max(gain, signal >= 0.985 ? 1.0 : 0.0))), input_, 1)[0];
    }
  });
  // Each chroma sample is the plain mean of the pixels that took it.
  Encoding full = input_;
  full.chroma_step_x = full.chroma_step_y = 1;
  const Picture brightened = codes_of(values_of(signals, full), full);
  codes[0] = brightened[0];
  for (std::size_t index = 1; index < 3 && !codes[index].cells.empty(); ++index) {
    Plane totals(codes[index].width, codes[index].height);
    Plane counts = totals;
    signals.each([&](int x, int y) {
      const bool alternates = input_.interlaced && input_.chroma_step_y == 2;
      const int row = alternates ? (y / 4 * 2) + (y % 2) : y / input_.chroma_step_y;
      totals.at(x / input_.chroma_step_x, row) += brightened[index].at(x, y);
      counts.at(x / input_.chroma_step_x, row) += 1;
    });
    totals.each([&](int x, int y) { codes[index].at(x, y) = totals.at(x, y) / counts.at(x, y); });
  }
}

Picture Cleaner::cleaned(Picture codes, double nudge) {
  if (input_.bits == 0) return codes;
  for (std::size_t field = 0; field < (input_.interlaced ? 2U : 1U); ++field) clean_field(codes, field, nudge);
  if (corner_gains_.empty()) return codes;
  const bool has_range = options_.range_min() || options_.number("range-max") > 0;
  if (is_sdr(input_)) {
    brighten_signal(codes);
  } else if (input_.is_mosaic || input_.curve == Curve::kLinear ||
             (input_.curve == Curve::kCounts && front_end_.has_levels() && !has_range)) {
    brighten_counts(codes);
  }
  for (std::size_t index = 0; index < 3; ++index) codes[index] = whole_codes(codes[index], input_.bits, nudge);
  return codes;
}

}  // namespace reference
