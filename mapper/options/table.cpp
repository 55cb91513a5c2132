#include "mapper/options/table.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <string>

#include "core/format/camera_log.h"
#include "core/lut/color_table.h"
#include "mapper/options/lists.h"

namespace tonemap {
namespace {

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
     lists::region()},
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
     lists::knees()},
    {"white-balance", "White balance", "Where the gains of Bayer, linear RGB and float input come from",
     choice<&Options::white_balance>(kWhiteBalances)},
    {"channel-gains", "Channel gains", "Manual white balance, as <red,green,blue>",
     lists::gains()},
    {"color-matrix", "Colour matrix", "Nine numbers, by rows: balanced sensor RGB to linear Rec.709",
     lists::matrix()},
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
     lists::probes()},
    {"probe-size", "Probe size", "Side of a probe's square, in pixels", Integer{&Options::probe_size_pixels, 1, 1024}},
    {"post-messages", "Post messages", "Post a cudatonemap-stats element message for every frame",
     FlagKind{flag<&Options::report>().read, write_report}},
    {"crop", "Crop", "The part of the input that is shown and metered, as <x,y,width,height> in pixels",
     lists::crop()},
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
     lists::vignetting()},
    {"fill-color", "Fill colour", "The colour of bars, as <red,green,blue> in output codes from 0 to 1; empty is black",
     lists::fill()},
    {"camera-log", "Camera log", "The log curve and gamut of the input; it overrides the transfer and primaries tags",
     camera_log_choice()},
    {"lens-model", "Lens model", "The model of the lens that is corrected", choice<&Options::lens_model>(kLensModels)},
    {"lens-matrix", "Lens matrix", "The camera matrix, as <fx,fy,cx,cy> in OpenCV's pixels",
     lists::camera_matrix()},
    {"lens-distortion", "Lens distortion", "The coefficients of lens-model, in OpenCV's order",
     lists::distortion()},
    {"lens-size", "Lens size", "The size of the calibration, as <width,height>; empty is the frame's",
     lists::lens_size()},
    {"lens-zoom", "Lens zoom", "Factor on the focal length of the corrected picture",
     Real{&Options::lens_zoom, 0.01, 100}},
    {"lens-view", "Lens view", "Where the corrected picture looks, as <pan,tilt,roll> in degrees: right, up and clockwise",
     lists::view()},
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
