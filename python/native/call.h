// The arrays of one call from Python, as a mapper's frames. All of it needs the GIL.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "mapper/shared_mapper.h"
#include "python/native/array.h"

namespace tonemap::python {

// Planes at addresses that a decoder has given.
struct RawFrame {
  Size size;
  std::vector<std::uintptr_t> addresses;
  std::vector<std::ptrdiff_t> strides_bytes;
  nb::object owner;        // keeps the memory alive
  bool on_device = false;  // then it was written on the legacy default stream
};

// What the caller says of a frame. The frame adds its size and memory, and its format if none is named.
struct FrameTags {
  Description description;
  FrameFacts facts;
};

// What must live until a stream has done a call's work.
struct Loans {
  std::vector<ArraySource> arrays;
  std::vector<nb::object> raw_frames;

  bool must_outlive_work() const;
};

// The stream depends on all arrays of a call, so they are all added before any is taken.
class Call {
 public:
  // Where an argument is among the loans.
  struct Slot {
    std::size_t first = 0;
    std::size_t array_count = 0;  // 0 for a RawFrame
  };

  // `stream` is empty to use that of the arrays' library, or else the legacy default stream.
  Call(std::optional<std::uintptr_t> stream, nb::handle stream_owner);

  // `frame` is a RawFrame, an array, or a list or a tuple of arrays.
  Slot add_frame(nb::handle frame);
  // Outputs are added last.
  Slot add_array(nb::handle array, const char* role, bool is_stack);

  void* stream();
  Array take_array(Slot slot, bool is_written);
  Image take_frame(Slot slot, const Description& description, bool is_written);
  Image frame_in(const Array& array, const Description& description);

  // Makes an array like `layout` where `input` is, and points `layout` at it.
  nb::object new_result(Array& layout, const Image& input);

  Loans& loans() { return loans_; }

 private:
  Image described(const Image& found, const Description& description);

  Loans loans_;
  std::optional<void*> stream_;
  nb::handle stream_owner_;
};

// Throws if a frame of host arrays does not fit the format or the limits. It reads none of their samples.
void check_frame(nb::handle frame, std::string_view format);

// Throws unless the two have the same type and shape.
void check_out(const Array& out, const Array& wanted);

}  // namespace tonemap::python
