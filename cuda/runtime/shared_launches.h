// Holds back the launches of a batch's frames, and then makes those of one kind together.
#pragma once

#include <cuda_runtime.h>

#include <array>
#include <cstddef>
#include <deque>
#include <memory>
#include <new>
#include <span>
#include <type_traits>
#include <vector>

#include "cuda/runtime/resources.h"

namespace tonemap::cuda {

struct Queue;

struct LaunchShape {
  dim3 blocks;
  int threads = 0;
  std::size_t shared_bytes = 0;
};

// Launches of one kernel can be made together if these numbers are equal.
using LaunchKind = std::array<int, 6>;

struct HeldLaunch {
  static constexpr std::size_t kMostParameterBytes = 4096;

  // Makes the launches of a group, which all have this function and one kind.
  void (*replay)(const Queue& queue, std::span<HeldLaunch* const> group);
  LaunchKind kind;
  const char* name;
  LaunchShape shape;
  alignas(16) std::array<std::byte, kMostParameterBytes> storage;

  template <class Parameters>
  const Parameters& parameters() const {
    return *std::launder(reinterpret_cast<const Parameters*>(storage.data()));
  }
};

// It keeps its memory from batch to batch.
class SharedLaunches {
 public:
  // The launches that follow belong to another frame.
  void start_frame() { frames_.push_back({held_count_, held_count_}); }

  template <class Parameters>
  void hold(decltype(HeldLaunch::replay) replay, const LaunchKind& kind, const char* name, const LaunchShape& shape,
            const Parameters& parameters) {
    static_assert(sizeof(Parameters) <= HeldLaunch::kMostParameterBytes &&
                  std::is_trivially_destructible_v<Parameters>);
    HeldLaunch& held = next_launch();
    held.replay = replay;
    held.kind = kind;
    held.name = name;
    held.shape = shape;
    new (held.storage.data()) Parameters(parameters);
  }

  // Holds back the recording of an event, which must last until flush().
  void hold_record(const Event& event);

  // Makes every launch, each frame's in their order, and then records done().
  void flush(const Queue& queue);
  const std::shared_ptr<const Event>& done() const { return done_; }

 private:
  struct Remaining {
    std::size_t next;
    std::size_t end;
  };

  HeldLaunch& next_launch();
  void launch_next_group(const Queue& queue, const HeldLaunch& lead);

  std::deque<HeldLaunch> held_;
  std::size_t held_count_ = 0;
  std::vector<Remaining> frames_;
  std::vector<HeldLaunch*> group_;
  std::shared_ptr<const Event> done_ = std::make_shared<const Event>(make_event());
};

}  // namespace tonemap::cuda
