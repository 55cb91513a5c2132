#include "core/settings_table.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <string>

#include "core/framing.h"

namespace tonemap {
namespace {

constexpr int kMostCounts = std::numeric_limits<std::uint16_t>::max();

using Real = NumberSetting<double>;
using Integer = NumberSetting<int>;

template <auto kMember, class Enum, std::size_t kCount>
ChoiceSetting choice(Label label, const std::array<Choice<Enum>, kCount>& choices) {
  ChoiceSetting setting{label,
                        {},
                        [](const Settings& settings) { return static_cast<int>(settings.*kMember); },
                        [](Settings& settings, int value) { settings.*kMember = static_cast<Enum>(value); }};
  for (const auto& [value, nick, description] : choices) {
    setting.choices.push_back({static_cast<int>(value), nick, description});
  }
  return setting;
}

int pixels_of(double number) {
  constexpr double kFarPixels = 1 << 20;  // small enough that no sum of coordinates overflows
  if (!(std::abs(number) <= kFarPixels) || number != std::floor(number)) {
    throw std::runtime_error("coordinates must be whole numbers of pixels");
  }
  return static_cast<int>(number);
}

template <Rect Settings::* kMember>
std::vector<double> read_rect(const Settings& settings) {
  const auto& [x, y, width, height] = settings.*kMember;
  if ((settings.*kMember).empty()) return {};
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

void write_region(Settings& settings, std::span<const double> numbers) { settings.metering_region = rect_of(numbers); }

void write_crop(Settings& settings, std::span<const double> numbers) {
  const Rect crop = rect_of(numbers);
  if (!numbers.empty() && crop.empty()) throw std::runtime_error(text_of(crop) + " is empty");
  if (crop.x < 0 || crop.y < 0) throw std::runtime_error(text_of(crop) + " starts outside the frame");
  settings.crop = crop;
}

std::vector<double> read_probes(const Settings& settings) {
  std::vector<double> numbers;
  for (const Point& centre : std::span(settings.probes.centres).first(settings.probes.count)) {
    numbers.push_back(centre.x);
    numbers.push_back(centre.y);
  }
  return numbers;
}

void write_probes(Settings& settings, std::span<const double> numbers) {
  if (numbers.size() / 2 > kMaxProbes) {
    throw std::runtime_error("it takes at most " + std::to_string(kMaxProbes) + " points");
  }
  ProbePoints probes;
  for (std::size_t index = 0; index + 1 < numbers.size(); index += 2) {
    probes.centres.at(probes.count++) = {pixels_of(numbers[index]), pixels_of(numbers[index + 1])};
  }
  settings.probes = probes;
}

std::vector<double> read_knees(const Settings& settings) {
  std::vector<double> numbers;
  for (const Knee& knee : std::span(settings.decompand.knees).first(settings.decompand.count)) {
    numbers.insert(numbers.end(), {knee.code, knee.linear});
  }
  return numbers;
}

void write_knees(Settings& settings, std::span<const double> numbers) {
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
  settings.decompand = curve;
}

std::vector<double> read_gains(const Settings& settings) {
  return {settings.channel_gains.begin(), settings.channel_gains.end()};
}

void write_gains(Settings& settings, std::span<const double> numbers) {
  const auto is_gain = [](double gain) { return gain >= 1.0 / 64 && gain <= 64; };
  if (!numbers.empty() && (numbers.size() != 3 || !std::ranges::all_of(numbers, is_gain))) {
    throw std::runtime_error("it must be <red,green,blue>, each from 1/64 to 64");
  }
  settings.channel_gains = numbers.empty() ? Settings{}.channel_gains : Vector3{numbers[0], numbers[1], numbers[2]};
}

std::vector<double> read_matrix(const Settings& settings) {
  if (!settings.color_matrix) return {};
  std::vector<double> numbers;
  for (const Vector3& row : *settings.color_matrix) numbers.insert(numbers.end(), row.begin(), row.end());
  return numbers;
}

void write_matrix(Settings& settings, std::span<const double> numbers) {
  if (!numbers.empty() &&
      (numbers.size() != 9 || !std::ranges::all_of(numbers, [](double entry) { return std::abs(entry) <= 16; }))) {
    throw std::runtime_error("it must be nine numbers from -16 to 16, by rows, or <> for none");
  }
  Matrix3 matrix{};
  for (std::size_t index = 0; index < numbers.size(); ++index) matrix.at(index / 3).at(index % 3) = numbers[index];
  settings.color_matrix = numbers.empty() ? std::nullopt : std::optional(matrix);
}

std::vector<double> read_vignetting(const Settings& settings) {
  if (settings.vignetting == Settings{}.vignetting) return {};
  return {settings.vignetting.begin(), settings.vignetting.end()};
}

void write_vignetting(Settings& settings, std::span<const double> numbers) {
  const auto is_gain = [](double gain) { return gain >= 1.0 / 16 && gain <= 16; };
  if (numbers.size() == 2 || numbers.size() > 3 || !std::ranges::all_of(numbers, is_gain)) {
    throw std::runtime_error(
        "it must be <red,green,blue> or one gain such as <1.5>, each from 1/16 to 16, or <> for none");
  }
  for (std::size_t channel = 0; channel < 3; ++channel) {
    settings.vignetting.at(channel) = numbers.empty() ? 1 : numbers[channel % numbers.size()];
  }
}

std::vector<Setting> make_table() {
  return {
      choice<&Settings::method>({"method", "Method", "How luminance is mapped"}, kMethods),
      Integer{{"bins", "Bins", "Number of histogram bins of method=equalize"}, &Settings::bins, 2, kMaxBins},
      Real{{"reference-white", "Reference white", "Nits of SDR white, in and out, and of 1.0 in linear input"},
           &Settings::reference_white_nits,
           1,
           10000},
      Real{{"source-peak", "Source peak", "Nits of input that become white; 0 measures it from the histogram"},
           &Settings::source_peak_nits,
           0,
           100000},
      Real{{"target-peak", "Target peak", "Nits of the display, when the output is PQ or HLG"},
           &Settings::target_peak_nits,
           100,
           kPqPeakNits},
      Real{{"adaptation-time", "Adaptation time",
            "Seconds, by timestamps, to follow a change of scene; 0 judges each frame alone"},
           &Settings::adaptation_seconds,
           0,
           3600},
      FlagSetting{{"freeze", "Freeze", "Hold the present curve"}, &Settings::freeze},
      Real{{"strength", "Strength", "Share of the effect of method=adaptive; 0 is the plain rendition"},
           &Settings::strength,
           0,
           1},
      Real{{"max-gain", "Maximum gain",
            "Most that method=adaptive brightens: a factor in linear light, or 8-bit codes per sensor count"},
           &Settings::max_gain,
           1,
           64},
      Real{{"local-contrast", "Local contrast",
            "Factor on the detail that method=adaptive restores; 0 is a global curve"},
           &Settings::local_contrast,
           0,
           4},
      ListSetting{{"metering-region", "Metering region",
                   "Where statistics come from, as <x,y,width,height> in pixels; empty is the whole frame"},
                  false,
                  true,
                  read_rect<&Settings::metering_region>,
                  write_region},
      Integer{{"range-min", "Range minimum",
               "Sensor counts shown as black; -1 is automatic, and so is 0 while range-max is 0"},
              &Settings::range_min_counts,
              -1,
              kMostCounts},
      Integer{{"range-max", "Range maximum", "Sensor counts shown as white; 0 is automatic"},
              &Settings::range_max_counts,
              0,
              kMostCounts},
      choice<&Settings::palette>({"palette", "Palette", "False colour for grey input"}, kPalettes),
      Real{{"dehaze", "Dehaze", "How far a low-contrast SDR picture is stretched to black and white"},
           &Settings::dehaze,
           0,
           1},
      choice<&Settings::sensor>({"sensor", "Sensor", "What grey counts are"}, kSensors),
      Real{{"black-level", "Black level",
            "Counts of no light; -1 estimates it for Bayer and sensor=light, and is 0 for all else"},
           &Settings::black_level_counts,
           -1,
           kMaxLinearCounts},
      Real{{"white-level", "White level",
            "Counts at which the sensor clips, or of white in linear RGB and floats; 0 estimates it for sensors, and "
            "else takes it from the format"},
           &Settings::white_level_counts,
           0,
           1e12},
      ListSetting{{"decompand", "Decompand", "The knees of an HDR sensor's curve, as <<code,linear>,<code,linear>>"},
                  true,
                  false,
                  read_knees,
                  write_knees},
      choice<&Settings::white_balance>(
          {"white-balance", "White balance", "Where the gains of Bayer, linear RGB and float input come from"},
          kWhiteBalances),
      ListSetting{{"channel-gains", "Channel gains", "Manual white balance, as <red,green,blue>"},
                  false,
                  false,
                  read_gains,
                  write_gains},
      ListSetting{{"color-matrix", "Colour matrix", "Nine numbers, by rows: balanced sensor RGB to linear Rec.709"},
                  false,
                  false,
                  read_matrix,
                  write_matrix},
      Real{{"blur", "Blur", "Sigma of a Gaussian blur of the output, in pixels"},
           &Settings::blur_sigma_pixels,
           0,
           kMaxSigmaPixels},
      Real{{"sharpen", "Sharpen", "Amount of unsharp mask on output luma, as a factor on the detail"},
           &Settings::sharpen_amount,
           0,
           10},
      Real{{"sharpen-radius", "Sharpen radius", "Sigma of the unsharp mask, in pixels"},
           &Settings::sharpen_sigma_pixels,
           0,
           kMaxSigmaPixels},
      Real{{"sharpen-threshold", "Sharpen threshold",
            "Gradient, in 8-bit codes per pixel, below which sharpening fades out"},
           &Settings::sharpen_threshold_codes,
           0,
           255},
      choice<&Settings::border>({"border", "Border", "What blur and sharpen read outside the frame"}, kBorders),
      Real{{"border-value", "Border value", "Grey of border=constant, as an output code from 0 (black) to 1 (white)"},
           &Settings::border_value,
           0,
           1},
      Real{{"exposure", "Exposure", "Exposure correction in stops; adaptation does not undo it"},
           &Settings::exposure_stops,
           -10,
           10},
      Real{
          {"saturation", "Saturation", "Factor on saturation in linear light; 0 is grey"}, &Settings::saturation, 0, 4},
      Real{{"temperature", "Temperature", "White balance, in stops of red over blue; positive is warmer"},
           &Settings::temperature,
           -2,
           2},
      Real{{"tint", "Tint", "White balance, in half stops of magenta over green; negative is greener"},
           &Settings::tint,
           -2,
           2},
      FlagSetting{{"dither", "Dither", "Ordered dither where bit depth is reduced"}, &Settings::dither},
      choice<&Settings::view>({"view", "View", "What the output shows"}, kViews),
      FlagSetting{{"show-scope", "Show scope", "Draw the histogram and the curve in a corner"}, &Settings::show_scope},
      ListSetting{{"probe-points", "Probe points",
                   "Centres of up to 256 squares whose mean colour is reported, as <<x,y>,<x,y>> in pixels"},
                  true,
                  true,
                  read_probes,
                  write_probes},
      Integer{
          {"probe-size", "Probe size", "Side of a probe's square, in pixels"}, &Settings::probe_size_pixels, 1, 1024},
      FlagSetting{{"post-messages", "Post messages", "Post a cudatonemap-stats element message for every frame"},
                  &Settings::report},
      ListSetting{{"crop", "Crop", "The part of the input that is shown and metered, as <x,y,width,height> in pixels"},
                  false,
                  true,
                  read_rect<&Settings::crop>,
                  write_crop},
      choice<&Settings::direction>({"video-direction", "Video direction",
                                    "How the picture is turned or mirrored; auto follows the orientation tag"},
                                   kDirections),
      FlagSetting{{"add-borders", "Add borders", "Black bars keep the picture's shape if the output has another"},
                  &Settings::adds_borders},
      Real{{"denoise", "Denoise", "Strength of temporal and spatial denoising; 1 suits the noise that it measures"},
           &Settings::denoise,
           0,
           2},
      FlagSetting{{"defective-pixels", "Defective pixels", "Replace hot and dead samples of Bayer and grey sensors"},
                  &Settings::corrects_defects},
      FlagSetting{{"destripe", "Destripe", "Remove a sensor's fixed column and row offsets"}, &Settings::destripes},
      ListSetting{{"vignetting", "Vignetting",
                   "Gains at the corners, as <red,green,blue>, or a list of one for all; they rise with the square "
                   "of the radius"},
                  false,
                  false,
                  read_vignetting,
                  write_vignetting},
  };
}

template <class Number>
bool is_in_range(const NumberSetting<Number>& setting, const Settings& settings) {
  return settings.*setting.member >= setting.low && settings.*setting.member <= setting.high;
}

bool is_in_range(const ChoiceSetting& setting, const Settings& settings) {
  return setting.read(settings) < std::ssize(setting.choices);
}

// A flag has no range, and a list is checked as it is written.
bool is_in_range(const auto& /*setting*/, const Settings& /*settings*/) { return true; }

}  // namespace

std::span<const Setting> settings_table() {
  static const std::vector<Setting> kTable = make_table();
  return kTable;
}

void check_ranges(const Settings& settings) {
  for (const Setting& any : settings_table()) {
    std::visit(
        [&](const auto& setting) {
          if (!is_in_range(setting, settings)) {
            throw std::runtime_error(std::string(setting.label.name) + " is outside its range");
          }
        },
        any);
  }
}

}  // namespace tonemap
