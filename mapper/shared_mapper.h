// A mapper with its own options, for programs that hand over frames themselves. Any thread may call it.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mapper/dolby_track.h"
#include "mapper/image.h"
#include "mapper/kept_frame.h"
#include "mapper/mapper.h"
#include "mapper/process/forks.h"
#include "mapper/statistics.h"

namespace tonemap {

// What comes with an input besides its description.
struct FrameFacts {
  double time_seconds = FrameTime{}.seconds;
  ByteSpan dolby_rpu;
};

class SharedMapper;

struct BatchFrame {
  SharedMapper* mapper;
  Image input;
  Image output;
  FrameFacts facts;
};

// A batch as a front end has it.
class BatchSource {
 public:
  BatchSource() = default;
  BatchSource(const BatchSource&) = delete;
  BatchSource& operator=(const BatchSource&) = delete;
  virtual ~BatchSource() = default;

  virtual std::size_t size() const = 0;
  virtual SharedMapper& mapper(std::size_t index) const = 0;
  // It is called once for each frame, with the mappers locked.
  virtual BatchFrame frame(std::size_t index) const = 0;
};

// The text of an error that one frame of a batch has caused.
std::string about_batch_frame(std::size_t index, std::string_view cause);

struct TimedReport {
  Report report;
  double time_seconds;
};

// It throws what Mapper throws.
class SharedMapper {
 public:
  // If `change` throws, none of its changes is kept.
  void change_options(const std::function<void(Options&)>& change);
  Options options() const;

  void forget_scene();

  // Completes the output's size. A side of 0 keeps the picture's shape in square pixels. If both are 0, the size is the
  // one that needs no scaling.
  Size output_size(const Description& input, Size wanted);

  // The device frames among the two are used on their stream. Returns whether warnings are waiting.
  bool process(const Image& input, const Image& output, const FrameFacts& facts);

  // Has the results of process() for each frame in turn. Every frame is checked before any is started. Returns whether
  // any mapper has warnings waiting.
  static bool process_batch(const BatchSource& source);

  // Maps points from the latest frame's output to its input, or the other way. Throws before the first frame.
  void to_source(std::span<Position> points) const;
  void to_output(std::span<Position> points) const;

  // Of the latest frame, whose static metadata is `stated`. Throws before the first.
  OutputFacts output_facts(const LightLevels& stated) const;

  // Waits for the latest frame. Null if there has been none; throws NoStatistics if it was not measured.
  std::unique_ptr<TimedReport> statistics();

  std::optional<Warning> take_warning();

 private:
  class BatchRun;

  // The first mapper of a batch keeps this memory from call to call.
  struct BatchMemory {
    struct Entry {
      BatchFrame frame;
      std::optional<Device> device;
      ByteRange input_bytes;  // around all its planes
      ByteRange output_bytes;
    };

    std::vector<Entry> entries;
    std::vector<BatchJob> jobs;
  };

  // The GPU that the frame is to run on, or none for the CPU.
  std::optional<int> device_id_for(const Image& input, const Image& output) const;
  void follow_dolby(const Image& input, const FrameFacts& facts);
  FrameJob prepare(Image input, const Image& output, const FrameFacts& facts, const std::optional<Device>& device);
  void run_alone(const FrameJob& job, const FrameFacts& facts);
  void count_as_mapped(const FrameFacts& facts);
  Framing latest_framing() const;

  mutable ForkSafeMutex mutex_;
  Options options_;
  Mapper mapper_{"give each frame's RPU"};
  DolbyTrack dolby_;
  std::unique_ptr<TimedReport> latest_ = std::make_unique<TimedReport>();
  BatchMemory batch_memory_;
  bool has_frame_ = false;
  bool is_latest_measured_ = false;
  KeptFrame kept_;
  bool is_latest_kept_ = false;
  bool has_given_statistics_ = false;
};

}  // namespace tonemap
