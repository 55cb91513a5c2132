#include "python/native/call.h"

#include <nanobind/stl/vector.h>

#include <algorithm>
#include <ranges>
#include <string>
#include <utility>

#include "python/native/device_image.h"
#include "python/native/planes.h"

namespace tonemap::python {
namespace {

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

}  // namespace

bool Loans::must_outlive_work() const {
  return !raw_frames.empty() || std::ranges::any_of(arrays, &ArraySource::must_outlive_work);
}

Call::Call(std::optional<std::uintptr_t> stream, nb::handle stream_owner) : stream_owner_(stream_owner) {
  loans_.arrays.reserve(kMaxPlanes + 1);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): libraries give a stream as an integer
  if (stream) stream_ = *stream != 0 ? reinterpret_cast<void*>(*stream) : legacy_stream();
}

Call::Slot Call::add_frame(nb::handle frame) {
  if (nb::isinstance<RawFrame>(frame)) {
    loans_.raw_frames.push_back(nb::borrow(frame));
    return {loans_.raw_frames.size() - 1, 0};
  }
  if (!nb::isinstance<nb::list>(frame) && !nb::isinstance<nb::tuple>(frame)) {
    return add_array(frame, "The frame", false);
  }
  // A copy, because looking at an array runs Python code that could change a list.
  const nb::tuple planes(frame);
  if (planes.empty() || planes.size() > kMaxPlanes) {
    throw std::runtime_error("A frame has 1 to 4 planes, but the list has " + std::to_string(planes.size()));
  }
  const Slot slot{loans_.arrays.size(), planes.size()};
  for (const nb::handle plane : planes) loans_.arrays.emplace_back(plane, "A plane");
  return slot;
}

Call::Slot Call::add_array(nb::handle array, const char* role, bool is_stack) {
  loans_.arrays.emplace_back(array, role, is_stack);
  return {loans_.arrays.size() - 1, 1};
}

// The output's stream comes first, because nothing else orders its library's later work after ours.
void* Call::stream() {
  for (const ArraySource& source : std::views::reverse(loans_.arrays)) {
    if (stream_) break;
    stream_ = source.current_stream();
  }
  if (!stream_) stream_ = legacy_stream();
  return *stream_;
}

Array Call::take_array(Slot slot, bool is_written) { return loans_.arrays[slot.first].take(stream(), is_written); }

Image Call::described(const Image& found, const Description& description) {
  Image image{description, found.frame, found.device_id};
  std::tie(image.format, image.size, image.on_device) = std::tie(found.format, found.size, found.on_device);
  image.frame.stream = stream();
  return image;
}

Image Call::take_frame(Slot slot, const Description& description, bool is_written) {
  if (slot.array_count == 0) {
    const auto& raw = nb::cast<const RawFrame&>(loans_.raw_frames[slot.first]);
    return described(raw_image(raw, description.format, stream()), description);
  }
  std::array<Array, kMaxPlanes> planes;
  for (std::size_t plane = 0; plane < slot.array_count; ++plane) {
    planes.at(plane) = take_array({slot.first + plane, 1}, is_written);
  }
  return described(image_in(std::span<const Array>(planes).first(slot.array_count), description.format), description);
}

Image Call::frame_in(const Array& array, const Description& description) {
  return described(image_in({&array, 1}, description.format), description);
}

nb::object Call::new_result(Array& layout, const Image& input) {
  if (input.on_device) {
    check_not_capturing(open_device(input.device_id), stream());  // a result's memory would already enter the graph
    DeviceImage image(layout, input.device_id, stream(), nb::borrow(stream_owner_));
    layout = image.array();
    return nb::cast(std::move(image));
  }
  nb::object result = nb::module_::import_("numpy").attr("empty")(layout.full_shape(), type_text(layout.type).c_str());
  layout = take_array(add_array(result, "out", layout.frames.has_value()), true);
  return result;
}

void check_frame(nb::handle frame, std::string_view format) {
  Call call(std::nullopt, nb::none());
  call.take_frame(call.add_frame(frame), {.format = format.empty() ? NamedFormat{} : format_named(format)}, false);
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

}  // namespace tonemap::python
