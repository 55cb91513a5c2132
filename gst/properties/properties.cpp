#include "gst/properties/properties.h"

#include <algorithm>
#include <iterator>
#include <vector>

#include "core/pixel/color_table.h"
#include "gst/caps/colorimetry.h"
#include "gst/properties/property_kinds.h"

namespace tonemap::gst {
namespace {

std::optional<GstVideoColorimetry> read_tags(const char* colorimetry) { return parse_color_tags(colorimetry); }

std::vector<Property> make_properties() {
  std::vector<Property> properties{
      plain(g_param_spec_enum("backend", "Backend", "Where frames are computed; cuda without a GPU is an error",
                              backend_type(), static_cast<gint>(Backend::kAuto), kAtStart),
            &Options::backend, g_value_get_enum, g_value_set_enum),
      integer({"cuda-device-id", "CUDA device ID", "Index of the GPU; -1 takes the pipeline's, or the first"},
              &Options::device_id, -1, G_MAXINT, kAtStart),
      integer({"n-threads", "Threads", "Number of CPU threads; 0 chooses"}, &Options::threads, 0, kMostThreads,
              kAtStart),

      text({"input-colorimetry", "Input colorimetry",
            "Overrides the colorimetry of the input caps, in their notation, such as bt2100-pq"},
           &Options::input_colorimetry, &Options::input_tags, read_tags),
      flag({"hdr-only", "HDR only", "Pass SDR input through untouched"}, &Options::hdr_only),
      text({"lut-file", "LUT file", "Path of a 1D or 3D .cube table, applied to the output RGB"}, &Options::lut_file,
           &Options::lut, read_cube_file),
  };
  std::ranges::transform(settings_table(), std::back_inserter(properties), property_of);
  return properties;
}

}  // namespace

GType backend_type() {
  static const GType kType = register_enum(
      "backend", std::to_array<Choice<int>>({
                     {static_cast<int>(Backend::kAuto), "auto", "CUDA if there is a usable GPU, else the CPU"},
                     {static_cast<int>(Backend::kCuda), "cuda", "An NVIDIA GPU"},
                     {static_cast<int>(Backend::kCpu), "cpu", "The CPU"},
                 }));
  return kType;
}

std::span<const Property> properties() {
  static const std::vector<Property> kProperties = make_properties();
  return kProperties;
}

}  // namespace tonemap::gst
