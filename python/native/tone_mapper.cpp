#include "python/native/tone_mapper.h"

#include <utility>

#include "python/native/planes.h"

namespace tonemap::python {

Size ToneMapper::output_size(const Description& input) {
  Size size = output_.size;
  if (size.width == 0 || size.height == 0) {
    const nb::gil_scoped_release unlocked;
    size = mapper_.output_size(input, size);
  }
  check_size(size, "output");
  return size;
}

Array ToneMapper::result_layout(const Description& input) {
  const Size size = output_size(input);
  Array array{.axes = kMostAxes, .shape = {size.height, size.width, 3}, .type = output_.type};
  if (output_.layout == Layout::kChannelsFirst) array.shape = {3, size.height, size.width};
  array.strides = {array.shape[1] * array.shape[2], array.shape[2], 1};
  if (output_.layout == Layout::kGrey) {
    array = {.axes = 2, .shape = {size.height, size.width}, .strides = {size.width, 1}, .type = output_.type};
  }
  array.frame_stride = array.shape[0] * array.strides[0];
  return array;
}

Image ToneMapper::output_in(const Array& array, void* stream) const {
  Image output = rgb_image_in(array, output_.layout == Layout::kChannelsFirst);
  output.frame.stream = stream;
  return output;
}

nb::object ToneMapper::map(Call& call, nb::handle frame, const FrameTags& tags, nb::handle out) {
  const Call::Slot input_slot = call.add_frame(frame);
  const Call::Slot out_slot = out.is_none() ? Call::Slot{} : call.add_array(out, "out", false);
  const Image input = call.take_frame(input_slot, tags.description, false);

  Array target = result_layout(input);
  const nb::object result = out.is_none() ? call.new_result(target, input) : nb::borrow(out);
  if (!out.is_none()) {
    const Array wanted = std::exchange(target, call.take_array(out_slot, true));
    check_out(target, wanted);
  }
  process(call, input, output_in(target, call.stream()), tags.facts);
  return result;
}

void ToneMapper::map_to_planes(Call& call, nb::handle frame, const FrameTags& tags, const Description& output,
                               nb::handle make_output) {
  const Image input = call.take_frame(call.add_frame(frame), tags.description, false);
  const Size size = output_size(input);
  const nb::object planes =
      make_output(size.width, size.height, input.on_device ? nb::cast(input.device_id) : nb::none());
  process(call, input, call.take_frame(call.add_frame(planes), output, true), tags.facts);
}

void ToneMapper::process(Call& call, const Image& input, const Image& output, const FrameFacts& facts) {
  bool has_warnings = false;
  {
    const nb::gil_scoped_release unlocked;
    has_warnings = mapper_.process(input, output, facts);
  }
  if (input.on_device && output.on_device) hold_until_done(call, input.device_id);
  if (has_warnings) pass_on_warnings();
}

void ToneMapper::hold_until_done(Call& call, int device_id) {
  Borrowed latest;
  while (!borrowed_.empty() && borrowed_.front().mark->is_reached()) {
    // Letting go of an array may run Python code, and so another thread, which must find the queue in order.
    Borrowed done = std::move(borrowed_.front());
    borrowed_.pop_front();
    std::swap(latest, done);
  }
  if (!call.loans().must_outlive_work()) return;
  const Device device = open_device(device_id);
  if (!latest.mark || latest.device != device) latest.mark = make_stream_mark(device);
  latest.mark->move_to_end(call.stream());
  borrowed_.push_back({device, std::move(latest.mark), std::move(call.loans())});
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
