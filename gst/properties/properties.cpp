#include "gst/properties/properties.h"

#include <cerrno>
#include <fstream>
#include <limits>
#include <stdexcept>
#include <vector>

#include "core/format/pixel_format.h"
#include "core/pixel/color_table.h"
#include "gst/caps/colorimetry.h"
#include "gst/properties/property_kinds.h"

namespace tonemap::gst {
namespace {

constexpr auto kBackends = std::to_array<Choice<Backend>>({
    {Backend::kAuto, "auto", "CUDA if there is a usable GPU, else the CPU"},
    {Backend::kCuda, "cuda", "An NVIDIA GPU"},
    {Backend::kCpu, "cpu", "The CPU"},
});

std::optional<GstVideoColorimetry> read_tags(const char* colorimetry) { return parse_color_tags(colorimetry); }

std::shared_ptr<const ColorTable> read_cube_file(const char* path) {
  // A pipe or a device could block for ever.
  if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
    throw std::runtime_error(std::string(path) + ": no such file, or not a plain one");
  }
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error(std::string(path) + ": " + g_strerror(errno));
  return std::make_shared<const ColorTable>(parse_cube(file, path));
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
              "Where statistics come from, as <x,y,width,height> in pixels; empty is the whole frame"},
             &Options::metering_region),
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
              "Centres of up to 256 squares whose mean colour is reported, as <<x,y>,<x,y>> in pixels"},
             &Options::probes),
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
