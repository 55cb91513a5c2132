#include "tests/reference/tonemapper.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "tests/reference/filters.h"
#include "tests/reference/geometry/scaling.h"
#include "tests/reference/histogram.h"

namespace reference {
namespace {

bool is_graded(const Encoding& encoding) { return encoding.curve == Curve::kPq || encoding.curve == Curve::kHlg; }

bool inverts(const Encoding& input, const Options& options) {
  return input.model == Model::kGray && !input.is_mosaic && options.text("palette") == "black-hot";
}

// Back from R'G'B' to full-range 10-bit codes, divided by their top.
Rgb samples_of(const Rgb& signal, const Encoding& input) {
  const double luma = dot(luma_weights(input), signal);
  return {luma, ((signal[2] - luma) / (2 * (1 - input.kb))) + (512.0 / 1023),
          ((signal[0] - luma) / (2 * (1 - input.kr))) + (512.0 / 1023)};
}

Rgb raised(const Rgb& rgb, double exponent) {
  return {std::pow(rgb[0], exponent), std::pow(rgb[1], exponent), std::pow(rgb[2], exponent)};
}

std::string method_for(const Encoding& input, const Encoding& output, const Options& options) {
  if (options.text("method") != "auto") return options.text("method");
  if (is_graded(input) || (input.bits == 0 && is_graded(output))) return "natural";
  if (!is_graded(output) || input.curve == Curve::kCounts) return "adaptive";
  return options.number("dehaze") > 0 ? "natural" : "none";
}

Source source_of(const Encoding& input, const Options& options) {
  const bool has_range = options.range_min() || options.number("range-max") > 0;
  const bool is_light = input.is_mosaic || (FrontEnd(input, options).has_levels() && !has_range);
  if (input.curve == Curve::kCounts) return is_light ? Source::kHdr : Source::kCounts;
  return is_graded(input) || input.bits == 0 ? Source::kHdr : Source::kSdr;
}

Options with_signal_peak(Options options, const Encoding& input, const Encoding& output) {
  const bool stays_hlg = input.curve == Curve::kHlg && output.curve == Curve::kHlg && options.text("method") == "none";
  if (stays_hlg) options.set("target-peak", "1000");
  return options;
}

template <class T>
Grid<T> part_of(const Grid<T>& grid, const Region& region) {
  if (grid.cells.empty()) return grid;
  return Grid<T>::of(region.width, region.height, [&](int x, int y) { return grid.at(region.x + x, region.y + y); });
}

// A crop's rows keep their fields if they stay as far from the top.
Plane below_rows(const Plane& plane, int rows) {
  if (plane.cells.empty()) return plane;
  return Plane::of(plane.width, rows + plane.height,
                   [&](int x, int y) { return y < rows ? 0 : plane.at(x, y - rows); });
}

void round_colors(Picture& values, double step) {
  for (std::size_t index = 0; index < 3; ++index) {
    for (double& value : values[index].cells) value = step * std::round(value / step);
  }
}

Encoding unsubsampled(Encoding encoding) {
  encoding.chroma_step_x = encoding.chroma_step_y = 1;
  encoding.cosited_x = encoding.cosited_y = false;
  return encoding;
}

// The part of `region` inside the crop, in the crop's own coordinates; or all of the crop if there is none.
Region within_crop(const Region& region, const Region& crop) {
  const int left = std::max(region.x - crop.x, 0);
  const int top = std::max(region.y - crop.y, 0);
  const Region part{left, top, std::min(region.x + region.width - crop.x, crop.width) - left,
                    std::min(region.y + region.height - crop.y, crop.height) - top};
  return part.width > 0 && part.height > 0 ? part : Region{0, 0, crop.width, crop.height};
}

// The encoding of a mosaic follows its crop.
Encoding after_crop(Encoding input, const Options& options) {
  const Region crop = options.region("crop", 1, 1);
  if (!input.is_mosaic) return input;
  input.red_x = (input.red_x + crop.x) % 2;
  input.red_y = (input.red_y + crop.y) % 2;
  return input;
}

double ceiling_level(const Encoding& input, const Options& options) {
  if (!is_graded(input)) return input.bits == 0 ? HUGE_VAL : 1;
  return light_of({2, 2, 2}, input, options.number("reference-white"))[0];
}

double with_detail(double luminance, double detail_stops, double gain) {
  const double detail = std::clamp(detail_stops, -0.75, 0.75);
  const double factor = std::exp2(gain * (detail - (std::pow(detail, 3) / (3 * 0.75 * 0.75))));
  return luminance * factor / (1 + (luminance * (factor - 1)));
}

Rgb look_up(const Cube& cube, const Rgb& signal) {
  const Rgb place = scaled(clipped(signal), cube.size - 1);
  std::array<int, 3> corner{};
  Rgb fraction{};
  for (int axis = 0; axis < 3; ++axis) {
    corner[axis] = std::min(static_cast<int>(place[axis]), cube.size - 2);
    fraction[axis] = place[axis] - corner[axis];
  }
  Rgb result{};
  if (std::ssize(cube.entries) == cube.size) {
    for (int axis = 0; axis < 3; ++axis) {
      result[axis] = std::lerp(cube.entries[corner[axis]][axis], cube.entries[corner[axis] + 1][axis], fraction[axis]);
    }
    return clipped(result);
  }
  // The barycentric weights of a tetrahedron are the gaps between the sorted fractions.
  std::array order{0, 1, 2};
  std::ranges::sort(order, std::ranges::greater{}, [&](int axis) { return fraction[axis]; });
  double above = 1;
  for (int vertex = 0; vertex < 4; ++vertex) {
    const double below = vertex < 3 ? fraction[order[vertex]] : 0;
    const Rgb& entry = cube.entries[corner[0] + (cube.size * (corner[1] + (cube.size * corner[2])))];
    for (int channel = 0; channel < 3; ++channel) result[channel] += (above - below) * entry[channel];
    if (vertex < 3) ++corner[order[vertex]];
    above = below;
  }
  return clipped(result);
}

}  // namespace

Tonemapper::Tonemapper(const Encoding& input, const Encoding& output, const Options& options)
    : Tonemapper(with_signal_peak(options, input, output), after_crop(input, options), output,
                 Cleaner(input, options)) {}

Tonemapper::Tonemapper(const Options& options, const Encoding& input, const Encoding& output, Cleaner cleaner)
    : cleaner_(std::move(cleaner)),
      input_(input),
      output_(output),
      options_(options),
      method_(method_for(input, output, options)),
      source_(source_of(input, options)),
      promotes_(is_graded(output) && (method_ == "equalize" || inverts(input, options))),
      output_peak_(is_graded(output) && !promotes_ && source_ != Source::kSdr
                       ? options.number("target-peak") / options.number("reference-white")
                       : 0),
      exposure_gain_(std::exp2(options.number("exposure"))),
      conversion_(gamut_conversion(input.gamut, output.gamut)),
      output_weights_(luminance_weights(output.gamut)),
      balance_{std::exp2(options.number("temperature") / 2), std::exp2(-options.number("tint") / 2),
               std::exp2(-options.number("temperature") / 2)},
      saturation_(options.number("saturation")),
      front_end_(input, options),
      input_weights_(luminance_weights(input.gamut)),
      toner_(options, method_, source_, ceiling_level(input, options), output_peak_, input) {
  std::vector<double> matrix = numbers_in(options.text("color-matrix"));
  if (matrix.empty() && input.is_mosaic && options.text("method") != "none") {
    matrix = {1.45, -0.35, -0.1, -0.18, 1.38, -0.2, 0, -0.4, 1.4};
  }
  for (std::size_t column = 0; !matrix.empty() && (input.is_mosaic || is_linear_rgb()) && column < 3; ++column) {
    const Rgb primary{matrix[column], matrix[column + 3], matrix[column + 6]};
    input_weights_[column] = dot(luminance_weights(kRec709), primary);
    for (std::size_t row = 0; row < 3; ++row) {
      conversion_[row][column] = times(gamut_conversion(kRec709, output.gamut), primary)[row];
    }
  }
  balance_ = scaled(balance_, 1 / dot(balance_, output_weights_));
}

Image Tonemapper::lights(const Picture& values, const Encoding& sampling, bool interpolates) const {
  if (input_.is_mosaic) {
    Image developed = front_end_.developed(values[0], interpolates);
    for (Rgb& pixel : developed.cells) pixel = scaled(pixel, toner_.sensor_top_level());
    return developed;
  }
  Image light = signals_of(values, sampling, interpolates);
  const double white_nits = options_.number("reference-white");
  for (Rgb& pixel : light.cells) {
    pixel = options_.dolby ? scaled(options_.dolby->nits_of(samples_of(pixel, input_)), 1 / white_nits)
                           : light_of(pixel, input_, white_nits);
    if (is_linear_rgb()) pixel = front_end_.balanced(pixel);
    if (!is_grey_sensor()) continue;
    const double counts = pixel[1] * (std::exp2(input_.bits) - 1);
    pixel.fill((source_ == Source::kHdr ? front_end_.decompanded(counts) : counts) / 65535);
  }
  return light;
}

// A light sensor's counts become light only here.
Plane Tonemapper::on_axis(Plane levels) const {
  if (!is_grey_sensor() || source_ != Source::kHdr) return levels;
  for (double& level : levels.cells) {
    level = std::clamp(front_end_.normalised(level * 65535), 0.0, 1.0) * toner_.sensor_top_level();
  }
  return levels;
}

Plane Tonemapper::levels(const Image& light) const {
  return Plane::of(light.width, light.height, [&](int x, int y) {
    const double highest = std::max(std::ranges::max(light.at(x, y)), 0.0);
    return output_peak_ > 0 ? highest : std::max(dot(input_weights_, light.at(x, y)), 0.05 * highest);
  });
}

Plane Tonemapper::block_levels(const Picture& codes) const {
  return levels(lights(values_of(codes, input_), input_, false));
}

Rgb Tonemapper::corrected(const Rgb& light) const {
  Rgb rgb = times(conversion_, light);
  for (int channel = 0; channel < 3; ++channel) rgb[channel] *= balance_[channel];
  const double grey = dot(output_weights_, rgb);
  for (double& part : rgb) part = std::lerp(grey, part, saturation_);
  return rgb;
}

Rgb Tonemapper::encoded(const Rgb& light) const {
  if (!is_graded(output_)) return signal_of(light, is_grey_sensor() ? Encoding{} : output_, 0);
  const double peak_nits = options_.number("target-peak");
  const Rgb nits =
      scaled(clipped(light), output_peak_ > 0 ? peak_nits : std::min(options_.number("reference-white"), peak_nits));
  return output_.curve == Curve::kPq ? signal_of(nits, output_, 1) : hlg_signal(nits, output_.gamut, peak_nits);
}

Rgb Tonemapper::rendered(const Rgb& light) const {
  return promotes_ ? signal_of(light, Encoding{}, 0) : encoded(light);
}

Rgb Tonemapper::clipped_light(const Rgb& light, double gain) const {
  if (!is_grey_sensor()) return clipped(scaled(light, output_peak_ > 0 ? gain / output_peak_ : gain));
  const double grey = clipped(scaled(light, gain))[1];
  return scaled(raised({grey, grey, grey}, 2.4), 1 / std::max(output_peak_, 1.0));
}

Rgb Tonemapper::scaled_sdr(const Rgb& rgb, double level, double luminance) const {
  const double lift = std::max(-std::ranges::min(rgb), 1e-12);
  const double top = std::max(std::ranges::max(rgb), 0.0) + lift;
  const double wanted_top = luminance * top / (level + lift);
  const double room = (1 - luminance) / 4;
  const double excess = std::max(wanted_top - (1 - room), 0.0);
  const double spent = excess / (excess + room + 1e-12);
  const double shown_top =
      std::max(wanted_top - (excess * spent), std::min({wanted_top, top * exposure_gain_, std::max(top, 1.0)}));
  return scaled({rgb[0] + lift, rgb[1] + lift, rgb[2] + lift}, shown_top / top);
}

Rgb Tonemapper::rolled_off(const Rgb& rgb, double luminance, double brightness, double look) const {
  const double lowest = std::ranges::min(rgb);
  const double taken = 0.165 * look * lowest;
  Rgb color{std::max(rgb[0] - taken, 0.0), rgb[1] - (lowest < 0 ? lowest : taken), std::max(rgb[2] - taken, 0.0)};
  color = scaled(color, luminance / std::max(dot(output_weights_, color), 1e-15));
  const double softness = std::lerp(0.25, 1, look) * (1 - std::pow(luminance, 2));
  color = scaled(color, 1 / std::max(std::sqrt(softness + std::pow(std::ranges::max(color), 2)), 1.0));
  const double shown = dot(output_weights_, color);
  const double lost = (luminance - shown) / (1.00001 - shown);
  const double white = std::lerp(0.11, 1, std::pow(brightness, 3)) * lost;
  const double yellow = 1.65 * look * std::max(color[0] - color[1], 0.0) * color[1] * (lost - white);
  const Rgb shares{white * std::lerp(0.55, 1, white), white + yellow, white * std::min(0.22 + (1.15 * white), 1.0)};
  for (int channel = 0; channel < 3; ++channel) color[channel] = std::lerp(color[channel], 1, shares[channel]);
  return color;
}

Plane Tonemapper::visible(Plane levels) const {
  alpha_.each([&](int x, int y) {
    if (alpha_.at(x, y) <= 0.01) levels.at(x, y) = -1;
  });
  return levels;
}

Image Tonemapper::equalized(const Image& light, const Image& measured_light, EdgeNudge nudge) const {
  const Plane level = levels(light);
  const Region region = metered_;
  const Plane metered = visible(levels(measured_light));
  std::vector<double> logs;
  metered.each([&](int x, int y) {
    if (region.holds(x, y) && metered.at(x, y) >= 0) logs.push_back(std::log10(0.0001 + metered.at(x, y)));
  });
  const Histogram histogram(logs, static_cast<int>(options_.number("bins")), nudge.counted);
  return Image::of(light.width, light.height, [&](int x, int y) {
    if (histogram.high == histogram.low) return rendered(clipped_light(corrected(light.at(x, y)), exposure_gain_));
    const double code = histogram.level(histogram.bin_of(std::log10(0.0001 + level.at(x, y)) + nudge.shown));
    return clipped(scaled(corrected(light.at(x, y)), exposure_gain_ * code / std::max(level.at(x, y), 1e-20)));
  });
}

Image Tonemapper::curved(const Image& light, const Plane& sampled_levels, double seconds, EdgeNudge nudge) {
  constexpr double kNodesPerDecade = 566 / 4.0;
  const Samples samples(visible(on_axis(sampled_levels)), metered_);
  const Profile target = toner_.profile_of(samples, nudge.counted * kNodesPerDecade);
  std::vector<double> rises = std::exchange(thumbnail_, samples.thumbnail(target.axis));
  if (profile_ && source_ == Source::kCounts) {
    std::ranges::transform(thumbnail_, rises, rises.begin(), std::minus{});
    std::ranges::sort(rises);
    const double rise = rises[rises.size() / 2];
    profile_->axis.low += rise;
    for (Rgb& gap : profile_->axis.gaps) gap = {gap[0] + rise, gap[1] + rise, gap[2]};
  }
  const bool jumps = !profile_ || options_.number("adaptation-time") == 0;
  const Profile before = jumps ? target : profile_.value_or(target);
  const double share = toner_.step_share(before, target, seconds);
  const Profile shown = mix(before, target, share / 2);
  profile_ = mix(before, target, share);

  const Plane level = levels(light);
  Plane positions = on_axis(level);
  for (double& position : positions.cells) position = shown.axis.position(position);
  const bool local = toner_.has_local_contrast();
  const Plane detail = local ? samples.detail_stops(shown.axis, positions) : Plane();
  const std::vector<double> gains = toner_.detail_gains(shown, exposure_gain_);
  const std::array<double, 2> whitening = toner_.whitening_span(shown, exposure_gain_);
  const double gain_limit =
      is_grey_sensor() ? 1e9 : options_.number("max-gain") * exposure_gain_ / (output_peak_ > 0 ? output_peak_ : 1);
  return Image::of(light.width, light.height, [&](int x, int y) {
    const auto curve_at = [&](double node) { return toner_.luminance(shown, node / kLastNode, exposure_gain_); };
    const double node = positions.at(x, y) * kLastNode;
    const double below = std::min(std::floor(node), kLastNode - 1.0);
    double luminance =
        std::min(nudge.tabulates ? std::lerp(curve_at(below), curve_at(below + 1), node - below) : curve_at(node), 1.0);
    if (local) {
      const double gain = gains[std::clamp(static_cast<int>(node + (nudge.shown * kNodesPerDecade)), 0, kLastNode)];
      luminance =
          std::min(with_detail(luminance, detail.at(x, y), gain), std::max(luminance, gain_limit * level.at(x, y)));
    }
    const Rgb rgb = corrected(light.at(x, y));
    if (output_peak_ > 0) {
      return encoded(scaled(rgb, luminance / std::max({level.at(x, y), luminance * std::ranges::max(rgb), 1e-20})));
    }
    if (source_ != Source::kHdr || is_grey_sensor()) {
      const double veil = std::min(toner_.veil_level(shown), 0.65 * level.at(x, y));
      return rendered(scaled_sdr({rgb[0] - veil, rgb[1] - veil, rgb[2] - veil}, level.at(x, y) - veil, luminance));
    }
    const double brightness = (positions.at(x, y) - whitening[0]) / (whitening[1] - whitening[0]);
    return rendered(rolled_off(rgb, luminance, std::clamp(brightness, 0.0, 1.0), shown.look));
  });
}

void Tonemapper::grade(const Image& light, const Framing& framing, Image& signals) const {
  const std::string& view = options_.text("view");
  signals.each([&](int x, int y) {
    Rgb& signal = signals.at(x, y);
    if (inverts(input_, options_)) signal = {1 - signal[0], 1 - signal[1], 1 - signal[2]};
    if (promotes_) {
      signal = encoded(times(gamut_conversion(inverts(input_, options_) ? kRec709 : output_.gamut, output_.gamut),
                             raised(signal, 2.4)));
    }
    if (options_.lut.size > 0) signal = look_up(options_.lut, signal);
    if (view == "split" && framing.is_left(x, y, signals)) {
      signal = encoded(clipped_light(times(conversion_, light.at(x, y)), is_grey_sensor()
                                                                             ? 65535 / (std::exp2(input_.bits) - 1)
                                                                             : 1 / toner_.sensor_top_level()));
    }
    if (view == "gradient") signal.fill(dot(luma_weights(output_), signal));
  });
}

// Then even codes beyond black and white come through.
bool Tonemapper::keeps_signal() const {
  const bool idle = method_ == "none" || (method_ == "adaptive" && source_ == Source::kSdr &&
                                          options_.number("strength") == 0 && options_.number("dehaze") == 0);
  const bool alike = input_.curve == output_.curve && input_.gamma == output_.gamma && input_.gamut == output_.gamut;
  const bool neutral =
      exposure_gain_ == 1 && saturation_ == 1 && options_.number("temperature") == 0 && options_.number("tint") == 0;
  const bool ungraded = options_.lut.size == 0 && options_.text("view") == "picture" &&
                        (input_.model != Model::kGray || options_.text("palette") == "gray");
  const bool fits = !is_graded(output_) || (output_.curve == Curve::kPq && options_.number("target-peak") == 10000);
  return idle && fits && !options_.dolby && input_.bits != 0 && alike && neutral && ungraded;
}

bool Tonemapper::keeps_layout() const {
  Encoding requantised = input_;
  requantised.bits = output_.bits;
  requantised.alpha_bits = output_.alpha_bits;
  requantised.full_range = output_.full_range;
  requantised.width = output_.width;
  requantised.height = output_.height;
  requantised.block_width = output_.block_width;
  return requantised == output_;
}

Image Tonemapper::signals_in(const Shaded& measured, const Shaded& shaded, const Framing& framing, double seconds,
                             EdgeNudge nudge) {
  if (keeps_signal()) return part_of(signals_of(shaded.values, shaded.encoding), shaded.part);
  const auto light_in = [&](const Shaded& own, bool interpolates) {
    return part_of(lights(own.values, own.encoding, interpolates), own.part);
  };
  const Image light = light_in(shaded, true);
  Image signals = light;
  if (method_ == "equalize") {
    signals = equalized(light, light_in(measured, true), nudge);
  } else if (method_ == "none" && !is_grey_sensor()) {
    for (Rgb& pixel : signals.cells) pixel = rendered(clipped_light(corrected(pixel), exposure_gain_));
  } else {
    signals = curved(light, levels(light_in(measured, false)), seconds, nudge);
  }
  grade(light, framing, signals);
  return signals;
}

Rgb Tonemapper::shown_light(const Rgb& signal) const {
  if (output_.curve == Curve::kHlg) return hlg_nits(signal, output_.gamut, options_.number("target-peak"));
  return light_of(clipped(signal), output_, 1);
}

Rgb Tonemapper::signal_of_shown(const Rgb& light) const {
  if (output_.curve == Curve::kHlg) return hlg_signal(light, output_.gamut, options_.number("target-peak"));
  return signal_of(light, output_, 1);
}

void Tonemapper::scale_light(Image& signals, Plane& alpha, const Region& crop, const Framing& framing) const {
  const auto filter = [&](const auto& value) {
    return resampled_light(below_rows(Plane::of(crop.width, crop.height, value), crop.y),
                           {0, crop.y, crop.width, crop.height}, framing.rendered_width, framing.rendered_height,
                           input_.interlaced);
  };
  const auto weight = [&](int x, int y) { return alpha_.cells.empty() ? 1 : alpha_.at(x, y) + 1e-4; };
  const Image light =
      Image::of(signals.width, signals.height, [&](int x, int y) { return shown_light(signals.at(x, y)); });
  const auto channel = [&](int index) {
    return filter([&](int x, int y) { return light.at(x, y)[index] * weight(x, y); });
  };
  const std::array planes{channel(0), channel(1), channel(2)};
  alpha = alpha_.cells.empty() ? Plane(framing.rendered_width, framing.rendered_height, 1 + 1e-4) : filter(weight);
  signals = Image::of(alpha.width, alpha.height, [&](int x, int y) {
    const double gain = alpha_.cells.empty() ? 1 : 1 / std::max(alpha.at(x, y), 1e-4);
    return signal_of_shown(scaled({planes[0].at(x, y), planes[1].at(x, y), planes[2].at(x, y)}, gain));
  });
  for (double& value : alpha.cells) value -= 1e-4;
}

Picture Tonemapper::scaled_values(const Image& signals, const Region& crop, const Framing& framing) const {
  Picture values = values_of(signals, unsubsampled(output_));
  values[3] = alpha_;
  for (Plane& plane : values) plane = below_rows(plane, crop.y);
  return resampled_values(values, unsubsampled(output_), {0, crop.y, crop.width, crop.height}, output_,
                          framing.rendered_width, framing.rendered_height,
                          is_sdr(input_) ? Filter::kCatmullRom : Filter::kMitchell);
}

// Chroma that is known for every pixel is filtered along the rows, and averaged down the columns.
Picture Tonemapper::sited_values(const Image& signals, const Encoding& source) const {
  Encoding sited = output_;
  sited.smooths_chroma = sited.cosited_x && source.chroma_step_x == 1;
  sited.cosited_y = sited.cosited_y && source.chroma_step_y == 2;
  return values_of(signals, sited);
}

// The crop at its new size. It has alpha only if that is kept.
Picture Tonemapper::drawn(const Shaded& input, const Framing& framing, double seconds, EdgeNudge nudge) {
  const Region& crop = input.part;
  const Region size{0, 0, framing.rendered_width, framing.rendered_height};
  const auto shade = [&](const Shaded& shaded) { return signals_in(input, shaded, framing, seconds, nudge); };
  const auto with_alpha = [](Picture values, const Plane& alpha) {
    values[3] = alpha;
    return values;
  };
  const bool resizes = size.width != crop.width || size.height != crop.height;
  if (!resizes && crop.x == 0 && crop.y == 0) {
    return with_alpha(keeps_signal() && keeps_layout() ? input.values : sited_values(shade(input), input_), alpha_);
  }

  if (is_sdr(input_) && input_.bits != 0 && (input_.model == Model::kRgb || alpha_.cells.empty())) {
    Encoding small = unsubsampled(input_);
    if (input_.model == Model::kYuv && output_.model == Model::kYuv) {
      std::tie(small.chroma_step_x, small.chroma_step_y) = std::tie(output_.chroma_step_x, output_.chroma_step_y);
      std::tie(small.cosited_x, small.cosited_y) = std::tie(output_.cosited_x, output_.cosited_y);
    }
    // A tone curve takes signals above white too, so the scaled values that it reads have a higher top.
    const double top = keeps_signal() ? 1 : top_signal(input_);
    Picture values = resampled_values(alpha_.cells.empty() ? with_alpha(input.values, {}) : input.values, input_, crop,
                                      small, size.width, size.height, Filter::kCatmullRom, top);
    if (keeps_signal() && input_.model == output_.model && input_.kr == output_.kr) return values;
    constexpr double kScaledCodes = 49152;  // from black to the top
    if (nudge.rounds_scaled) round_colors(values, top / kScaledCodes);
    return with_alpha(sited_values(shade({values, small, size}), small), values[3]);
  }
  if (is_sdr(input_) || (resizes && size.width >= crop.width && size.height >= crop.height)) {
    return scaled_values(shade(input), crop, framing);
  }
  Image signals = shade(input);
  Plane alpha;
  scale_light(signals, alpha, crop, framing);
  return with_alpha(sited_values(signals, unsubsampled(input_)), alpha);
}

Picture Tonemapper::process(const Picture& whole_codes, double seconds_since_previous, EdgeNudge nudge) {
  const Framing framing(options_, output_, whole_codes[0].width, whole_codes[0].height);
  const Region& wanted = framing.crop;
  const Region crop{wanted.x % input_.block_width, wanted.y % (input_.chroma_step_y * (input_.interlaced ? 2 : 1)),
                    wanted.width, wanted.height};
  const Picture codes = cropped(cleaner_.cleaned(whole_codes, nudge.cleaned), input_,
                                {wanted.x - crop.x, wanted.y - crop.y, crop.x + crop.width, crop.y + crop.height});
  metered_ = within_crop(options_.region("metering-region", whole_codes[0].width, whole_codes[0].height), wanted);

  const Picture values = values_of(codes, input_);
  alpha_ = input_.alpha_bits > 0 && output_.alpha_bits > 0 ? part_of(values[3], crop) : Plane();
  Picture output = drawn({values, input_, crop}, framing, seconds_since_previous, nudge);
  if (alpha_.cells.empty()) output[3] = output_.alpha_bits > 0 ? Plane(output[0].width, output[0].height, 1) : Plane();
  return codes_of(framing.placed(filtered(output, output_, options_), output_), output_);
}

}  // namespace reference
