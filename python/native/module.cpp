// The module cudatonemap._native. _native.pyi gives its types.
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <cmath>
#include <span>

#include "python/native/device_image.h"
#include "python/native/planes.h"
#include "python/native/tone_mapper.h"

namespace tonemap::python {
namespace {

using nb::literals::operator""_a;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

template <class Number>
nb::list list_of(std::span<const Number> numbers) {
  nb::list list;
  for (const Number number : numbers) list.append(number);
  return list;
}

template <class Number>
nb::list list_of(const Number* first, int count) {
  return list_of(std::span(first, count));
}

nb::dict dict_of(const CudaTonemapStats& stats) {
  nb::list probe_colors;
  for (std::ptrdiff_t probe = 0; probe < stats.probe_count; ++probe) {
    probe_colors.append(list_of(stats.probe_colors + (3 * probe), 3));
  }
  nb::dict dict;
  dict["time"] = std::isnan(stats.time_seconds) ? std::nullopt : std::optional(stats.time_seconds);
  dict["unit"] = stats.unit;
  dict["min"] = stats.min;
  dict["max"] = stats.max;
  dict["mean"] = stats.mean;
  dict["median"] = stats.median;
  dict["clipped_low"] = stats.clipped_low;
  dict["clipped_high"] = stats.clipped_high;
  dict["scene_cut"] = stats.scene_cut != 0;
  dict["sharpness"] = stats.sharpness;
  dict["axis_scale"] = stats.axis_scale;
  dict["axis_min"] = stats.axis_min;
  dict["axis_max"] = stats.axis_max;
  dict["axis_offset"] = stats.axis_offset;
  dict["sensor"] = stats.sensor;
  dict["black_level"] = stats.black_level;
  dict["white_level"] = stats.white_level;
  dict["channel_means"] = list_of(stats.channel_means, 3);
  dict["channel_gains"] = list_of(stats.channel_gains, 3);
  dict["probe_colors"] = probe_colors;
  dict["probe_luminance"] = list_of(stats.probe_luminance, stats.probe_count);
  dict["histogram"] = list_of(stats.histogram, stats.bins);
  dict["curve"] = list_of(stats.curve, stats.bins);
  return dict;
}

nb::object latest_statistics(ToneMapper& self) {
  std::unique_ptr<lib::Statistics> latest;
  {
    const nb::gil_scoped_release unlocked;
    latest = self.mapper().statistics();
  }
  return latest ? nb::object(dict_of(latest->figures())) : nb::none();
}

void set_options(ToneMapper& self, const std::vector<std::pair<nb::bytes, nb::bytes>>& settings) {
  std::vector<std::pair<std::string_view, std::string_view>> texts;
  texts.reserve(settings.size());
  for (const auto& [name, value] : settings) {
    texts.push_back({{name.c_str(), name.size()}, {value.c_str(), value.size()}});
  }
  const nb::gil_scoped_release unlocked;
  self.mapper().change_options([&](lib::Options& options) {
    for (const auto& [name, value] : texts) options.set(name, value);
  });
}

void set_normalization(ToneMapper& self, const Vector3& mean, const Vector3& deviation) {
  self.mapper().change_options([&](lib::Options& options) { options.set_normalization({mean, deviation}); });
}

nb::object map(ToneMapper& self, nb::handle frame, std::string_view format, std::string_view colorimetry,
               std::string_view chroma_site, double time_seconds, std::uint8_t orientation, bool interlaced,
               const nb::bytes& dolby_rpu, nb::handle out, std::optional<std::uintptr_t> stream,
               nb::handle stream_owner) {
  const ByteSpan rpu(static_cast<const std::uint8_t*>(dolby_rpu.data()), dolby_rpu.size());
  Call call{
      frame, format,       colorimetry, chroma_site, {time_seconds, kDirections.at(orientation).value, interlaced, rpu},
      out,   std::nullopt, stream_owner};
  if (stream) call.stream = reinterpret_cast<void*>(*stream);  // NOLINT(performance-no-int-to-ptr)
  return self.map(call);
}

void make_tone_mapper(ToneMapper* self, int width, int height, bool has_channels_first, int sample_bits) {
  const auto code = sample_bits == 8 ? nb::dlpack::dtype_code::UInt : nb::dlpack::dtype_code::Float;
  new (self) ToneMapper({{width, height},
                         has_channels_first,
                         {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(sample_bits), 1}});
}

void make_raw_frame(RawFrame* self, int width, int height, std::vector<std::uintptr_t> addresses,
                    std::vector<std::ptrdiff_t> strides_bytes, nb::object owner, bool on_device) {
  new (self) RawFrame{{width, height}, std::move(addresses), std::move(strides_bytes), std::move(owner), on_device};
}

// Later translations are tried first.
void translate_exceptions(nb::module_& module) {
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*unused*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const lib::NoStatistics& cause) {
      PyErr_SetString(PyExc_RuntimeError, cause.what());
    } catch (const std::runtime_error& cause) {
      PyErr_Format(PyExc_ValueError, "%s", cause.what());
    }
  });
  const nb::exception<DeviceError> device_error(module, "DeviceError", PyExc_RuntimeError);
  const nb::exception<StrideError> stride_error(module, "StrideError", PyExc_ValueError);
}

void define_device_image(nb::module_& module) {
  nb::class_<DeviceImage>(module, "DeviceImage", "A picture on a GPU. Take it with torch.from_dlpack() or the like.")
      .def("__dlpack__", &DeviceImage::to_dlpack, "stream"_a = nb::none(), "options"_a)
      .def("__dlpack_device__",
           [](const DeviceImage& self) { return std::pair(nb::device::cuda::value, self.array().device_id); })
      .def_prop_ro("shape", [](const DeviceImage& self) { return nb::tuple(nb::cast(self.array().shape)); })
      .def_prop_ro("dtype", [](const DeviceImage& self) { return nb::str(type_text(self.array().type).c_str()); });
}

void define_module(nb::module_& module) {
  // Mappers in global variables outlive the module, which is no leak.
  nb::set_leak_warnings(false);
  translate_exceptions(module);
  module.attr("VERSION") = cudatonemap_version();
  module.attr("MAX_SIDE_PIXELS") = kMaxSidePixels;
  module.def("has_format", [](std::string_view name) { return lib::find_format(name).pixels != nullptr; });
  define_device_image(module);
  nb::class_<RawFrame>(module, "RawFrame").def("__init__", make_raw_frame);
  nb::class_<ToneMapper>(module, "ToneMapper")
      .def("__init__", make_tone_mapper)
      .def("set_options", set_options)
      .def("set_normalization", set_normalization, WithoutGil())
      .def(
          "forget_scene", [](ToneMapper& self) { self.mapper().forget_scene(); }, WithoutGil())
      .def("statistics", latest_statistics)
      .def("map", map, "frame"_a.none(), "format"_a, "colorimetry"_a, "chroma_site"_a, "time"_a, "orientation"_a,
           "interlaced"_a, "dolby_rpu"_a, "out"_a.none(), "stream"_a.none(), "stream_owner"_a.none());
}

}  // namespace
}  // namespace tonemap::python

NB_MODULE(_native, module) { tonemap::python::define_module(module); }  // NOLINT: the macro is nanobind's
