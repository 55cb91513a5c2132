// What an engine promises any caller: order across threads and streams, the life of inputs, and its reports.
#include <atomic>
#include <ctime>
#include <semaphore>
#include <thread>

#include "core/format/picture.h"
#include "cpu/engine.h"
#include "tests/support/backends.h"
#if TONEMAP_HAS_CUDA
#include "cuda/engine.h"
#include "cuda/runtime/resources.h"
#endif

namespace test::callers_test {
namespace {

using namespace std::chrono_literals;
using tonemap::Engine;
using tonemap::FrameJob;
using tonemap::Report;

constexpr int kWidth = 512;
constexpr int kHeight = 32;
constexpr int kFrames = 24;
constexpr std::size_t kFrameBytes = std::size_t{kWidth} * kHeight;

using Memory = std::shared_ptr<std::uint8_t>;
using Stream = std::shared_ptr<void>;

// A ramp that darkens with each frame, so that every output depends on the frames before it.
Bytes frame_bytes(int index) {
  Bytes bytes(kFrameBytes);
  for (std::size_t pixel = 0; pixel < kFrameBytes; ++pixel) bytes[pixel] = 70 - (2 * index) + (pixel % kWidth / 8);
  return bytes;
}

// A caller that uses only the engine and the CUDA runtime. On the CPU it has host memory and no streams.
class ThreadsAndStreams : public OnBackend {
 protected:
  void SetUp() override {
    OnBackend::SetUp();
#if TONEMAP_HAS_CUDA
    // This selects the primary context, which new threads use too, in place of any that an earlier test used.
    if (on_device() && has_gpu()) tonemap::cuda::check(cudaSetDevice(0), "select the device");
#endif
  }

  static bool on_device() { return GetParam() == "cuda"; }

  static std::unique_ptr<Engine> make_engine() {
    const tonemap::PixelFormat* grey = tonemap::find_pixel_format("GRAY8");
    const tonemap::VideoFormat format{grey, {.full_range = true}};
    const tonemap::StreamConfig config{kWidth, kHeight, format, format, on_device(), on_device(), 2};
#if TONEMAP_HAS_CUDA
    if (on_device()) return tonemap::cuda::make_engine(config);
#endif
    return tonemap::cpu::make_engine(config);
  }

  static Memory memory_with(const Bytes& bytes) {
#if TONEMAP_HAS_CUDA
    if (on_device()) {
      Memory memory = tonemap::cuda::allocate_device<std::uint8_t>(bytes.size());
      tonemap::cuda::check(cudaMemcpy(memory.get(), bytes.data(), bytes.size(), cudaMemcpyDefault), "upload");
      tonemap::cuda::check(cudaDeviceSynchronize(), "upload");
      return memory;
    }
#endif
    const auto copy = std::make_shared<Bytes>(bytes);
    return {copy, copy->data()};
  }

  static Bytes bytes_in(const Memory& memory) {
    Bytes bytes(kFrameBytes);
#if TONEMAP_HAS_CUDA
    if (on_device()) {
      tonemap::cuda::check(cudaMemcpy(bytes.data(), memory.get(), kFrameBytes, cudaMemcpyDefault), "read");
    }
#endif
    if (!on_device()) std::copy_n(memory.get(), kFrameBytes, bytes.begin());
    return bytes;
  }

  // A new stream, whose first work keeps it busy for `delay`.
  static Stream stream_after([[maybe_unused]] const std::chrono::milliseconds& delay) {
#if TONEMAP_HAS_CUDA
    if (on_device()) {
      tonemap::cuda::Stream stream = tonemap::cuda::make_stream();
      const auto sleep = [](void* time) {
        std::this_thread::sleep_for(*static_cast<std::chrono::milliseconds*>(time));
      };
      // NOLINTNEXTLINE(*-const-cast): the function only reads it
      auto* time = const_cast<std::chrono::milliseconds*>(&delay);
      if (delay > 0ms) tonemap::cuda::check(cudaLaunchHostFunc(stream.get(), sleep, time), "delay a stream");
      return stream;
    }
#endif
    return nullptr;
  }

  static FrameJob job_of(const Memory& input, const Memory& output, const Stream& stream, int index) {
    return {.input = {{input.get()}, {kWidth}, on_device(), stream.get()},
            .output = {{output.get()}, {kWidth}, on_device(), stream.get()},
            .elapsed_seconds = 0.1,
            .timestamp = static_cast<std::uint64_t>(index)};
  }

  static constexpr std::chrono::milliseconds kNoDelay = 0ms;
  static constexpr std::chrono::milliseconds kShortDelay = 3ms;
  static constexpr std::chrono::milliseconds kLongDelay = 300ms;
};

INSTANTIATE_BOTH_BACKENDS(ThreadsAndStreams);

TEST_P(ThreadsAndStreams, FramesFromTwoThreadsOnEverNewStreamsRunInTheOrderOfTheCalls) {
  std::vector<Memory> inputs;
  std::vector<Memory> outputs;
  std::vector<Bytes> wanted;
  const std::unique_ptr<Engine> plain = make_engine();
  for (int index = 0; index < kFrames; ++index) {
    inputs.push_back(memory_with(frame_bytes(index)));
    outputs.push_back(memory_with(Bytes(kFrameBytes)));
    const Memory output = memory_with(Bytes(kFrameBytes));
    plain->process(job_of(inputs.back(), output, nullptr, index), {});
    wanted.push_back(bytes_in(output));
  }
  make_engine()->process(job_of(inputs.back(), outputs.back(), nullptr, 0), {});
  ASSERT_TRUE(bytes_in(outputs.back()) != wanted.back()) << "the order of the frames makes no difference";

  const std::unique_ptr<Engine> engine = make_engine();
  std::atomic<int> released = 0;
  std::array<std::binary_semaphore, 2> turns{std::binary_semaphore(1), std::binary_semaphore(0)};
  std::array<Stream, kFrames> kept_streams;
  const auto take_turns = [&](int first) {
    for (int index = first; index < kFrames; index += 2) {
      turns.at(first).acquire();
      // One thread's streams are late. The second half of the streams are destroyed while their frames are queued.
      const Stream stream = stream_after(first == 0 ? kShortDelay : kNoDelay);
      if (index < kFrames / 2) kept_streams.at(index) = stream;
      engine->process(job_of(inputs[index], outputs[index], stream, index), {},
                      {&released, [](void* count) { ++*static_cast<std::atomic<int>*>(count); }});
      turns.at(1 - first).release();
    }
  };
  std::jthread other(take_turns, 1);
  take_turns(0);
  other.join();
  engine->finish();
  EXPECT_EQ(released, kFrames);
  for (int index = 0; index < kFrames; ++index) EXPECT_TRUE(bytes_in(outputs[index]) == wanted[index]) << index;
}

TEST_P(ThreadsAndStreams, TwoThreadsMayCallAtOnceAndEveryReportIsTakenOrCounted) {
  const tonemap::Settings settings{.adaptation_seconds = 0, .sharpen_amount = 1, .report = true};
  const std::unique_ptr<Engine> engine = make_engine();
  const std::array inputs{memory_with(frame_bytes(0)), memory_with(frame_bytes(kFrames))};
  const std::array outputs{memory_with(Bytes(kFrameBytes)), memory_with(Bytes(kFrameBytes))};
  std::array<Bytes, 2> wanted;
  for (int side = 0; side < 2; ++side) {
    make_engine()->process(job_of(inputs.at(side), outputs.at(side), nullptr, side), settings);
    wanted.at(side) = bytes_in(outputs.at(side));
  }
  std::atomic<std::uint64_t> accounted = 0;
  const auto take_reports = [&](bool wait) {
    for (Report report; engine->take_report(report, wait);) accounted += 1 + report.lost_before;
  };
  const auto hammer = [&](int side) {
    const Stream stream = stream_after(kNoDelay);
    for (int index = 0; index < kFrames; ++index) {
      engine->process(job_of(inputs.at(side), outputs.at(side), stream, side), settings);
      take_reports(false);
    }
  };
  std::jthread other(hammer, 1);
  hammer(0);
  other.join();
  take_reports(true);
  EXPECT_EQ(accounted, 2U * kFrames);
  for (int side = 0; side < 2; ++side) EXPECT_TRUE(bytes_in(outputs.at(side)) == wanted.at(side)) << side;
}

TEST_P(ThreadsAndStreams, ACallerThatTakesNoReportsFindsTheLatestAndHowManyWereLost) {
  const std::unique_ptr<Engine> engine = make_engine();
  const Memory input = memory_with(frame_bytes(0));
  const Memory output = memory_with(Bytes(kFrameBytes));
  for (int index = 0; index < kFrames; ++index) {
    engine->process(job_of(input, output, stream_after(kNoDelay), index), {.report = true});
  }
  Report report{};
  constexpr std::uint64_t kFirstKept = kFrames - tonemap::ReportRing::kSlots;
  for (std::uint64_t index = kFirstKept; index < kFrames; ++index) {
    ASSERT_TRUE(engine->take_report(report, true));
    EXPECT_EQ(report.timestamp, index);
    EXPECT_EQ(report.lost_before, index == kFirstKept ? kFirstKept : 0);
  }
  EXPECT_FALSE(engine->take_report(report, true));
}

TEST_P(ThreadsAndStreams, AnInputIsKeptUntilItIsReadAndTheWaitDoesNotSpin) {
  const std::unique_ptr<Engine> engine = make_engine();
  const Memory input = memory_with(frame_bytes(0));
  const Memory output = memory_with(Bytes(kFrameBytes));
  engine->process(job_of(input, output, nullptr, 0), {});  // loading a kernel may wait for all streams

  const Stream own = stream_after(kNoDelay);
  const Stream producer = stream_after(kLongDelay);
  FrameJob job = job_of(input, output, own, 1);
  job.input.stream = producer.get();
  std::atomic<bool> released = false;
  engine->process(job, {}, {&released, [](void* flag) { *static_cast<std::atomic<bool>*>(flag) = true; }});
  std::this_thread::sleep_for(kShortDelay);
  EXPECT_EQ(released, !on_device());
  const std::clock_t started = std::clock();
  engine->finish();
  EXPECT_TRUE(released);
  EXPECT_LT(std::clock() - started, CLOCKS_PER_SEC / 10);
}

}  // namespace
}  // namespace test::callers_test
