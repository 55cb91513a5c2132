#include "cuda/runtime/frame_order.h"

#include <utility>

namespace tonemap::cuda {

FrameOrder::FrameOrder(ContextHandle context, bool expects_device_input) : context_(context) {
  if (expects_device_input) keeper_.emplace(context);
}

StreamChoice FrameOrder::choose(const FrameJob& job) const {
  return choose_stream({{job.input.on_device, job.input.stream},
                        {job.output.on_device, job.output.stream},
                        own_stream_.get(),
                        job.streams_unknown});
}

void FrameOrder::begin(const FrameJob& job, const StreamChoice& choice) {
  auto* stream = static_cast<cudaStream_t>(choice.stream);
  const auto order_after_stream = [&](cudaStream_t other) {
    record(others_done_, other);
    order_after(stream, others_done_);
  };
  if (choice.wait_for_context) check(cudaDeviceSynchronize(), "wait for the input frame");
  if (choice.order_after_input) order_after_stream(static_cast<cudaStream_t>(job.input.stream));
  if (choice.order_after_default) order_after_stream(cudaStreamLegacy);
  unsigned long long stream_id = 0;
  check(cudaStreamGetId(stream, &stream_id), "identify a stream");
  if (unfinished_ != nullptr && stream_id != stream_id_) order_after(stream, *unfinished_);
  stream_id_ = stream_id;
}

Readiness FrameOrder::end(const FrameJob& job, const StreamChoice& choice, InputOwner& input_owner) {
  auto* stream = static_cast<cudaStream_t>(choice.stream);
  // A caller that is about to wait releases its input sooner than the keeper's thread could be woken to.
  const bool is_awaited = choice.wait_until_done && !awaited_input_;
  if (input_owner && job.input.on_device && !is_awaited) {
    if (!keeper_) keeper_.emplace(context_);
    unfinished_ = &keeper_->keep_until_done(input_owner, stream);
  } else {
    record(frame_done_, stream);
    unfinished_ = &frame_done_;
    if (is_awaited && job.input.on_device) awaited_input_ = std::move(input_owner);
  }
  if (job.input.on_device && job.output.on_device) {
    return choice.wait_until_done ? Readiness::kAfterFinish : Readiness::kNow;
  }
  finish();
  return Readiness::kNow;
}

void FrameOrder::end_with(const std::shared_ptr<const Event>& batch_done) {
  if (batch_done_ != batch_done) batch_done_ = batch_done;
  unfinished_ = batch_done_.get();
}

void FrameOrder::finish() {
  if (unfinished_ != nullptr) wait(*unfinished_);
  unfinished_ = nullptr;
  awaited_input_.reset();
  if (keeper_) keeper_->drain();
}

}  // namespace tonemap::cuda
