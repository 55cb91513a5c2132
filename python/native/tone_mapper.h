// The native half of cudatonemap.ToneMapper.
#pragma once

#include <deque>

#include "python/native/call.h"

namespace tonemap::python {

enum class Layout : std::uint8_t { kChannelsLast, kChannelsFirst, kGrey };

struct OutputKind {
  Size size;  // a side of 0 follows the picture's shape
  Layout layout = Layout::kChannelsLast;
  nb::dlpack::dtype type;
};

// Each function is called with the GIL, and releases it while it waits for the mapper.
class ToneMapper {
 public:
  explicit ToneMapper(const OutputKind& output) : output_(output) {}

  // `out` is None for a new array.
  nb::object map(Call& call, nb::handle frame, const FrameTags& tags, nb::handle out);

  // Writes the planes that `make_output(width, height, device_id)` gives, where the device is None for the host.
  void map_to_planes(Call& call, nb::handle frame, const FrameTags& tags, const Description& output,
                     nb::handle make_output);

  // The contiguous array that an input's picture needs, and the frame that is written to such an array.
  Array result_layout(const Description& input);
  Image output_in(const Array& array, void* stream) const;

  // Keeps the call's arrays until the work that is now queued on its stream is done.
  void hold_until_done(Call& call, int device_id);
  void pass_on_warnings();

  SharedMapper& mapper() { return mapper_; }

 private:
  struct Borrowed {
    Device device;
    std::unique_ptr<StreamMark> mark;
    Loans loans;
  };

  Size output_size(const Description& input);
  void process(Call& call, const Image& input, const Image& output, const FrameFacts& facts);

  OutputKind output_;
  std::deque<Borrowed> borrowed_;
  SharedMapper mapper_;  // last, so that its frames are waited for before their arrays are let go
};

}  // namespace tonemap::python
