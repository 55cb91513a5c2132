// Batches have the results of single calls.
#include <deque>
#include <functional>
#include <map>
#include <numeric>
#include <random>

#include "tests/library/frames.h"
#include "tests/support/backends.h"
#include "tests/support/faults.h"
#if TONEMAP_HAS_CUDA
#include "cuda/runtime/context.h"
#include "cuda/runtime/resources.h"
#endif

namespace test::batch_test {
namespace {

TEST_BOTH_BACKENDS(Batches);

// Wide enough for the GPU's quick kernels.
const Video kHdr{"P010_10LE", 768, 96, kPq, "mpeg2"};
const Video kTensor = kHdr.as("RGBP_F16LE", "sRGB").sized(256, 32);

struct Stream {
  Video input;
  Video output;
  std::string properties;
};

std::vector<Stream> kinds() {
  const Video sdr = kHdr.as("NV12");
  const Video thermal = kHdr.as("GRAY16_LE", "").sized(320, 64);
  Video interlaced = sdr;
  interlaced.interlaced = true;
  return {{sdr, kTensor, ""},
          {sdr, kTensor, "method=adaptive"},
          {sdr, kTensor.sized(64, 64), "fill-color=<0.4,0.4,0.4> crop=<3,5,700,80>"},
          {kHdr, kTensor, ""},
          {kHdr, sdr, "dither=true"},
          {kHdr, sdr.sized(96, 12), "exposure=0.5"},
          {kHdr, sdr.sized(96, 768), "video-direction=90r sharpen=1"},
          {kHdr, sdr, "method=equalize post-messages=true show-scope=true"},
          {thermal, thermal.as("RGBx", "sRGB"), "palette=iron"},
          {kHdr.as("rggb12le", ""), sdr, "denoise=1 destripe=true"},
          {interlaced, interlaced.sized(384, 48), "blur=1"}};
}

Picture scene_for(const Video& input, unsigned seed) {
  const Image nits = dimmed(landscape(input.width, input.height, seed % 3), 0.3 + (0.1 * (seed % 7)));
  if (input.is_bayer()) return recorded(dimmed(nits, 1.0 / 500), input);
  return input.format == "GRAY16_LE" ? thermal_scene(input.width, input.height, 7000, 8000 + (100 * (seed % 7)))
                                     : input.encode(nits);
}

// The frames of a batch, on the host or on the GPU.
class Frames {
 public:
  explicit Frames(const std::string& backend) : on_device_(backend == "cuda") {}

  void add(const Mapper& mapper, const Stream& stream, const Picture& codes) {
    mappers.push_back(mapper.get());
    inputs.push_back(placed(images_.emplace_back(stream.input, codes, 0)));
    outputs.push_back(placed(images_.emplace_back(stream.output, 0)));
  }

  CudaTonemapStatus run_together() const {
    return cudatonemap_process_batch(mappers.data(), inputs.data(), outputs.data(), mappers.size(), nullptr);
  }

  void run_one_by_one() const {
    for (std::size_t index = 0; index < mappers.size(); ++index) {
      ASSERT_EQ(cudatonemap_process(mappers[index], &inputs[index], &outputs[index], nullptr), CUDATONEMAP_OK)
          << cudatonemap_last_error();
    }
  }

  const Bytes& written(std::size_t index) {
    Bytes& bytes = images_.at((2 * index) + 1).bytes();
#if TONEMAP_HAS_CUDA
    if (on_device_) copy(bytes.data(), copies_.at((2 * index) + 1).get(), bytes.size());
#endif
    return bytes;
  }

  std::vector<CudaTonemapMapper*> mappers;
  std::vector<CudaTonemapFrame> inputs;
  std::vector<CudaTonemapFrame> outputs;

 private:
  CudaTonemapFrame placed(HostImage& image) {
    if (!on_device_) return image.frame();
    CudaTonemapFrame frame{};
#if TONEMAP_HAS_CUDA
    if (!context_) context_.emplace(tonemap::cuda::primary_context(0));
    copies_.push_back(tonemap::cuda::allocate_device<std::uint8_t>(image.bytes().size()));
    copy(copies_.back().get(), image.bytes().data(), image.bytes().size());
    frame = image.frame_at(copies_.back().get());
#endif
    frame.memory = CUDATONEMAP_MEMORY_CUDA;
    return frame;
  }

  bool on_device_;
  std::deque<HostImage> images_;
#if TONEMAP_HAS_CUDA
  static void copy(void* to, const void* from, std::size_t bytes) {
    tonemap::cuda::check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault), "copy a frame");
  }

  std::optional<tonemap::cuda::ContextScope> context_;
  std::vector<tonemap::cuda::DeviceMemory<std::uint8_t>> copies_;
#endif
};

// Each round is a batch, given as indices into `streams`.
void expect_results_of_single_calls(const std::string& backend, const std::vector<Stream>& streams,
                                    const std::vector<std::vector<std::size_t>>& rounds) {
  std::vector<std::array<Mapper, 2>> mappers;
  mappers.reserve(streams.size());
  for (const Stream& stream : streams) {
    mappers.push_back({make_mapper(stream.properties), make_mapper(stream.properties)});
  }
  std::map<std::pair<std::string, unsigned>, Picture> scenes;
  unsigned count = 0;
  for (const std::vector<std::size_t>& round : rounds) {
    Frames together(backend);
    Frames alone(backend);
    for (const std::size_t index : round) {
      const unsigned seed = ++count % 5;
      Picture& codes = scenes[{streams[index].input.caps(), seed}];
      if (codes[0].cells.empty()) codes = scene_for(streams[index].input, seed);
      together.add(mappers[index][0], streams[index], codes);
      alone.add(mappers[index][1], streams[index], codes);
    }
    ASSERT_EQ(together.run_together(), CUDATONEMAP_OK) << cudatonemap_last_error();
    alone.run_one_by_one();
    for (std::size_t place = 0; place < round.size(); ++place) {
      const Stream& stream = streams[round[place]];
      EXPECT_TRUE(together.written(place) == alone.written(place))
          << place << ": " << stream.input.format << " to " << stream.output.format << " " << stream.properties;
    }
  }
}

TEST_P(Batches, StreamsOfOneKindGiveTheResultsOfSingleCalls) {
  for (const Stream& kind : kinds()) {
    std::vector streams(3, kind);
    streams[1].properties += " adaptation-time=0.1 strength=0.8";
    expect_results_of_single_calls(GetParam(), streams, {{0, 1, 2}, {2, 0, 1}, {0, 1}});
  }
}

TEST_P(Batches, MoreStreamsThanOneLaunchHoldsGiveTheResultsOfSingleCalls) {
  std::vector<std::size_t> all(70);
  std::iota(all.begin(), all.end(), 0);
  expect_results_of_single_calls(GetParam(), std::vector(all.size(), Stream{kHdr, kTensor, "n-threads=2"}), {all, all});
}

TEST_P(Batches, RandomMixturesWithRepeatedMappersGiveTheResultsOfSingleCalls) {
  std::mt19937 random(from_environment("TONEMAP_SEED", 1));
  std::vector<Stream> streams = kinds();
  for (const Stream& kind : kinds()) streams.push_back(kind);
  std::vector rounds(4, std::vector<std::size_t>(20));
  for (auto& round : rounds) std::ranges::generate(round, [&] { return random() % streams.size(); });
  expect_results_of_single_calls(GetParam(), streams, rounds);
}

TEST_P(Batches, AFrameMayReadWhatAnEarlierOneWrote) {
  const Stream first{kHdr, kHdr.as("NV12"), ""};
  const Stream second{first.output, kTensor, ""};
  std::array<Bytes, 2> results;
  for (const bool is_batch : {false, true}) {
    const std::array mappers{make_mapper(""), make_mapper("method=adaptive")};
    Frames frames(GetParam());
    frames.add(mappers[0], first, scene_for(first.input, 1));
    frames.add(mappers[1], second, scene_for(second.input, 2));
    frames.inputs[1] = frames.outputs[0];
    if (is_batch) {
      ASSERT_EQ(frames.run_together(), CUDATONEMAP_OK);
    } else {
      frames.run_one_by_one();
    }
    results.at(is_batch ? 1 : 0) = frames.written(1);
  }
  EXPECT_TRUE(results[0] == results[1]);
}

TEST_P(Batches, ABadFrameIsNamedBeforeAnythingIsWritten) {
  const std::vector<std::function<void(Frames&)>> faults{
      [](Frames& frames) { frames.inputs[2].format = "P011"; },
      [](Frames& frames) { frames.inputs[2].planes[1] = nullptr; },
      [](Frames& frames) { frames.outputs[2].strides[0] = 2; },
      [](Frames& frames) { frames.outputs[2].format = "rggb"; },
      [](Frames& frames) { frames.mappers[2] = nullptr; },
      [](Frames& frames) { cudatonemap_set(frames.mappers[2], "crop", "<5000,0,8,8>"); }};
  const Picture codes = scene_for(kHdr, 0);
  for (const auto& spoil : faults) {
    const std::array mappers{make_mapper(""), make_mapper(""), make_mapper("")};
    Frames frames(GetParam());
    for (const Mapper& mapper : mappers) frames.add(mapper, {kHdr, kTensor, ""}, codes);
    spoil(frames);
    EXPECT_EQ(frames.run_together(), CUDATONEMAP_ERROR_ARGUMENT);
    EXPECT_TRUE(says_once({cudatonemap_last_error()}, "Frame 2 of the batch"));
    EXPECT_EQ(std::ranges::max(frames.written(0)), 0);
  }
  EXPECT_EQ(cudatonemap_process_batch(nullptr, nullptr, nullptr, 0, nullptr), CUDATONEMAP_OK);
}

TEST_P(Batches, NothingIsAllocatedAfterTheFirstCall) {
  std::vector<Mapper> mappers;
  Frames frames(GetParam());
  for (const Stream& kind : kinds()) {
    const Picture codes = scene_for(kind.input, 0);
    for (int copy = 0; copy < 2; ++copy) frames.add(mappers.emplace_back(make_mapper(kind.properties)), kind, codes);
  }
  ASSERT_EQ(frames.run_together(), CUDATONEMAP_OK);
  for (const Calls calls : {Calls::kHostAllocations, Calls::kDeviceAllocations}) {
    const Faults counted(calls);
    for (int round = 0; round < 3; ++round) ASSERT_EQ(frames.run_together(), CUDATONEMAP_OK);
    EXPECT_EQ(counted.seen(), 0);
  }
  frames.written(0);
}

TEST(Points, FollowTheLatestFramesCropTurnAndBars) {
  const Mapper mapper = make_mapper("");
  std::array<double, 4> points{0, 139, 640, 500};
  EXPECT_EQ(cudatonemap_to_source(mapper.get(), points.data(), 2), CUDATONEMAP_ERROR_ARGUMENT);
  const Video input{"GRAY8", 1280, 721};
  Frames frames("cpu");
  frames.add(mapper, {input, input.as("RGB", "sRGB").sized(640, 640), ""}, {Plane(1280, 721, 200)});
  frames.run_one_by_one();
  ASSERT_EQ(cudatonemap_to_source(mapper.get(), points.data(), 2), CUDATONEMAP_OK);
  EXPECT_EQ(points, (std::array<double, 4>{0, 0, 1280, 721}));

  cudatonemap_set(mapper.get(), "crop", "<100,50,400,200>");
  cudatonemap_set(mapper.get(), "video-direction", "90r");
  frames.run_one_by_one();
  points = {100, 50, 300, 150};
  ASSERT_EQ(cudatonemap_to_output(mapper.get(), points.data(), 2), CUDATONEMAP_OK);
  EXPECT_EQ(points, (std::array<double, 4>{480, 0, 320, 320}));
}

}  // namespace
}  // namespace test::batch_test
