// The native half of cudatonemap.ToneMapper: from Python's arrays to a mapper's frames, and back.
#pragma once

#include <deque>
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

struct OutputKind {
  Size size;  // a side of 0 follows the picture's shape
  bool has_channels_first = false;
  nb::dlpack::dtype type;
};

struct Call {
  nb::handle frame;         // a RawFrame, an array, or a list or a tuple of arrays
  Description description;  // the frame adds its size and memory, and its format if none is named
  FrameFacts facts;
  nb::handle out;               // None for a new array
  std::optional<void*> stream;  // if empty, that of the arrays' library, or else the legacy default stream
  nb::handle stream_owner;
};

// Throws if a frame of host arrays does not fit the format or the limits. It reads none of their samples.
void check_frame(nb::handle frame, std::string_view format);

// Each function is called with the GIL, and releases it while it waits for the mapper.
class ToneMapper {
 public:
  explicit ToneMapper(const OutputKind& output) : output_(output) {}

  nb::object map(const Call& call);

  SharedMapper& mapper() { return mapper_; }

 private:
  // Arrays of other libraries that a stream may still be using.
  struct Borrowed {
    Device device;
    std::unique_ptr<StreamMark> mark;
    std::vector<ArraySource> arrays;
    nb::object raw_frame;
  };

  Array result_layout(const Description& input);
  void hold_until_done(std::vector<ArraySource> arrays, nb::handle raw_frame, int device_id, void* stream);
  void pass_on_warnings();

  OutputKind output_;
  std::deque<Borrowed> borrowed_;
  SharedMapper mapper_;  // last, so that its frames are waited for before their arrays are let go
};

}  // namespace tonemap::python
