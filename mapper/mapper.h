// Maps the frames of one video. It lies beneath every front end, and it alone makes engines.
#pragma once

#include <functional>
#include <limits>
#include <optional>

#include "core/settings/framing.h"
#include "mapper/advice.h"
#include "mapper/engine_holder.h"
#include "mapper/formats/light_levels.h"

namespace tonemap {

struct FrameTime {
  double seconds = std::numeric_limits<double>::quiet_NaN();
  double period_seconds = 1.0 / kUntimedFramesPerSecond;  // the pace while `seconds` is missing or stands still
  std::uint64_t timestamp = 0;                            // is copied to the frame's report
};

// What must be done to the input's picture, by the options and by its own orientation.
Direction direction_of(const Description& input, const Options& options);

// What a front end needs to tag an output.
struct OutputFacts {
  ColorTags tags;
  ChromaSiting siting;
  LightLevels light_levels;
  double pixel_aspect;
  bool swaps_fields;
  Treatment treatment;
};

// One thread at a time may call it. A failure of CUDA throws DeviceError, and a wrong argument any other
// std::runtime_error. The mapper stays usable.
class Mapper {
 public:
  // `before_new_engine` is the last chance to collect the reports of an engine that is about to be replaced.
  explicit Mapper(
      const char* dolby_remedy, std::function<void()> before_new_engine = [] {})
      : before_new_engine_(std::move(before_new_engine)), adviser_(dolby_remedy) {}

  // The part of the frame that is shown. A crop that reaches outside the picture is an error, unless it has fitted an
  // earlier one. Then the part that exists is shown, with a warning.
  Rect shown_part(const Description& input, const Options& options);

  // Readies an engine for the next frame, on `device` or else on the CPU. Returns whether that engine is new.
  bool prepare(const Description& input, const Description& output, const Options& options,
               const std::optional<Device>& device);

  // Starts the frame that prepare() described. Of `job`, the caller fills in the frames and what it knows of Dolby
  // Vision and of CUDA streams.
  Readiness submit(FrameJob job, const FrameTime& time, InputOwner input_owner);

  // The two halves of submit(), for a caller that runs the job in a batch between them.
  BatchJob job_for(FrameJob job, const FrameTime& time);
  void count_as_submitted(const FrameTime& time);
  Batch& batch() { return engine_.batch(); }

  // Throws what prepare() and submit() would for these descriptions and options, without starting anything.
  void check(const Description& input, const Description& output, const Options& options);

  // Of the output that was prepared last. `stated` is the static metadata of its input.
  OutputFacts output_facts(const LightLevels& stated) const;

  // Destroys the engine and forgets its scene, for input that goes by untouched.
  void bypass();

  // Destroys the engine, as is needed before its CUDA context goes. The next one carries on with its scene.
  void release_engine();

  // Makes the next frame start afresh, as after a seek.
  void forget_scene() { restarts_ = true; }
  // Also forgets the sensor's defects and stripes, which outlast a seek.
  void forget_video() { restarts_ = is_new_video_ = true; }

  // The time from the latest frame to this one. It is not finite for a first frame, or if either has no time.
  double seconds_since_latest(const FrameTime& time) const;

  // These describe the prepared frame. The engine is null before the first, and in a forked child.
  Engine* engine() { return engine_.present(); }
  const StreamConfig& config() const { return config_; }
  const Settings& settings() const { return settings_; }
  Framing framing() const { return framing_of(config_, settings_, input_.interlaced); }

  Adviser& adviser() { return adviser_; }

 private:
  std::function<void()> before_new_engine_;
  EngineHolder engine_;
  Adviser adviser_;
  Description input_;
  ColorTags output_tags_;
  Reading reading_{};
  StreamConfig config_;
  Settings settings_;
  Rect fitted_crop_;  // the latest crop that lay inside its picture
  bool clips_crop_ = false;
  double latest_seconds_ = FrameTime{}.seconds;
  bool restarts_ = true;
  bool is_new_video_ = false;
};

}  // namespace tonemap
