// Orders an engine's frames among the caller's CUDA streams, and tracks when they are finished.
#pragma once

#include <optional>

#include "core/engine.h"
#include "cuda/runtime/input_keeper.h"
#include "cuda/runtime/stream_choice.h"

namespace tonemap::cuda {

class FrameOrder {
 public:
  // With `expects_device_input`, the thread that releases inputs starts now and not with the first such frame.
  FrameOrder(ContextHandle context, bool expects_device_input);

  StreamChoice choose(const FrameJob& job) const;

  // Makes the chosen stream wait for the job's frames, and for the previous frame, whose state it shares.
  void begin(const FrameJob& job, const StreamChoice& choice);

  // Marks the end of the frame, and takes `input_owner` if the input is still to be read. If this throws, the caller
  // must synchronise the stream before it destroys the owner.
  Readiness end(const FrameJob& job, const StreamChoice& choice, InputOwner& input_owner);

  // Like end(), for a frame of a batch, which ends with that batch's event.
  void end_with(const std::shared_ptr<const Event>& batch_done);

  // Waits for all frames, and releases their inputs.
  void finish();

 private:
  ContextHandle context_;
  Stream own_stream_ = make_stream();
  Event others_done_ = make_event();
  Event frame_done_ = make_event();
  std::shared_ptr<const Event> batch_done_;
  const Event* unfinished_ = nullptr;  // marks the end of the latest frame, unless the host has waited for it
  // The latest frame's stream, by its ID, because a destroyed stream's handle can be given to a new stream.
  unsigned long long stream_id_ = 0;
  InputOwner awaited_input_ = no_input_owner();  // of a frame that the caller is about to wait for
  std::optional<InputKeeper> keeper_;
};

}  // namespace tonemap::cuda
