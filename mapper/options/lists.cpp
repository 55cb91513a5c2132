#include "mapper/options/lists.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>

#include "core/settings/framing.h"

namespace tonemap::lists {
namespace {

int pixels_of(double number) {
  constexpr double kFarPixels = 1 << 20;  // small enough that no sum of coordinates overflows
  if (!(std::abs(number) <= kFarPixels) || number != std::floor(number)) {
    throw std::runtime_error("coordinates must be whole numbers of pixels");
  }
  return static_cast<int>(number);
}

template <Rect Settings::* kMember>
std::vector<double> read_rect(const Options& options) {
  const auto& [x, y, width, height] = options.*kMember;
  if ((options.*kMember).empty()) return {};
  const std::array numbers{x, y, width, height};
  return {numbers.begin(), numbers.end()};
}

Rect rect_of(std::span<const double> numbers) {
  if (numbers.empty()) return {};
  if (numbers.size() != 4 || numbers[2] < 0 || numbers[3] < 0) {
    throw std::runtime_error("it must be <x,y,width,height>, or <> for the whole frame");
  }
  return {pixels_of(numbers[0]), pixels_of(numbers[1]), pixels_of(numbers[2]), pixels_of(numbers[3])};
}

void write_region(Options& options, std::span<const double> numbers) { options.metering_region = rect_of(numbers); }

void write_crop(Options& options, std::span<const double> numbers) {
  const Rect crop = rect_of(numbers);
  if (!numbers.empty() && crop.empty()) throw std::runtime_error(text_of(crop) + " is empty");
  if (crop.x < 0 || crop.y < 0) throw std::runtime_error(text_of(crop) + " starts outside the frame");
  options.crop = crop;
}

std::vector<double> read_probes(const Options& options) {
  std::vector<double> numbers;
  for (const Point& centre : std::span(options.probes.centres).first(options.probes.count)) {
    numbers.push_back(centre.x);
    numbers.push_back(centre.y);
  }
  return numbers;
}

void write_probes(Options& options, std::span<const double> numbers) {
  if (numbers.size() / 2 > kMaxProbes) {
    throw std::runtime_error("it takes at most " + std::to_string(kMaxProbes) + " points");
  }
  ProbePoints probes;
  for (std::size_t index = 0; index + 1 < numbers.size(); index += 2) {
    probes.centres.at(probes.count++) = {pixels_of(numbers[index]), pixels_of(numbers[index + 1])};
  }
  options.probes = probes;
}

std::vector<double> read_knees(const Options& options) {
  std::vector<double> numbers;
  for (const Knee& knee : std::span(options.decompand.knees).first(options.decompand.count)) {
    numbers.insert(numbers.end(), {knee.code, knee.linear});
  }
  return numbers;
}

void write_knees(Options& options, std::span<const double> numbers) {
  if (numbers.size() / 2 > kMaxKnees) {
    throw std::runtime_error("it takes at most " + std::to_string(kMaxKnees) + " knees");
  }
  Knees curve;
  Knee before{0, 0};
  for (std::size_t index = 0; index + 1 < numbers.size(); index += 2) {
    const Knee knee{numbers[index], numbers[index + 1]};
    const bool is_origin = index == 0 && knee.code == 0 && knee.linear >= 0 && numbers.size() > 2;
    if (!is_origin && !(knee.code >= before.code + 1 && knee.linear >= before.linear + 1)) {
      throw std::runtime_error("each knee must lie above the one before it, in code and in linear counts");
    }
    if (knee.code > kMostCounts + 1 || knee.linear > kMaxLinearCounts) {
      throw std::runtime_error("codes have at most 16 bits, and linear counts 24");
    }
    before = curve.knees.at(curve.count++) = knee;
  }
  options.decompand = curve;
}

std::vector<double> read_gains(const Options& options) {
  return {options.channel_gains.begin(), options.channel_gains.end()};
}

void write_gains(Options& options, std::span<const double> numbers) {
  const auto is_gain = [](double gain) { return gain >= 1.0 / 64 && gain <= 64; };
  if (!numbers.empty() && (numbers.size() != 3 || !std::ranges::all_of(numbers, is_gain))) {
    throw std::runtime_error("it must be <red,green,blue>, each from 1/64 to 64");
  }
  options.channel_gains = numbers.empty() ? Settings{}.channel_gains : Vector3{numbers[0], numbers[1], numbers[2]};
}

std::vector<double> read_fill(const Options& options) {
  if (options.fill_color == Settings{}.fill_color) return {};
  return {options.fill_color.begin(), options.fill_color.end()};
}

void write_fill(Options& options, std::span<const double> numbers) {
  const auto is_code = [](double code) { return code >= 0 && code <= 1; };
  if (!numbers.empty() && (numbers.size() != 3 || !std::ranges::all_of(numbers, is_code))) {
    throw std::runtime_error("it must be <red,green,blue>, each from 0 to 1, or <> for black");
  }
  options.fill_color = numbers.empty() ? Settings{}.fill_color : Vector3{numbers[0], numbers[1], numbers[2]};
}

std::vector<double> read_matrix(const Options& options) {
  if (!options.color_matrix) return {};
  std::vector<double> numbers;
  for (const Vector3& row : *options.color_matrix) numbers.insert(numbers.end(), row.begin(), row.end());
  return numbers;
}

void write_matrix(Options& options, std::span<const double> numbers) {
  if (!numbers.empty() &&
      (numbers.size() != 9 || !std::ranges::all_of(numbers, [](double entry) { return std::abs(entry) <= 16; }))) {
    throw std::runtime_error("it must be nine numbers from -16 to 16, by rows, or <> for none");
  }
  Matrix3 matrix{};
  for (std::size_t index = 0; index < numbers.size(); ++index) matrix.at(index / 3).at(index % 3) = numbers[index];
  options.color_matrix = numbers.empty() ? std::nullopt : std::optional(matrix);
}

std::vector<double> read_vignetting(const Options& options) {
  if (options.vignetting == Settings{}.vignetting) return {};
  return {options.vignetting.begin(), options.vignetting.end()};
}

void write_vignetting(Options& options, std::span<const double> numbers) {
  const auto is_gain = [](double gain) { return gain >= 1.0 / 16 && gain <= 16; };
  if (numbers.size() == 2 || numbers.size() > 3 || !std::ranges::all_of(numbers, is_gain)) {
    throw std::runtime_error(
        "it must be <red,green,blue> or one gain such as <1.5>, each from 1/16 to 16, or <> for none");
  }
  for (std::size_t channel = 0; channel < 3; ++channel) {
    options.vignetting.at(channel) = numbers.empty() ? 1 : numbers[channel % numbers.size()];
  }
}

std::vector<double> read_camera_matrix(const Options& options) {
  const auto& [fx, fy, cx, cy] = options.lens_matrix;
  return fx == 0 ? std::vector<double>{} : std::vector{fx, fy, cx, cy};
}

void write_camera_matrix(Options& options, std::span<const double> numbers) {
  constexpr double kFarPixels = 1e6;
  // OpenCV's own matrix has nine numbers.
  std::array<double, 4> of_matrix{};
  if (numbers.size() == 9 && numbers[1] == 0 && numbers[3] == 0 && numbers[8] == 1) {
    numbers = of_matrix = {numbers[0], numbers[4], numbers[2], numbers[5]};
  }
  const bool is_sane = numbers.size() == 4 && numbers[0] >= 1 && numbers[1] >= 1 &&
                       std::ranges::all_of(numbers, [](double pixels) { return std::abs(pixels) <= kFarPixels; });
  if (!numbers.empty() && !is_sane) {
    throw std::runtime_error(
        "it must be <fx,fy,cx,cy> in pixels, with positive focal lengths from 1 to 1e6, or a 3 by 3 matrix without "
        "skew");
  }
  options.lens_matrix = numbers.empty() ? CameraMatrix{} : CameraMatrix{numbers[0], numbers[1], numbers[2], numbers[3]};
}

std::vector<double> read_distortion(const Options& options) {
  const auto given = std::span(options.lens_distortion.coefficients).first(options.lens_distortion.count);
  return {given.begin(), given.end()};
}

void write_distortion(Options& options, std::span<const double> numbers) {
  options.lens_distortion = lens_distortion_of(numbers);
}

std::vector<double> read_lens_size(const Options& options) {
  if (options.lens_size == Size{}) return {};
  return {1.0 * options.lens_size.width, 1.0 * options.lens_size.height};
}

void write_lens_size(Options& options, std::span<const double> numbers) {
  if (!numbers.empty() && (numbers.size() != 2 || !(numbers[0] > 0 && numbers[1] > 0))) {
    throw std::runtime_error("it must be <width,height>, or <> for the frame's");
  }
  options.lens_size = numbers.empty() ? Size{} : Size{pixels_of(numbers[0]), pixels_of(numbers[1])};
}

std::vector<double> read_view(const Options& options) {
  if (options.lens_view_degrees == Vector3{}) return {};
  return {options.lens_view_degrees.begin(), options.lens_view_degrees.end()};
}

void write_view(Options& options, std::span<const double> numbers) {
  const auto is_angle = [](double degrees) { return std::abs(degrees) <= 360; };
  if (!numbers.empty() && (numbers.size() != 3 || !std::ranges::all_of(numbers, is_angle))) {
    throw std::runtime_error("it must be <pan,tilt,roll>, each from -360 to 360 degrees");
  }
  options.lens_view_degrees = numbers.empty() ? Vector3{} : Vector3{numbers[0], numbers[1], numbers[2]};
}

}  // namespace

ListKind region() { return {false, true, read_rect<&Settings::metering_region>, write_region}; }
ListKind knees() { return {true, false, read_knees, write_knees}; }
ListKind gains() { return {false, false, read_gains, write_gains}; }
ListKind matrix() { return {false, false, read_matrix, write_matrix}; }
ListKind probes() { return {true, true, read_probes, write_probes}; }
ListKind crop() { return {false, true, read_rect<&Settings::crop>, write_crop}; }
ListKind vignetting() { return {false, false, read_vignetting, write_vignetting}; }
ListKind fill() { return {false, false, read_fill, write_fill}; }
ListKind camera_matrix() { return {false, false, read_camera_matrix, write_camera_matrix}; }
ListKind distortion() { return {false, false, read_distortion, write_distortion}; }
ListKind lens_size() { return {false, true, read_lens_size, write_lens_size}; }
ListKind view() { return {false, false, read_view, write_view}; }

}  // namespace tonemap::lists
