// Which CUDA stream a frame runs on, and what it waits for. It calls nothing, so it is tested without a GPU.
#pragma once

namespace tonemap::cuda {

using StreamHandle = void*;

struct FrameStream {
  bool on_device = false;
  StreamHandle stream = nullptr;  // null for the default stream
};

struct StreamFacts {
  FrameStream input;
  FrameStream output;
  StreamHandle own = nullptr;
  bool streams_unknown = false;  // see FrameJob
};

struct StreamChoice {
  StreamHandle stream = nullptr;
  bool wait_for_context = false;  // synchronise the whole context before starting
  bool order_after_input = false;
  bool order_after_default = false;  // for device frames that name no stream
  bool wait_until_done = false;      // the host must wait before it uses the output or reuses a host input
};

constexpr StreamChoice choose_stream(const StreamFacts& facts) {
  StreamHandle input = facts.input.on_device ? facts.input.stream : nullptr;
  StreamHandle output = facts.output.on_device ? facts.output.stream : nullptr;
  StreamChoice choice;
  // The caller orders its later work after the output's stream and no other.
  choice.stream = output != nullptr ? output : facts.own;
  choice.wait_for_context = facts.streams_unknown && (facts.input.on_device || facts.output.on_device);
  choice.order_after_input = input != nullptr && input != choice.stream;
  choice.order_after_default =
      (facts.input.on_device && input == nullptr) || (facts.output.on_device && output == nullptr);
  choice.wait_until_done = output == nullptr || !facts.input.on_device;
  return choice;
}

}  // namespace tonemap::cuda
