// The module cudatonemap._native. _native.pyi gives its types.
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <cmath>

#include "mapper/options/presets.h"
#include "mapper/options/text.h"
#include "mapper/process/unwinding.h"
#include "python/native/batch.h"
#include "python/native/device_image.h"

namespace tonemap::python {
namespace {

using nb::literals::operator""_a;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

template <class Value>
nb::object object_of(const Value& value) {
  if constexpr (std::ranges::range<Value>) {
    nb::list list;
    for (const auto& item : value) list.append(object_of(item));
    return list;
  } else {
    return nb::cast(value);
  }
}

nb::object latest_statistics(ToneMapper& self) {
  std::unique_ptr<TimedReport> latest;
  {
    const nb::gil_scoped_release unlocked;
    latest = self.mapper().statistics();
  }
  if (!latest) return nb::none();
  nb::dict dict;
  dict["time"] = std::isnan(latest->time_seconds) ? std::nullopt : std::optional(latest->time_seconds);
  for_each_statistic(latest->report, [&](std::string name, const auto& value) {
    std::ranges::replace(name, '-', '_');
    dict[name.c_str()] = object_of(value);
  });
  return dict;
}

nb::list described_properties() {
  nb::list list;
  for (const Property& property : properties()) {
    const auto [type, default_text, low, high, choices] = summary_of(property);
    list.append(nb::make_tuple(property.name, type, default_text, low, high, object_of(choices), property.blurb));
  }
  return list;
}

nb::bytes option_text(ToneMapper& self, std::string_view name) {
  std::string text;
  {
    const nb::gil_scoped_release unlocked;
    text = get_by_name(self.mapper().options(), name);
  }
  return nb::bytes(text.data(), text.size());
}

void set_options(ToneMapper& self, const std::vector<std::pair<nb::bytes, nb::bytes>>& settings) {
  std::vector<std::pair<std::string_view, std::string_view>> texts;
  texts.reserve(settings.size());
  for (const auto& [name, value] : settings) {
    texts.push_back({{name.c_str(), name.size()}, {value.c_str(), value.size()}});
  }
  const nb::gil_scoped_release unlocked;
  self.mapper().change_options([&](Options& options) {
    for (const auto& [name, value] : texts) {
      name == "preset" ? apply_stock_preset(options, value) : set_by_name(options, name, value);
    }
  });
}

void set_normalization(ToneMapper& self, const Vector3& mean, const Vector3& deviation) {
  self.mapper().change_options([&](Options& options) { tonemap::set_normalization(options, {mean, deviation}); });
}

// The tuple is _frames.Tags. The result points into it.
FrameTags tags_of(nb::handle tuple) {
  using Tags =
      std::tuple<std::string_view, std::string_view, std::string_view, double, std::uint8_t, bool, double, nb::bytes>;
  const auto [format, colorimetry, chroma_site, time_seconds, orientation, interlaced, pixel_aspect, rpu] =
      nb::cast<Tags>(tuple);
  return {{.format = format.empty() ? NamedFormat{} : format_named(format),
           .colors = colors_named(colorimetry),
           .siting = siting_named(chroma_site),
           .pixel_aspect = pixel_aspect,
           .orientation = kDirections.at(orientation).value,
           .interlaced = interlaced},
          {time_seconds, {static_cast<const std::uint8_t*>(rpu.data()), rpu.size()}}};
}

nb::object map(ToneMapper& self, nb::handle frame, nb::handle tags, nb::handle out,
               std::optional<std::uintptr_t> stream, nb::handle stream_owner) {
  Call call(stream, stream_owner);
  return self.map(call, frame, tags_of(tags), out);
}

nb::object map_frames(const std::vector<ToneMapper*>& mappers, nb::handle frames, const nb::tuple& tags, nb::handle out,
                      std::optional<std::uintptr_t> stream, nb::handle stream_owner) {
  std::vector<FrameTags> parsed;
  parsed.reserve(mappers.size());
  for_each_frame(mappers.size(), [&](std::size_t index) {
    parsed.push_back(index > 0 && tags[index].is(tags[index - 1]) ? parsed.back() : tags_of(tags[index]));
  });
  Call call(stream, stream_owner);
  return map_batch(call, mappers, frames, parsed, out);
}

nb::dlpack::dtype sample_type(bool is_float, int bits) {
  const auto code = is_float ? nb::dlpack::dtype_code::Float : nb::dlpack::dtype_code::UInt;
  return {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(bits), 1};
}

using Points = nb::ndarray<double, nb::shape<-1, 2>, nb::c_contig, nb::device::cpu>;

template <void (SharedMapper::*kMove)(std::span<Position>) const>
void move_points(ToneMapper& self, const Points& points) {
  (self.mapper().*kMove)({reinterpret_cast<Position*>(points.data()), points.shape(0)});
}

void map_to_planes(ToneMapper& self, nb::handle frame, nb::handle tags, nb::handle output_tags,
                   nb::handle make_output) {
  // FFmpeg uses its frames on the legacy default stream.
  Call call(0, nb::none());
  self.map_to_planes(call, frame, tags_of(tags), tags_of(output_tags).description, make_output);
}

// The tuple is _pyav_output.OutputFacts.
nb::tuple output_facts(ToneMapper& self) {
  const OutputFacts facts = [&] {
    const nb::gil_scoped_release unlocked;
    return self.mapper().output_facts({});
  }();
  return nb::make_tuple(facts.tags.primaries, facts.tags.transfer, facts.tags.matrix, facts.tags.full_range == true,
                        ffmpeg_name_of(facts.siting), facts.pixel_aspect, facts.swaps_fields,
                        facts.treatment == Treatment::kMapped);
}

// Uninitialised rows of samples on a GPU, for the legacy default stream.
DeviceImage device_plane(int rows, int row_samples, int stride_samples, int sample_bits, int device_id) {
  const Array layout{.axes = 2,
                     .shape = {rows, row_samples},
                     .strides = {stride_samples, 1},
                     .type = sample_type(false, sample_bits),
                     .frame_stride = std::int64_t{rows} * stride_samples};
  return {layout, device_id, legacy_stream(), nb::none()};
}

// FFmpeg refuses a primary context that another library has started, so PyAV is given the current one.
nb::object call_on_device(int device_id, const nb::callable& function) {
  nb::object result;
  with_device_current(open_device(device_id), [&] { result = function(); });
  return result;
}

void make_tone_mapper(ToneMapper* self, int width, int height, std::uint8_t layout, bool is_float, int sample_bits) {
  new (self) ToneMapper({{width, height}, static_cast<Layout>(layout), sample_type(is_float, sample_bits)});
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
    } catch (const NoStatistics& cause) {
      PyErr_SetString(PyExc_RuntimeError, cause.what());
    } catch (const std::runtime_error& cause) {
      PyErr_Format(PyExc_ValueError, "%s", cause.what());
    }
  });
  const nb::exception<DeviceError> device_error(module, "DeviceError", PyExc_RuntimeError);
  const nb::exception<StrideError> stride_error(module, "StrideError", PyExc_ValueError);
}

void define_device_image(nb::module_& module) {
  nb::class_<DeviceImage>(module, "DeviceImage", "Pictures on a GPU. Take them with torch.from_dlpack() or the like.")
      .def("__dlpack__", &DeviceImage::to_dlpack, "stream"_a = nb::none(), "options"_a)
      .def("__dlpack_device__",
           [](const DeviceImage& self) { return std::pair(nb::device::cuda::value, self.array().device_id); })
      .def_prop_ro("shape", [](const DeviceImage& self) { return nb::tuple(nb::cast(self.array().full_shape())); })
      .def_prop_ro("dtype", [](const DeviceImage& self) { return nb::str(type_text(self.array().type).c_str()); });
}

void define_module(nb::module_& module) {
  // Mappers in global variables outlive the module, which is no leak.
  nb::set_leak_warnings(false);
  park_exiting_threads();
  translate_exceptions(module);
  module.attr("VERSION") = TONEMAP_VERSION;
  module.attr("MAX_SIDE_PIXELS") = kMaxSidePixels;
  module.def("has_format", [](std::string_view name) { return find_format(name).pixels != nullptr; });
  module.def("check_frame", check_frame);
  module.def("about_batch_frame", about_batch_frame);
  module.def("properties", described_properties);
  define_device_image(module);
  module.def("device_plane", device_plane);
  module.def("call_on_device", call_on_device);
  nb::class_<RawFrame>(module, "RawFrame").def("__init__", make_raw_frame);
  nb::class_<ToneMapper>(module, "ToneMapper")
      .def("__init__", make_tone_mapper)
      .def("set_options", set_options)
      .def("option_text", option_text)
      .def("set_normalization", set_normalization, WithoutGil())
      .def(
          "forget_scene", [](ToneMapper& self) { self.mapper().forget_scene(); }, WithoutGil())
      .def("statistics", latest_statistics)
      .def("output_facts", output_facts)
      .def("map_to_planes", map_to_planes, "frame"_a.none(), "tags"_a, "output_tags"_a, "make_output"_a)
      .def("to_source", move_points<&SharedMapper::to_source>, WithoutGil())
      .def("to_output", move_points<&SharedMapper::to_output>, WithoutGil())
      .def("map", map, "frame"_a.none(), "tags"_a, "out"_a.none(), "stream"_a.none(), "stream_owner"_a.none());
  module.def("map_batch", map_frames, "mappers"_a, "frames"_a, "tags"_a, "out"_a.none(), "stream"_a.none(),
             "stream_owner"_a.none());
}

}  // namespace
}  // namespace tonemap::python

NB_MODULE(_native, module) { tonemap::python::define_module(module); }  // NOLINT: the macro is nanobind's
