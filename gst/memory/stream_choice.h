// Which CUDA stream a frame runs on, and what it waits for. It calls nothing, so it is tested without a GPU.
#pragma once

namespace tonemap::gst {

using StreamHandle = void*;

struct FrameStream {
  bool on_device = false;
  StreamHandle stream = nullptr;  // its memory's, if it has one
};

struct StreamFacts {
  FrameStream input;
  FrameStream output;
  StreamHandle own = nullptr;
  StreamHandle unfinished = nullptr;  // the previous frame's, unless the host waited for it
  bool streams_hidden = false;        // memory may have streams that this build cannot see
};

struct StreamChoice {
  StreamHandle stream = nullptr;
  bool wait_for_context = false;  // before starting
  bool order_after_input = false;
  bool order_after_default = false;  // the default stream, on which others use memory that has none
  bool order_after_previous = false;
  bool wait_until_done = false;  // else the output is pushed unfinished, and the input is kept until it has been read
};

constexpr StreamChoice choose_stream(const StreamFacts& facts) {
  StreamHandle input = facts.input.on_device ? facts.input.stream : nullptr;
  StreamHandle output = facts.output.on_device ? facts.output.stream : nullptr;
  StreamChoice choice;
  // Downstream orders its work after the output's stream and no other.
  choice.stream = output != nullptr ? output : facts.own;
  choice.wait_for_context = facts.streams_hidden && (facts.input.on_device || facts.output.on_device);
  choice.order_after_input = input != nullptr && input != choice.stream;
  choice.order_after_default =
      (facts.input.on_device && input == nullptr) || (facts.output.on_device && output == nullptr);
  choice.order_after_previous = facts.unfinished != nullptr && facts.unfinished != choice.stream;
  choice.wait_until_done = output == nullptr || !facts.input.on_device;
  return choice;
}

}  // namespace tonemap::gst
