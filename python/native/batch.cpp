#include "python/native/batch.h"

#include <algorithm>
#include <string>
#include <tuple>
#include <vector>

namespace tonemap::python {
namespace {

class PythonBatch final : public BatchSource {
 public:
  PythonBatch(Call& call, std::span<ToneMapper* const> mappers) : call_(call), mappers_(mappers) {
    frames_.reserve(mappers.size());
    layouts_.reserve(mappers.size());
  }

  std::size_t size() const override { return mappers_.size(); }
  SharedMapper& mapper(std::size_t index) const override { return mappers_[index]->mapper(); }
  BatchFrame frame(std::size_t index) const override { return frames_[index]; }

  // One slot for a stack, or one for each frame.
  struct Slots {
    std::optional<Call::Slot> stack;
    std::vector<Call::Slot> each;
  };

  Slots add(nb::handle frames, bool is_out) {
    if (!nb::isinstance<nb::tuple>(frames)) return {call_.add_array(frames, is_out ? "out" : "frames", true), {}};
    check_count(nb::len(frames), is_out);
    Slots slots;
    for_each_frame(size(), [&](std::size_t index) {
      slots.each.push_back(is_out ? call_.add_array(frames[index], "out", false) : call_.add_frame(frames[index]));
    });
    return slots;
  }

  void take_inputs(const Slots& slots, std::span<const FrameTags> tags) {
    const Array stack = take_stack(slots, false);
    for_each_frame(size(), [&](std::size_t index) {
      const auto& [description, facts] = tags[index];
      const Image input = slots.stack ? call_.frame_in(stack.frame(index), description)
                                      : call_.take_frame(slots.each[index], description, false);
      frames_.push_back({&mapper(index), input, {}, facts});
      layouts_.push_back(mappers_[index]->result_layout(input));
    });
  }

  void take_outputs(const Slots& slots) {
    const Array stack = take_stack(slots, true);
    for_each_frame(size(), [&](std::size_t index) {
      const Array target = slots.stack ? stack.frame(index) : call_.take_array(slots.each[index], true);
      check_out(target, layouts_[index]);
      write_to(index, target);
    });
  }

  nb::object make_outputs() {
    if (!are_alike()) {
      nb::list results;
      for (std::size_t index = 0; index < size(); ++index) {
        results.append(call_.new_result(layouts_[index], frames_[index].input));
        write_to(index, layouts_[index]);
      }
      return results;
    }
    Array stack = layouts_[0];
    stack.frames = size();
    nb::object result = call_.new_result(stack, frames_[0].input);
    for (std::size_t index = 0; index < size(); ++index) write_to(index, stack.frame(index));
    return result;
  }

  void run() {
    bool has_warnings = false;
    {
      const nb::gil_scoped_release unlocked;
      has_warnings = SharedMapper::process_batch(*this);
    }
    // All device frames are on one stream, so the last of them is done last.
    for (std::size_t index = size(); index-- > 0;) {
      if (!frames_[index].input.on_device || !frames_[index].output.on_device) continue;
      mappers_[index]->hold_until_done(call_, frames_[index].input.device_id);
      break;
    }
    if (has_warnings) std::ranges::for_each(mappers_, &ToneMapper::pass_on_warnings);
  }

 private:
  void check_count(std::size_t count, bool is_out) const {
    if (count == size()) return;
    throw std::runtime_error((is_out ? "out has " : "frames has ") + std::to_string(count) +
                             " frames, but the batch has " + std::to_string(size()));
  }

  Array take_stack(const Slots& slots, bool is_out) {
    if (!slots.stack) return {};
    const Array stack = call_.take_array(*slots.stack, is_out);
    check_count(stack.frames.value_or(0), is_out);
    return stack;
  }

  bool are_alike() const {
    const auto kind = [&](std::size_t index) {
      const Image& input = frames_[index].input;
      return std::tuple(layouts_[index].shape, layouts_[index].type, input.on_device, input.device_id);
    };
    for (std::size_t index = 1; index < size(); ++index) {
      if (kind(index) != kind(0)) return false;
    }
    return size() > 0;
  }

  void write_to(std::size_t index, const Array& target) {
    frames_[index].output = mappers_[index]->output_in(target, call_.stream());
  }

  Call& call_;
  std::span<ToneMapper* const> mappers_;
  std::vector<BatchFrame> frames_;
  std::vector<Array> layouts_;
};

}  // namespace

nb::object map_batch(Call& call, std::span<ToneMapper* const> mappers, nb::handle frames,
                     std::span<const FrameTags> tags, nb::handle out) {
  PythonBatch batch(call, mappers);
  const PythonBatch::Slots inputs = batch.add(frames, false);
  const PythonBatch::Slots outputs = out.is_none() ? PythonBatch::Slots{} : batch.add(out, true);
  batch.take_inputs(inputs, tags);
  if (!out.is_none()) batch.take_outputs(outputs);
  nb::object result = out.is_none() ? batch.make_outputs() : nb::borrow(out);
  batch.run();
  return result;
}

}  // namespace tonemap::python
