// Plans the frames of one stream in turn, and keeps what each plan passes on to the next.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/clean/cleaner.h"
#include "core/plan/frame_plan.h"

namespace tonemap {

// The blocks of memory that an engine provides for its plans, on the host or on the device. The cleaning's come first.
enum MemoryBlock : std::uint8_t {
  kStagedInput = kCleanBlocks,
  kFilterScratch,
  kRenderedPicture,
  kResampledCodes,
  kResitedChroma,
  kLensFilterScratch,  // with a lens, these two have the input's size
  kLensPicture,
  kMemoryBlocks
};

template <class T>
using ForBlocks = std::array<T, kMemoryBlocks>;

class Planner {
 public:
  // `device_dolby_tables` is where the engine copies FramePlan::dolby_tables to. It is null if it reads them in place.
  explicit Planner(const StreamConfig& config, const DolbyTables* device_dolby_tables = nullptr);

  const StreamPlan& stream() const { return stream_; }

  // The size of each block: 0 if these settings do not need it, and otherwise the same for all settings.
  ForBlocks<std::size_t> block_bytes(const Settings& settings, bool is_in_place) const;
  // Whether frames with these settings may need a LightResampling, and a CodeResampling.
  bool may_resample_light(const Settings& settings) const;
  bool may_resample_codes(const Settings& settings) const;

  // `input` and `output` are the job's frames, or the engine's copies of them.
  FramePlan plan(const FrameJob& job, const Frame& input, const Frame& output, const ForBlocks<std::uint8_t*>& memory,
                 const Settings& settings);

  // Fills in all of `state` except the two memories, which the engine holds.
  void describe_scene(SceneState& state) const;
  // Call this before the first frame. If it returns true, the engine must take the memories in `state`.
  bool resume(SceneState& state);
  // The engine must take the other's first kCleanBlocks blocks too.
  void continue_cleaning_of(const Planner& other) { cleaner_ = other.cleaner_; }

 private:
  bool may_scale(const Settings& settings, bool as_light) const;
  FrameSource source_of(const Picture& picture, const Picture& uncleaned, const Framing& framing);
  const DolbyTables* updated_dolby_tables(const FrameJob& job);

  StreamPlan stream_;
  Cleaner cleaner_;
  SceneHistory history_;
  Framing lens_framing_;  // the latest with a lens, and what it shows
  Rect lens_source_;
  DolbyTables dolby_tables_{};
  const DolbyTables* shader_dolby_tables_;
};

}  // namespace tonemap
