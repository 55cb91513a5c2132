#include "tests/reference/color.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace reference {
namespace {

constexpr double kM1 = 0.1593017578125;
constexpr double kM2 = 78.84375;
constexpr double kC1 = 0.8359375;
constexpr double kC2 = 18.8515625;
constexpr double kC3 = 18.6875;
constexpr double kHlgA = 0.17883277;
constexpr double kHlgB = 0.28466892;
constexpr double kHlgC = 0.55991073;

Rgb each_of(const Rgb& rgb, const auto& map) { return {map(rgb[0]), map(rgb[1]), map(rgb[2])}; }

double hlg_oetf(double light) {
  return light <= 1.0 / 12 ? std::sqrt(3 * light) : (kHlgA * std::log((12 * light) - kHlgB)) + kHlgC;
}

double hlg_scene_light(double e) { return e <= 0.5 ? e * e / 3 : (std::exp((e - kHlgC) / kHlgA) + kHlgB) / 12; }

double hlg_gamma(double peak_nits) {
  return peak_nits < 400 || peak_nits > 2000 ? 1.2 * std::pow(1.111, std::log2(peak_nits / 1000))
                                             : 1.2 + (0.42 * std::log10(peak_nits / 1000));
}

Rgb cross(const Rgb& a, const Rgb& b) {
  return {(a[1] * b[2]) - (a[2] * b[1]), (a[2] * b[0]) - (a[0] * b[2]), (a[0] * b[1]) - (a[1] * b[0])};
}

Rgb xyz(const Gamut& gamut, std::size_t index) {
  return {gamut[2 * index], gamut[(2 * index) + 1], 1 - gamut[2 * index] - gamut[(2 * index) + 1]};
}

// How much of each primary's xyz makes up a colour, by Cramer's rule.
Rgb amounts(const Gamut& gamut, const Rgb& color) {
  const Matrix adjugate{cross(xyz(gamut, 1), xyz(gamut, 2)), cross(xyz(gamut, 2), xyz(gamut, 0)),
                        cross(xyz(gamut, 0), xyz(gamut, 1))};
  return scaled(times(adjugate, color), 1 / dot(adjugate[0], xyz(gamut, 0)));
}

Rgb white_amounts(const Gamut& gamut) { return amounts(gamut, scaled(xyz(gamut, 3), 1 / gamut[7])); }

struct Range {
  double zero;
  double span;
  double top;
};

Range range_of(const Encoding& encoding, std::size_t component) {
  if (encoding.bits == 0) return {0, 1, 1};
  const double codes = std::exp2(component == 3 ? encoding.alpha_bits : encoding.bits);
  const bool chroma = encoding.model == Model::kYuv && (component == 1 || component == 2);
  if (encoding.full_range || component == 3) return {chroma ? codes / 2 : 0, codes - 1, codes - 1};
  return {codes * (chroma ? 128 : 16) / 256, codes * (chroma ? 224 : 219) / 256, codes - 1};
}

double chroma_at(const Plane& chroma, const Encoding& encoding, int x, int y, bool interpolates) {
  if (chroma.cells.empty()) return 0;
  const bool fields = encoding.interlaced && encoding.chroma_step_y == 2;
  const int column = x / encoding.chroma_step_x;
  const int row = std::min(fields ? (y / 4 * 2) + (y % 2) : y / encoding.chroma_step_y, chroma.height - 1);
  const int right = std::min(column + (interpolates && encoding.cosited_x ? x % 2 : 0), chroma.width - 1);
  const int below = std::min(row + (interpolates && encoding.cosited_y && !fields ? y % 2 : 0), chroma.height - 1);
  return (chroma.at(column, row) + chroma.at(right, row) + chroma.at(column, below) + chroma.at(right, below)) / 4;
}

Plane subsampled(const Plane& full, const Encoding& encoding) {
  const int step_x = encoding.chroma_step_x;
  const int step_y = encoding.chroma_step_y;
  return Plane::of((full.width + step_x - 1) / step_x, (full.height + step_y - 1) / step_y, [&](int x, int y) {
    const auto across = [&](int row) {
      const int held = std::min(row, full.height - 1);
      const double second = full.at(std::min((x * step_x) + step_x - 1, full.width - 1), held);
      if (encoding.smooths_chroma) {
        return ((x == 0 ? second : full.at((2 * x) - 1, held)) + (2 * full.at(2 * x, held)) + second) / 4;
      }
      return std::lerp(full.at(x * step_x, held), second, encoding.cosited_x ? 0 : 0.5);
    };
    if (step_y == 1) return across(y);
    if (!encoding.interlaced) return std::lerp(across(2 * y), across((2 * y) + 1), encoding.cosited_y ? 0 : 0.5);
    const int first = (y / 2 * 4) + (y % 2);
    return std::lerp(across(first), across(first + 2), y % 2 == 0 ? 0.25 : 0.75);
  });
}

}  // namespace

double dot(const Rgb& a, const Rgb& b) { return (a[0] * b[0]) + (a[1] * b[1]) + (a[2] * b[2]); }
Rgb times(const Matrix& matrix, const Rgb& rgb) {
  return {dot(matrix[0], rgb), dot(matrix[1], rgb), dot(matrix[2], rgb)};
}
Rgb scaled(const Rgb& rgb, double factor) {
  return each_of(rgb, [=](double part) { return part * factor; });
}
Rgb clipped(const Rgb& rgb) {
  return each_of(rgb, [](double part) { return std::clamp(part, 0.0, 1.0); });
}
Rgb luma_weights(const Encoding& encoding) { return {encoding.kr, 1 - encoding.kr - encoding.kb, encoding.kb}; }

Rgb luminance_weights(const Gamut& gamut) {
  const Rgb white = white_amounts(gamut);
  return {white[0] * gamut[1], white[1] * gamut[3], white[2] * gamut[5]};
}

Matrix gamut_conversion(const Gamut& from, const Gamut& to) {
  Matrix matrix{};
  for (std::size_t column = 0; column < 3; ++column) {
    const Rgb primary = amounts(to, scaled(xyz(from, column), white_amounts(from)[column]));
    for (std::size_t row = 0; row < 3; ++row) matrix[row][column] = primary[row] / white_amounts(to)[row];
  }
  return matrix;
}

double pq_signal(double nits) {
  const double y = std::pow(nits / 10000, kM1);
  return std::pow((kC1 + (kC2 * y)) / (1 + (kC3 * y)), kM2);
}

double pq_nits(double signal) {
  const double e = std::pow(signal, 1 / kM2);
  return 10000 * std::pow(std::max(e - kC1, 0.0) / (kC2 - (kC3 * e)), 1 / kM1);
}

double top_signal(const Encoding& encoding) { return encoding.full_range || encoding.curve == Curve::kPq ? 1 : 1.1; }

Rgb light_of(const Rgb& signal, const Encoding& encoding, double white_nits) {
  const double top = top_signal(encoding);
  const Rgb valid = each_of(signal, [=](double e) { return std::clamp(e, 0.0, top); });
  switch (encoding.curve) {
    case Curve::kPower:
      return each_of(valid, [&](double e) { return std::pow(e, encoding.gamma); });
    case Curve::kSrgb:
      return each_of(valid, [](double e) { return e <= 0.04045 ? e / 12.92 : std::pow((e + 0.055) / 1.055, 2.4); });
    case Curve::kPq:
      return each_of(valid, [&](double e) { return pq_nits(e) / white_nits; });
    case Curve::kHlg: {
      const Rgb scene = each_of(valid, hlg_scene_light);
      return scaled(scene, 1000 / white_nits * std::pow(dot(luminance_weights(encoding.gamut), scene), 0.2));
    }
    default:
      return encoding.model == Model::kRgb ? signal : valid;
  }
}

Rgb hlg_nits(const Rgb& signal, const Gamut& gamut, double peak_nits) {
  const Rgb scene = each_of(clipped(signal), hlg_scene_light);
  return scaled(scene,
                peak_nits * std::pow(std::max(dot(luminance_weights(gamut), scene), 1e-30), hlg_gamma(peak_nits) - 1));
}

Rgb hlg_signal(const Rgb& nits, const Gamut& gamut, double peak_nits) {
  const double gamma = hlg_gamma(peak_nits);
  const Rgb display = scaled(nits, 1 / peak_nits);
  const Rgb scene = scaled(display, std::pow(std::max(dot(luminance_weights(gamut), display), 1e-30), (1 / gamma) - 1));
  return each_of(scaled(scene, 1 / std::max(std::ranges::max(scene), 1.0)), hlg_oetf);
}

Rgb signal_of(const Rgb& light, const Encoding& encoding, double white_nits) {
  switch (encoding.curve) {
    case Curve::kPower:
      return each_of(clipped(light), [&](double l) { return std::pow(l, 1 / encoding.gamma); });
    case Curve::kSrgb:
      return each_of(clipped(light),
                     [](double l) { return l <= 0.0031308 ? 12.92 * l : (1.055 * std::pow(l, 1 / 2.4)) - 0.055; });
    case Curve::kPq:
      return each_of(clipped(scaled(light, white_nits / 10000)), [](double l) { return pq_signal(l * 10000); });
    case Curve::kHlg: {
      const Rgb display = clipped(scaled(light, white_nits / 1000));
      const double luminance = std::max(dot(luminance_weights(encoding.gamut), display), 1e-30);
      return each_of(clipped(scaled(display, std::pow(luminance, -0.2 / 1.2))), hlg_oetf);
    }
    default:
      return encoding.bits == 0 ? light : clipped(light);
  }
}

Picture values_of(const Picture& codes, const Encoding& encoding) {
  Picture values = codes;
  for (std::size_t component = 0; component < values.size(); ++component) {
    const Range range = range_of(encoding, component);
    for (double& value : values[component].cells) value = (value - range.zero) / range.span;
  }
  return values;
}

Picture codes_of(const Picture& values, const Encoding& encoding) {
  Picture codes = values;
  for (std::size_t component = 0; (encoding.bits != 0 || encoding.curve != Curve::kLinear) && component < codes.size();
       ++component) {
    const Range range = range_of(encoding, component);
    for (double& code : codes[component].cells) code = std::clamp(range.zero + (code * range.span), 0.0, range.top);
  }
  return codes;
}

Image signals_of(const Picture& values, const Encoding& encoding, bool interpolates) {
  return Image::of(values[0].width, values[0].height, [&](int x, int y) -> Rgb {
    if (encoding.model == Model::kRgb) return {values[0].at(x, y), values[1].at(x, y), values[2].at(x, y)};
    const double luma = values[0].at(x, y);
    const double blue = luma + (2 * (1 - encoding.kb) * chroma_at(values[1], encoding, x, y, interpolates));
    const double red = luma + (2 * (1 - encoding.kr) * chroma_at(values[2], encoding, x, y, interpolates));
    return {red, (luma - (encoding.kr * red) - (encoding.kb * blue)) / (1 - encoding.kr - encoding.kb), blue};
  });
}

Picture values_of(const Image& signals, const Encoding& encoding) {
  const auto plane = [&](const Rgb& weights) {
    return Plane::of(signals.width, signals.height, [&](int x, int y) { return dot(weights, signals.at(x, y)); });
  };
  const Plane opaque = encoding.alpha_bits > 0 ? Plane(signals.width, signals.height, 1) : Plane();
  if (encoding.model == Model::kRgb) return {plane({1, 0, 0}), plane({0, 1, 0}), plane({0, 0, 1}), opaque};
  const auto [kr, kg, kb] = luma_weights(encoding);
  if (encoding.model == Model::kGray) return {plane({kr, kg, kb})};
  return {plane({kr, kg, kb}), subsampled(plane(scaled({-kr, -kg, 1 - kb}, 0.5 / (1 - kb))), encoding),
          subsampled(plane(scaled({1 - kr, -kg, -kb}, 0.5 / (1 - kr))), encoding), opaque};
}

}  // namespace reference
