#include "cuda/runtime/shared_launches.h"

#include <algorithm>

#include "cuda/stages.h"

namespace tonemap::cuda {

HeldLaunch& SharedLaunches::next_launch() {
  if (held_count_ == held_.size()) held_.emplace_back();
  ++frames_.back().end;
  return held_[held_count_++];
}

void SharedLaunches::hold_record(const Event& event) {
  const auto replay = [](const Queue& queue, std::span<HeldLaunch* const> group) {
    for (const HeldLaunch* held : group) record(*held->parameters<const Event*>(), queue.stream);
  };
  hold(replay, {}, "record", {}, &event);
}

void SharedLaunches::launch_next_group(const Queue& queue, const HeldLaunch& lead) {
  group_.clear();
  for (Remaining& frame : frames_) {
    if (frame.next != frame.end && held_[frame.next].replay == lead.replay && held_[frame.next].kind == lead.kind) {
      group_.push_back(&held_[frame.next++]);
    }
  }
  lead.replay(queue, group_);
}

void SharedLaunches::flush(const Queue& queue) {
  const auto forget = [&] {
    frames_.clear();
    held_count_ = 0;
  };
  try {
    // The frame with the most launches left goes first, so that one with an extra stage falls in step with the others.
    while (!frames_.empty()) {
      const Remaining& longest =
          *std::ranges::max_element(frames_, {}, [](const Remaining& frame) { return frame.end - frame.next; });
      if (longest.next == longest.end) break;
      launch_next_group(queue, held_[longest.next]);
    }
  } catch (...) {
    forget();
    throw;
  }
  forget();
  record(*done_, queue.stream);
}

}  // namespace tonemap::cuda
