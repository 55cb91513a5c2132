#include "mapper/options/table.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <string>

#include "core/format/camera_log.h"
#include "core/lut/color_table.h"
#include "core/settings/framing.h"

namespace tonemap {
namespace {

constexpr int kMostCounts = std::numeric_limits<std::uint16_t>::max();

using Real = NumberKind<double>;
using Integer = NumberKind<int>;

template <auto kMember>
FlagKind flag() {
  return {[](const Options& options) { return options.*kMember; },
          [](Options& options, bool value) { options.*kMember = value; }};
}

// The value is written to every one of the members.
template <auto kMember, auto... kCopies, class Enum, std::size_t kCount>
ChoiceKind choice(const std::array<Choice<Enum>, kCount>& choices) {
  ChoiceKind kind{{},
                  [](const Options& options) { return static_cast<int>(options.*kMember); },
                  [](Options& options, int value) {
                    options.*kMember = static_cast<Enum>(value);
                    ((options.*kCopies = options.*kMember), ...);
                  }};
  for (const auto& [value, nick, description] : choices) {
    kind.choices.push_back({static_cast<int>(value), nick, description});
  }
  return kind;
}

ChoiceKind camera_log_choice() {
  ChoiceKind kind{
      {{0, "none", "Follow the stream's colour tags"}},
      [](const Options& options) {
        return options.camera_log == nullptr ? 0 : static_cast<int>(options.camera_log - camera_logs().data()) + 1;
      },
      [](Options& options, int value) { options.camera_log = value == 0 ? nullptr : &camera_logs()[value - 1]; }};
  for (const CameraLog& log : camera_logs()) {
    kind.choices.push_back({static_cast<int>(kind.choices.size()), log.nick, log.description});
  }
  return kind;
}

void write_report(Options& options, bool value) {
  options.report = value;
  options.has_chosen_report = true;
}

void interpret_colorimetry(Options& options, const std::string& text) {
  options.input_colors = text.empty() ? std::nullopt : std::optional(supported_colors_named(text));
}

void interpret_lut_file(Options& options, const std::string& path) {
  options.lut = path.empty() ? nullptr : read_cube_file(path.c_str());
}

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

std::vector<Property> make_table() {
  // clang-format off
  return {
    {"backend", "Backend", "Where frames are computed; cuda without a GPU is an error",
     choice<&Options::backend>(kBackends), true},
    {"cuda-device-id", "CUDA device ID", "Index of the GPU; -1 takes the pipeline's, or the first",
     Integer{&Options::device_id, -1, std::numeric_limits<int>::max()}, true},
    {"n-threads", "Threads", "Number of CPU threads; 0 chooses", Integer{&Options::threads, 0, kMostThreads}, true},
    {"input-colorimetry", "Input colorimetry",
     "Overrides the colorimetry of the input caps, in their notation, such as bt2100-pq",
     TextKind{&Options::input_colorimetry, interpret_colorimetry}},
    {"hdr-only", "HDR only", "Pass SDR input through untouched", flag<&Options::hdr_only>()},
    {"lut-file", "LUT file", "Path of a 1D or 3D .cube table, applied to the output RGB",
     TextKind{&Options::lut_file, interpret_lut_file}},
    {"method", "Method", "How luminance is mapped", choice<&Options::method>(kMethods)},
    {"bins", "Bins", "Number of histogram bins of method=equalize", Integer{&Options::bins, 2, kMaxBins}},
    {"reference-white", "Reference white", "Nits of SDR white, in and out, and of 1.0 in linear input",
     Real{&Options::reference_white_nits, 1, 10000}},
    {"source-peak", "Source peak", "Nits of input that become white; 0 measures it from the histogram",
     Real{&Options::source_peak_nits, 0, 100000}},
    {"target-peak", "Target peak", "Nits of the display, when the output is PQ or HLG",
     Real{&Options::target_peak_nits, 100, kPqPeakNits}},
    {"adaptation-time", "Adaptation time",
     "Seconds, by timestamps, to follow a change of scene; 0 judges each frame alone",
     Real{&Options::adaptation_seconds, 0, 3600}},
    {"freeze", "Freeze", "Hold the present curve", flag<&Options::freeze>()},
    {"strength", "Strength", "Share of the effect of method=adaptive; 0 is the plain rendition",
     Real{&Options::strength, 0, 1}},
    {"max-gain", "Maximum gain",
     "Most that method=adaptive brightens: a factor in linear light, or 8-bit codes per sensor count",
     Real{&Options::max_gain, 1, 64}},
    {"local-contrast", "Local contrast", "Factor on the detail that method=adaptive restores; 0 is a global curve",
     Real{&Options::local_contrast, 0, 4}},
    {"metering-region", "Metering region",
     "Where statistics come from, as <x,y,width,height> in pixels; empty is the whole frame",
     ListKind{false, true, read_rect<&Settings::metering_region>, write_region}},
    {"range-min", "Range minimum", "Sensor counts shown as black; -1 is automatic",
     Integer{&Options::range_min_counts, -1, kMostCounts}},
    {"range-max", "Range maximum", "Sensor counts shown as white; 0 is automatic",
     Integer{&Options::range_max_counts, 0, kMostCounts}},
    {"palette", "Palette", "False colour for grey input", choice<&Options::palette>(kPalettes)},
    {"dehaze", "Dehaze", "How far a low-contrast SDR picture is stretched to black and white",
     Real{&Options::dehaze, 0, 1}},
    {"sensor", "Sensor", "What grey counts are", choice<&Options::sensor, &Options::own_sensor>(kSensors)},
    {"black-level", "Black level",
     "Counts of no light; -1 estimates it for Bayer and sensor=light, and is 0 for all else",
     Real{&Options::black_level_counts, -1, kMaxLinearCounts}},
    {"white-level", "White level",
     "Counts at which the sensor clips, or of white in linear RGB and floats; 0 estimates it for sensors, and "
     "else takes it from the format", Real{&Options::white_level_counts, 0, 1e12}},
    {"decompand", "Decompand", "The knees of an HDR sensor's curve, as <<code,linear>,<code,linear>>",
     ListKind{true, false, read_knees, write_knees}},
    {"white-balance", "White balance", "Where the gains of Bayer, linear RGB and float input come from",
     choice<&Options::white_balance>(kWhiteBalances)},
    {"channel-gains", "Channel gains", "Manual white balance, as <red,green,blue>",
     ListKind{false, false, read_gains, write_gains}},
    {"color-matrix", "Colour matrix", "Nine numbers, by rows: balanced sensor RGB to linear Rec.709",
     ListKind{false, false, read_matrix, write_matrix}},
    {"blur", "Blur", "Sigma of a Gaussian blur of the output, in pixels",
     Real{&Options::blur_sigma_pixels, 0, kMaxSigmaPixels}},
    {"sharpen", "Sharpen", "Amount of unsharp mask on output luma, as a factor on the detail",
     Real{&Options::sharpen_amount, 0, 10}},
    {"sharpen-radius", "Sharpen radius", "Sigma of the unsharp mask, in pixels",
     Real{&Options::sharpen_sigma_pixels, 0, kMaxSigmaPixels}},
    {"sharpen-threshold", "Sharpen threshold", "Gradient, in 8-bit codes per pixel, below which sharpening fades out",
     Real{&Options::sharpen_threshold_codes, 0, 255}},
    {"border", "Border", "What blur and sharpen read outside the frame", choice<&Options::border>(kBorders)},
    {"border-value", "Border value", "Grey of border=constant, as an output code from 0 (black) to 1 (white)",
     Real{&Options::border_value, 0, 1}},
    {"exposure", "Exposure", "Exposure correction in stops; adaptation does not undo it",
     Real{&Options::exposure_stops, -10, 10}},
    {"saturation", "Saturation", "Factor on saturation in linear light; 0 is grey", Real{&Options::saturation, 0, 4}},
    {"temperature", "Temperature", "White balance, in stops of red over blue; positive is warmer",
     Real{&Options::temperature, -2, 2}},
    {"tint", "Tint", "White balance, in half stops of magenta over green; negative is greener",
     Real{&Options::tint, -2, 2}},
    {"dither", "Dither", "Ordered dither where bit depth is reduced", flag<&Options::dither>()},
    {"view", "View", "What the output shows", choice<&Options::view>(kViews)},
    {"show-scope", "Show scope", "Draw the histogram and the curve in a corner", flag<&Options::show_scope>()},
    {"probe-points", "Probe points",
     "Centres of up to 256 squares whose mean colour is reported, as <<x,y>,<x,y>> in pixels",
     ListKind{true, true, read_probes, write_probes}},
    {"probe-size", "Probe size", "Side of a probe's square, in pixels", Integer{&Options::probe_size_pixels, 1, 1024}},
    {"post-messages", "Post messages", "Post a cudatonemap-stats element message for every frame",
     FlagKind{flag<&Options::report>().read, write_report}},
    {"crop", "Crop", "The part of the input that is shown and metered, as <x,y,width,height> in pixels",
     ListKind{false, true, read_rect<&Settings::crop>, write_crop}},
    {"video-direction", "Video direction", "How the picture is turned or mirrored; auto follows the orientation tag",
     choice<&Options::direction>(kDirections)},
    {"add-borders", "Add borders", "Bars keep the picture's shape if the output has another",
     flag<&Options::adds_borders>()},
    {"denoise", "Denoise", "Strength of temporal and spatial denoising; 1 suits the noise that it measures",
     Real{&Options::denoise, 0, 2}},
    {"defective-pixels", "Defective pixels", "Replace hot and dead samples of Bayer and grey sensors",
     flag<&Options::corrects_defects>()},
    {"destripe", "Destripe", "Remove a sensor's fixed column and row offsets", flag<&Options::destripes>()},
    {"vignetting", "Vignetting",
     "Gains at the corners, as <red,green,blue>, or a list of one for all; they rise with the square of the radius",
     ListKind{false, false, read_vignetting, write_vignetting}},
    {"fill-color", "Fill colour", "The colour of bars, as <red,green,blue> in output codes from 0 to 1; empty is black",
     ListKind{false, false, read_fill, write_fill}},
    {"camera-log", "Camera log", "The log curve and gamut of the input; it overrides the transfer and primaries tags",
     camera_log_choice()},
  };
  // clang-format on
}

}  // namespace

void TextKind::write(Options& options, std::string_view text) const {
  if (text.find('\0') != std::string_view::npos) throw std::runtime_error("it holds a null character");
  auto kept = std::make_shared<const std::string>(text);
  interpret(options, *kept);
  options.*member = text.empty() ? nullptr : std::move(kept);
}

std::span<const Property> properties() {
  static const std::vector<Property> kTable = make_table();
  return kTable;
}

const Property* find_property(std::string_view name) {
  std::string hyphenated(name);
  std::ranges::replace(hyphenated, '_', '-');
  const auto found = std::ranges::find(properties(), hyphenated, &Property::name);
  return found == properties().end() ? nullptr : &*found;
}

void set_normalization(Options& options, const Normalization& wanted) {
  constexpr double kMostMean = 16;
  constexpr double kMostDeviation = 1024;
  if (!std::ranges::all_of(wanted.mean, [](double mean) { return std::abs(mean) <= kMostMean; })) {
    throw std::runtime_error("Each mean must be from -16 to 16, as it is subtracted from values of 0 to 1");
  }
  const auto is_deviation = [](double value) { return value >= 1 / kMostDeviation && value <= kMostDeviation; };
  if (!std::ranges::all_of(wanted.deviation, is_deviation)) {
    throw std::runtime_error("Each standard deviation (std) must be from 1/1024 to 1024");
  }
  options.normalization = wanted;
}

}  // namespace tonemap
