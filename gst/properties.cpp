#include "gst/properties.h"

#include <cerrno>
#include <cmath>
#include <fstream>
#include <limits>
#include <stdexcept>
#include <vector>

#include "core/color_table.h"
#include "core/pixel_format.h"
#include "gst/colorimetry.h"
#include "gst/value_array.h"

namespace tonemap::gst {
namespace {

constexpr int kReadWrite = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS;
constexpr auto kAtStart = static_cast<GParamFlags>(kReadWrite | GST_PARAM_MUTABLE_READY);
constexpr auto kLive = static_cast<GParamFlags>(kReadWrite | GST_PARAM_MUTABLE_PLAYING);
constexpr auto kControllable = static_cast<GParamFlags>(kLive | GST_PARAM_CONTROLLABLE);

constexpr auto kBackends = std::to_array<Choice<Backend>>({
    {Backend::kAuto, "auto", "CUDA if there is a usable GPU, else the CPU"},
    {Backend::kCuda, "cuda", "An NVIDIA GPU"},
    {Backend::kCpu, "cpu", "The CPU"},
});

struct Label {
  const char* name;
  const char* nick;
  const char* blurb;
};

template <const auto& kChoices>
GType enum_type(const char* name) {
  static std::array<GEnumValue, kChoices.size() + 1> values{};
  static const GType kType = [&] {
    for (std::size_t index = 0; const auto& choice : kChoices) {
      values.at(index++) = {static_cast<gint>(choice.value), choice.description, choice.nick};
    }
    return g_enum_register_static(name, values.data());
  }();
  return kType;
}

template <class T, class Owner, class Stored>
Property plain(GParamSpec* spec, T Owner::* member, Stored (*get)(const GValue*), void (*set)(GValue*, Stored)) {
  return {spec,
          [=](const GValue* value) {
            return [member, wanted = static_cast<T>(get(value))](Options& options) { options.*member = wanted; };
          },
          [=](const Options& options, GValue* value) { set(value, static_cast<Stored>(options.*member)); }};
}

Property real(Label label, double Options::* member, double low, double high) {
  return plain(g_param_spec_double(label.name, label.nick, label.blurb, low, high, Options{}.*member, kControllable),
               member, g_value_get_double, g_value_set_double);
}

Property integer(Label label, int Options::* member, int low, int high, GParamFlags flags = kControllable) {
  return plain(g_param_spec_int(label.name, label.nick, label.blurb, low, high, Options{}.*member, flags), member,
               g_value_get_int, g_value_set_int);
}

Property flag(Label label, bool Options::* member) {
  return plain(g_param_spec_boolean(label.name, label.nick, label.blurb, Options{}.*member, kControllable), member,
               g_value_get_boolean, g_value_set_boolean);
}

template <class Enum, class Owner>
Property choice(Label label, Enum Owner::* member, GType type, GParamFlags flags = kControllable) {
  return plain(
      g_param_spec_enum(label.name, label.nick, label.blurb, type, static_cast<gint>(Options{}.*member), flags), member,
      g_value_get_enum, g_value_set_enum);
}

// A string and what it stands for. An empty one is none.
template <class Meaning, class Owner>
Property text(Label label, std::string Options::* member, Meaning Owner::* meaning, Meaning (*interpret)(const char*)) {
  return {g_param_spec_string(label.name, label.nick, label.blurb, nullptr, kLive),
          [=](const GValue* value) {
            const std::string wanted = g_value_get_string(value) != nullptr ? g_value_get_string(value) : "";
            Meaning meant = wanted.empty() ? Meaning{} : interpret(wanted.c_str());
            return [=](Options& options) {
              options.*member = wanted;
              options.*meaning = meant;
            };
          },
          [=](const Options& options, GValue* value) {
            g_value_set_string(value, (options.*member).empty() ? nullptr : (options.*member).c_str());
          }};
}

std::optional<GstVideoColorimetry> read_tags(const char* colorimetry) { return parse_color_tags(colorimetry); }

std::shared_ptr<const ColorTable> read_cube_file(const char* path) {
  // A pipe or a device could block for ever.
  if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) throw std::runtime_error(std::string(path) + ": no such file, or not a plain one");
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error(std::string(path) + ": " + g_strerror(errno));
  return std::make_shared<const ColorTable>(parse_cube(file, path));
}

// With a specification of the items, GStreamer's parser crashes on an array that is nested too deeply.
GParamSpec* array_spec(Label label) {
  return gst_param_spec_array(label.name, label.nick, label.blurb, nullptr, kLive);
}

int int_at(const GValue* array, guint index) {
  constexpr double kFarPixels = 1 << 20;  // no sum of these overflows
  GValue number = G_VALUE_INIT;
  const bool is_number =
      g_value_transform(gst_value_array_get_value(array, index), g_value_init(&number, G_TYPE_DOUBLE));
  const double pixels = g_value_get_double(&number);
  if (!is_number || !(std::abs(pixels) <= kFarPixels) || pixels != std::floor(pixels)) {
    throw std::runtime_error("coordinates must be whole numbers of pixels");
  }
  return static_cast<int>(pixels);
}

Property region(Label label) {
  return {array_spec(label),
          [](const GValue* value) {
            const guint size = gst_value_array_get_size(value);
            if (size != 0 && (size != 4 || int_at(value, 2) < 0 || int_at(value, 3) < 0)) {
              throw std::runtime_error("it must be <x,y,width,height>, or <> for the whole frame");
            }
            const Rect wanted =
                size == 0 ? Rect{} : Rect{int_at(value, 0), int_at(value, 1), int_at(value, 2), int_at(value, 3)};
            return [wanted](Options& options) { options.metering_region = wanted; };
          },
          [](const Options& options, GValue* value) {
            const Rect& region = options.metering_region;
            if (!region.empty()) append_all(value, std::array{region.x, region.y, region.width, region.height});
          }};
}

Property points(Label label) {
  return {array_spec(label),
          [](const GValue* value) {
            ProbePoints wanted;
            wanted.count = static_cast<int>(gst_value_array_get_size(value));
            if (wanted.count > kMaxProbes)
              throw std::runtime_error("it takes at most " + std::to_string(kMaxProbes) + " points");
            for (int index = 0; index < wanted.count; ++index) {
              const GValue* pair = gst_value_array_get_value(value, index);
              if (!GST_VALUE_HOLDS_ARRAY(pair) || gst_value_array_get_size(pair) != 2)
                throw std::runtime_error("it must be <<x,y>,<x,y>,...>");
              wanted.centres.at(index) = {int_at(pair, 0), int_at(pair, 1)};
            }
            return [wanted](Options& options) { options.probes = wanted; };
          },
          [](const Options& options, GValue* value) {
            for (const Point& centre : std::span(options.probes.centres).first(options.probes.count)) {
              append(value, std::array{centre.x, centre.y});
            }
          }};
}

std::vector<Property> make_properties() {
  constexpr int kMostCounts = std::numeric_limits<std::uint16_t>::max();
  return {
      choice({"backend", "Backend", "Where frames are computed; cuda without a GPU is an error"}, &Options::backend,
             backend_type(), kAtStart),
      integer({"cuda-device-id", "CUDA device ID", "Index of the GPU; -1 takes the pipeline's, or the first"},
              &Options::device_id, -1, G_MAXINT, kAtStart),
      integer({"n-threads", "Threads", "Number of CPU threads; 0 chooses"}, &Options::threads, 0, 256, kAtStart),

      choice({"method", "Method", "How luminance is mapped"}, &Options::method,
             enum_type<kMethods>("GstCudaTonemapMethod")),
      integer({"bins", "Bins", "Number of histogram bins of method=equalize"}, &Options::bins, 2, kMaxBins),
      real({"reference-white", "Reference white", "Nits of SDR white, in and out, and of 1.0 in linear input"},
           &Options::reference_white_nits, 1, 10000),
      real({"source-peak", "Source peak", "Nits of input that become white; 0 measures it from the histogram"},
           &Options::source_peak_nits, 0, 100000),
      text({"input-colorimetry", "Input colorimetry",
            "Overrides the colorimetry of the input caps, in their notation, such as bt2100-pq"},
           &Options::input_colorimetry, &Options::input_tags, read_tags),
      flag({"hdr-only", "HDR only", "Pass SDR input through untouched"}, &Options::hdr_only),

      real({"adaptation-time", "Adaptation time",
            "Seconds, by timestamps, to follow a change of scene; 0 judges each frame alone"},
           &Options::adaptation_seconds, 0, 3600),
      flag({"freeze", "Freeze", "Hold the present curve"}, &Options::freeze),
      real({"strength", "Strength", "Share of the effect of method=adaptive; 0 is the plain rendition"},
           &Options::strength, 0, 1),
      real({"max-gain", "Maximum gain",
            "Most that method=adaptive brightens: a factor in linear light, or 8-bit codes per sensor count"},
           &Options::max_gain, 1, 64),
      real({"local-contrast", "Local contrast",
            "Factor on the detail that method=adaptive restores; 0 is a global curve"},
           &Options::local_contrast, 0, 4),
      region({"metering-region", "Metering region",
              "Where statistics come from, as <x,y,width,height> in pixels; empty is the whole frame"}),
      integer({"range-min", "Range minimum", "Sensor counts shown as black; automatic if range-max is also 0"},
              &Options::range_min_counts, 0, kMostCounts),
      integer({"range-max", "Range maximum", "Sensor counts shown as white; automatic if range-min is also 0"},
              &Options::range_max_counts, 0, kMostCounts),
      choice({"palette", "Palette", "False colour for grey input"}, &Options::palette,
             enum_type<kPalettes>("GstCudaTonemapPalette")),

      real({"blur", "Blur", "Sigma of a Gaussian blur of the output, in pixels"}, &Options::blur_sigma_pixels, 0,
           kMaxSigmaPixels),
      real({"sharpen", "Sharpen", "Amount of unsharp mask on output luma, as a factor on the detail"},
           &Options::sharpen_amount, 0, 10),
      real({"sharpen-radius", "Sharpen radius", "Sigma of the unsharp mask, in pixels"}, &Options::sharpen_sigma_pixels,
           0, kMaxSigmaPixels),
      real({"sharpen-threshold", "Sharpen threshold",
            "Gradient, in 8-bit codes per pixel, below which sharpening fades out"},
           &Options::sharpen_threshold_codes, 0, 255),
      choice({"border", "Border", "What blur and sharpen read outside the frame"}, &Options::border,
             enum_type<kBorders>("GstCudaTonemapBorder")),
      real({"border-value", "Border value", "Grey of border=constant, as an output code from 0 (black) to 1 (white)"},
           &Options::border_value, 0, 1),

      real({"exposure", "Exposure", "Exposure correction in stops; adaptation does not undo it"},
           &Options::exposure_stops, -10, 10),
      real({"saturation", "Saturation", "Factor on saturation in linear light; 0 is grey"}, &Options::saturation, 0, 4),
      real({"temperature", "Temperature", "White balance, in stops of red over blue; positive is warmer"},
           &Options::temperature, -2, 2),
      real({"tint", "Tint", "White balance, in half stops of magenta over green; negative is greener"}, &Options::tint,
           -2, 2),
      text({"lut-file", "LUT file", "Path of a 1D or 3D .cube table, applied to the output RGB"}, &Options::lut_file,
           &Options::lut, read_cube_file),
      flag({"dither", "Dither", "Ordered dither where bit depth is reduced"}, &Options::dither),

      choice({"view", "View", "What the output shows"}, &Options::view, enum_type<kViews>("GstCudaTonemapView")),
      flag({"show-scope", "Show scope", "Draw the histogram and the curve in a corner"}, &Options::show_scope),
      points({"probe-points", "Probe points",
              "Centres of up to 256 squares whose mean colour is reported, as <<x,y>,<x,y>> in pixels"}),
      integer({"probe-size", "Probe size", "Side of a probe's square, in pixels"}, &Options::probe_size_pixels, 1,
              1024),
      flag({"post-messages", "Post messages", "Post a cudatonemap-stats element message for every frame"},
           &Options::report),
  };
}

}  // namespace

GType backend_type() { return enum_type<kBackends>("GstCudaTonemapBackend"); }

std::span<const Property> properties() {
  static const std::vector<Property> kProperties = make_properties();
  return kProperties;
}

}  // namespace tonemap::gst
