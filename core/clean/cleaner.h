// Plans the stage that cleans the input, and keeps track of what its memory holds.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "core/clean/clean_plan.h"
#include "core/settings/settings.h"
#include "core/settings/stream_config.h"

namespace tonemap {

// The settings of this stage, without those that do not apply to an input.
struct Cleaning {
  bool denoises = false;
  bool corrects_defects = false;
  bool destripes = false;
  bool corrects_vignetting = false;

  static Cleaning asked_by(const Settings& settings);
  static Cleaning of(const Settings& settings, const VideoFormat& input);

  bool is_on() const { return denoises || corrects_defects || destripes || corrects_vignetting; }
};

// The blocks of memory that this stage needs. Each is allocated when it is first needed, and is then kept.
enum CleanBlock : std::uint8_t { kCleanedPicture, kNoiseHistory, kDefectEvidence, kStripeLines, kCleanBlocks };

template <class T>
using ForCleanBlocks = std::array<T, kCleanBlocks>;

class Cleaner {
 public:
  explicit Cleaner(const StreamConfig& config);

  // 0 for a block that these settings do not need.
  ForCleanBlocks<std::size_t> bytes(const Settings& settings) const;

  // Plans a frame, and returns the picture that the later stages read. If nothing is on, that is the input.
  Picture plan(const FrameJob& job, const Picture& input, const ForCleanBlocks<std::uint8_t*>& memory,
               const Settings& settings, std::optional<CleanPlan>& plan);

 private:
  Picture planar_like(const Picture& input, std::uint8_t* memory) const;
  void add_planes(const Picture& input, const Picture& cleaned, const ForCleanBlocks<std::uint8_t*>& memory,
                  CleanPlan& plan) const;
  Size size_of(int component) const;
  std::size_t samples_before(int component) const;

  StreamConfig config_;
  Cleaning previous_;  // what ran on the previous frame
  bool was_interlaced_ = false;
  std::uint64_t frames_ = 0;
  int stripe_frames_ = 0;
};

}  // namespace tonemap
