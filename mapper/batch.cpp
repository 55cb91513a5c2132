// SharedMapper::process_batch(). Neighbouring frames that do not depend on each other form a wave, which runs as one.
#include <algorithm>
#include <functional>
#include <stdexcept>

#include "mapper/shared_mapper.h"

namespace tonemap {
namespace {

// Each frame of a wave is compared with all the others, and more of them would not fill a GPU any better.
constexpr std::size_t kMostWaveFrames = 128;

ByteRange bytes_around(const Image& image) {
  ByteRange all = bytes_of(image, 0);
  for (int plane = 1; plane < image.pixels().plane_count(); ++plane) {
    const ByteRange own = bytes_of(image, plane);
    all = {std::min(all.begin, own.begin), std::max(all.end, own.end)};
  }
  return all;
}

bool meet(const ByteRange& one, const ByteRange& other) { return one.begin < other.end && other.begin < one.end; }

}  // namespace

std::string about_batch_frame(std::size_t index, std::string_view cause) {
  return "Frame " + std::to_string(index) + " of the batch: " + std::string(cause);
}

class SharedMapper::BatchRun {
 public:
  // Locks the mappers in the order of their addresses, as every other batch and fork() do.
  explicit BatchRun(const BatchSource& source) : source_(source), memory_(source.mapper(0).batch_memory_) {
    for_each_mapper([](SharedMapper& mapper) { mapper.mutex_.lock(); });
  }
  BatchRun(const BatchRun&) = delete;
  BatchRun& operator=(const BatchRun&) = delete;
  ~BatchRun() {
    for_each_mapper([](SharedMapper& mapper) { mapper.mutex_.unlock(); });
  }

  bool run() {
    std::vector<Entry>& entries = memory_.entries;
    entries.clear();
    for (std::size_t index = 0; index < source_.size(); ++index) entries.push_back(checked_entry(index));
    for (std::span<const Entry> rest = entries; !rest.empty();) {
      const auto wave = rest.first(wave_length(rest));
      run_wave(wave);
      rest = rest.subspan(wave.size());
    }
    return std::ranges::any_of(entries,
                               [](const Entry& entry) { return entry.frame.mapper->mapper_.adviser().has_warnings(); });
  }

 private:
  using Entry = BatchMemory::Entry;

  void for_each_mapper(void (*visit)(SharedMapper&)) const {
    const std::less<> is_before;
    for (const SharedMapper* latest = nullptr;;) {
      SharedMapper* next = nullptr;
      for (std::size_t index = 0; index < source_.size(); ++index) {
        SharedMapper* own = &source_.mapper(index);
        if (is_before(latest, own) && (next == nullptr || is_before(own, next))) next = own;
      }
      if (next == nullptr) return;
      visit(*next);
      latest = next;
    }
  }

  // The frames of a batch nearly always have one device and one stream, so the driver is asked only about a new pair.
  std::optional<Device> device_for(const BatchFrame& frame) {
    const std::optional<int> id = frame.mapper->device_id_for(frame.input, frame.output);
    if (!id) return std::nullopt;
    const Image& on_device = frame.output.on_device ? frame.output : frame.input;
    if (!device_ || device_->id != *id || stream_ != on_device.frame.stream) {
      device_ = open_device(*id);
      stream_ = on_device.frame.stream;
      if (on_device.on_device) check_not_capturing(*device_, stream_);
    }
    return device_;
  }

  Entry checked_entry(std::size_t index) try {
    const BatchFrame frame = source_.frame(index);
    check_pair(frame.input, frame.output);
    Description input = static_cast<const Description&>(frame.input);
    if (!frame.facts.dolby_rpu.empty()) input.dolby = DolbyProfile::k5;
    frame.mapper->mapper_.check(input, frame.output, frame.mapper->options_);
    return {frame, device_for(frame), bytes_around(frame.input), bytes_around(frame.output)};
  } catch (const DeviceError&) {
    throw;
  } catch (const std::runtime_error& cause) {
    throw std::runtime_error(about_batch_frame(index, cause.what()));
  }

  static bool can_run_together(const Entry& one, const Entry& other) {
    const auto writes_over = [](const Entry& writer, const Image& image, const ByteRange& bytes) {
      return meet(writer.output_bytes, bytes) && overlaps(writer.frame.output, image);
    };
    return one.frame.mapper != other.frame.mapper && !writes_over(one, other.frame.input, other.input_bytes) &&
           !writes_over(one, other.frame.output, other.output_bytes) &&
           !writes_over(other, one.frame.input, one.input_bytes);
  }

  // A frame that travels to or from a GPU runs alone, as the host waits for it.
  static bool is_like(const Entry& one, const Entry& lead) {
    const auto& [mapper, input, output, facts] = one.frame;
    const bool stays_on_stream = input.on_device && output.on_device && input.frame.stream == output.frame.stream &&
                                 output.frame.stream == lead.frame.output.frame.stream;
    return one.device == lead.device && (!one.device || stays_on_stream);
  }

  static std::size_t wave_length(std::span<const Entry> rest) {
    if (!is_like(rest[0], rest[0])) return 1;
    std::size_t length = 1;
    for (; length < std::min(rest.size(), kMostWaveFrames) && is_like(rest[length], rest[0]); ++length) {
      const auto allows_next = [&](const Entry& earlier) { return can_run_together(earlier, rest[length]); };
      if (!std::ranges::all_of(rest.first(length), allows_next)) break;
    }
    return length;
  }

  void run_wave(std::span<const Entry> wave) {
    memory_.jobs.clear();
    for (const Entry& entry : wave) {
      const auto& [mapper, input, output, facts] = entry.frame;
      const FrameJob job = mapper->prepare(input, output, facts, entry.device);
      if (wave.size() == 1) {
        mapper->run_alone(job, facts);
        return;
      }
      memory_.jobs.push_back(mapper->mapper_.job_for(job, {facts.time_seconds}));
    }
    wave.front().frame.mapper->mapper_.batch().run(memory_.jobs);
    for (const Entry& entry : wave) {
      entry.frame.mapper->mapper_.count_as_submitted({entry.frame.facts.time_seconds});
      entry.frame.mapper->count_as_mapped(entry.frame.facts);
    }
  }

  const BatchSource& source_;
  BatchMemory& memory_;
  std::optional<Device> device_;
  void* stream_ = nullptr;
};

bool SharedMapper::process_batch(const BatchSource& source) { return source.size() > 0 && BatchRun(source).run(); }

}  // namespace tonemap
