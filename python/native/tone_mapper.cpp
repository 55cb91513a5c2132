#include "python/native/tone_mapper.h"

#include <algorithm>
#include <ranges>
#include <string>
#include <utility>

#include "python/native/device_image.h"
#include "python/native/planes.h"

namespace tonemap::python {
namespace {

std::vector<ArraySource> sources_of(nb::handle frame) {
  std::vector<ArraySource> sources;
  sources.reserve(kMaxPlanes + 1);
  if (nb::isinstance<RawFrame>(frame)) return sources;
  if (!nb::isinstance<nb::list>(frame) && !nb::isinstance<nb::tuple>(frame)) {
    sources.emplace_back(frame, "The frame");
    return sources;
  }
  // A copy, because looking at an array runs Python code that could change a list.
  const nb::tuple planes(frame);
  if (planes.empty() || planes.size() > kMaxPlanes) {
    throw std::runtime_error("A frame has 1 to 4 planes, but the list has " + std::to_string(planes.size()));
  }
  for (const nb::handle plane : planes) sources.emplace_back(plane, "A plane");
  return sources;
}

// `out` is the last source. Its stream comes first, because nothing else orders its library's later work after ours.
void* stream_for(const Call& call, std::span<const ArraySource> sources) {
  if (call.stream) return *call.stream != nullptr ? *call.stream : legacy_stream();
  for (const ArraySource& source : std::views::reverse(sources)) {
    if (const std::optional<void*> stream = source.current_stream()) return *stream;
  }
  return legacy_stream();
}

Image raw_image(const RawFrame& raw, NamedFormat format, void* stream) {
  Image image{{.format = format, .size = raw.size}};
  for (int plane = 0; plane < image.pixels().plane_count(); ++plane) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): PyAV gives an address as an integer
    image.frame.planes.at(plane) = reinterpret_cast<std::uint8_t*>(raw.addresses.at(plane));
    image.frame.strides_bytes.at(plane) = raw.strides_bytes.at(plane);
  }
  if (!raw.on_device) return image;
  const std::optional<int> device_id = device_holding(image.frame.planes[0]);
  if (!device_id) throw std::runtime_error("The frame is a CUDA frame, but does not lie on a CUDA device");
  image.on_device = true;
  image.device_id = *device_id;
  if (stream != legacy_stream()) order_streams(open_device(*device_id), legacy_stream(), stream);
  return image;
}

Image taken_image(std::span<ArraySource> planes, NamedFormat format, void* stream) {
  std::array<Array, kMaxPlanes> arrays;
  std::ranges::transform(planes, arrays.begin(), [&](ArraySource& plane) { return plane.take(stream, false); });
  return image_in(std::span<const Array>(arrays).first(planes.size()), format);
}

Image input_of(const Call& call, std::span<ArraySource> planes, void* stream) {
  const NamedFormat& format = call.description.format;
  const Image found = planes.empty() ? raw_image(nb::cast<const RawFrame&>(call.frame), format, stream)
                                     : taken_image(planes, format, stream);
  Image image{call.description, found.frame, found.device_id};
  std::tie(image.format, image.size, image.on_device) = std::tie(found.format, found.size, found.on_device);
  image.frame.stream = stream;
  return image;
}

void check_out(const Array& out, const Array& wanted) {
  if (out.type != wanted.type) {
    throw nb::type_error(
        ("out has the dtype " + type_text(out.type) + ", but the mapper's dtype is " + type_text(wanted.type)).c_str());
  }
  if (out.axes != wanted.axes || out.shape != wanted.shape) {
    throw std::runtime_error("out has the shape " + shape_text(out) + ", but the picture has " + shape_text(wanted));
  }
}

nb::object new_numpy_array(const Array& like) {
  return nb::module_::import_("numpy").attr("empty")(nb::make_tuple(like.shape[0], like.shape[1], like.shape[2]),
                                                     type_text(like.type).c_str());
}

}  // namespace

void check_frame(nb::handle frame, std::string_view format) {
  std::vector<ArraySource> planes = sources_of(frame);
  taken_image(planes, format.empty() ? NamedFormat{} : format_named(format), nullptr);
}

Array ToneMapper::result_layout(const Description& input) {
  Size size = output_.size;
  if (size.width == 0 || size.height == 0) {
    const nb::gil_scoped_release unlocked;
    size = mapper_.output_size(input, size);
  }
  check_size(size, "output");
  Array array{.axes = kMostAxes, .shape = {size.height, size.width, 3}, .type = output_.type};
  if (output_.has_channels_first) array.shape = {3, size.height, size.width};
  array.strides = {array.shape[1] * array.shape[2], array.shape[2], 1};
  return array;
}

nb::object ToneMapper::map(const Call& call) {
  std::vector<ArraySource> sources = sources_of(call.frame);
  const std::size_t plane_count = sources.size();
  if (!call.out.is_none()) sources.emplace_back(call.out, "out");
  void* stream = stream_for(call, sources);
  const Image input = input_of(call, std::span(sources).first(plane_count), stream);

  const Array wanted = result_layout(input);
  nb::object result = nb::borrow(call.out);
  Array target;
  if (result.is_none() && input.on_device) {
    check_not_capturing(open_device(input.device_id), stream);  // a result's memory would already enter the graph
    DeviceImage image(wanted, input.device_id, stream, nb::borrow(call.stream_owner));
    target = image.array();
    result = nb::cast(std::move(image));
  } else {
    if (result.is_none()) {
      result = new_numpy_array(wanted);
      sources.emplace_back(result, "out");
    }
    target = sources.back().take(stream, true);
    check_out(target, wanted);
  }
  Image output = rgb_image_in(target, output_.has_channels_first);
  output.frame.stream = stream;

  bool has_warnings = false;
  {
    const nb::gil_scoped_release unlocked;
    has_warnings = mapper_.process(input, output, call.facts);
  }
  if (input.on_device && output.on_device) {
    hold_until_done(std::move(sources), plane_count == 0 ? call.frame : nb::handle(), input.device_id, stream);
  }
  if (has_warnings) pass_on_warnings();
  return result;
}

void ToneMapper::hold_until_done(std::vector<ArraySource> arrays, nb::handle raw_frame, int device_id, void* stream) {
  Borrowed latest;
  while (!borrowed_.empty() && borrowed_.front().mark->is_reached()) {
    // Letting go of an array may run Python code, and so another thread, which must find the queue in order.
    Borrowed done = std::move(borrowed_.front());
    borrowed_.pop_front();
    std::swap(latest, done);
  }
  if (!raw_frame && std::ranges::none_of(arrays, &ArraySource::must_outlive_work)) return;
  const Device device = open_device(device_id);
  if (!latest.mark || latest.device != device) latest.mark = make_stream_mark(device);
  latest.mark->move_to_end(stream);
  borrowed_.push_back({device, std::move(latest.mark), std::move(arrays), nb::borrow(raw_frame)});
}

void ToneMapper::pass_on_warnings() {
  constexpr int kCallerOfPackage = 2;
  const auto take = [&] {
    const nb::gil_scoped_release unlocked;
    return mapper_.take_warning();
  };
  while (const std::optional<Warning> warning = take()) {
    if (PyErr_WarnEx(PyExc_RuntimeWarning, warning->text.c_str(), kCallerOfPackage) != 0) throw nb::python_error();
  }
}

}  // namespace tonemap::python
