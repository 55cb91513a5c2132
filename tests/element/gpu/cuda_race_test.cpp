// Neighbours that are slow, careless or simultaneous.
#include <atomic>
#include <future>

#include "cuda/runtime/resources.h"
#include "tests/support/backends.h"
#include "tests/support/element/pipeline.h"
#include "tests/support/gpu/device.h"

namespace test::cuda_race_test {
namespace {

using CudaRace = OnGpu;
using tonemap::cuda::check;
using tonemap::gst::placement_of;

const Video kFrame{.format = "NV12", .width = 64, .height = 36, .on_device = true};

void hold_up(const Device& device, void* stream) {
  const CurrentContext current(device.context());
  check(cudaLaunchHostFunc(static_cast<cudaStream_t>(stream), [](void*) { g_usleep(100'000); }, nullptr), "delay");
}

Picture of_luma(double code) {
  Picture codes = kFrame.encode(flat(kFrame, 0));
  codes[0] = Plane(64, 36, code);
  return codes;
}

TEST_F(CudaRace, InputWithNoStreamMayBeWrittenLateOnTheDefaultStream) {
  const Device device;
  Video output = kFrame;
  output.on_device = false;
  Rig rig("backend=cuda method=none", kFrame, output, device.shared());
  const tonemap::gst::Pool pool = device.pool(kFrame, false);
  for (const int luma : {100, 150, 200}) {
    Buffer input = device_frame(pool, of_luma(16), kFrame);
    const tonemap::gst::Placement placement = placement_of(input.get(), device.context(), GST_MAP_WRITE);
    GstMapInfo map;
    ASSERT_TRUE(gst_buffer_map(input.get(), &map, placement.flags));
    hold_up(device, nullptr);
    {
      const CurrentContext current(device.context());
      check(cudaMemsetAsync(map.data, luma, placement.layout->offset[1], nullptr), "write");
    }
    gst_buffer_unmap(input.get(), &map);
    EXPECT_EQ(mean(to_picture(rig.push(std::move(input)).get(), output)[0]), luma);
  }
}

TEST_F(CudaRace, AnOddStrideOrAddressIsAnErrorThatSparesTheContext) {
  const Device device;
  const Video input{.format = "P010_10LE", .width = 64, .height = 36, .colorimetry = kPq, .on_device = true};
  const Picture codes = input.encode(landscape(64, 36));
  for (const auto& [padding_bytes, shift_bytes] : {std::pair{1, 0}, {2, 1}}) {
    Rig rig("backend=cuda", input, kFrame, device.shared());
    Layout layout(input, padding_bytes);
    layout.offsets[1] += shift_bytes;
    Buffer odd = device.upload(pack(codes, input, layout));
    add_video_meta(odd.get(), input, layout);
    EXPECT_FALSE(rig.push(std::move(odd)));
    EXPECT_TRUE(says_once(rig.log().errors(), "must be multiples of 2 bytes"));
    const Buffer output = rig.push(device_frame(device.pool(input, true), codes, input));
    ASSERT_TRUE(output);
    EXPECT_GT(deviation(to_picture(output.get(), kFrame)[0]), 20);
  }
}

// Two kernels share such a frame at once. Both need this frame's curve, and sharpening needs the work of both.
TEST_F(CudaRace, TheLastColumnsBeyondTheVectorsKeepStepWithTheRest) {
  const Video input{"P010_10LE", 1366, 768, kPq};
  const Image scene = landscape(input.width, input.height);
  const std::array frames{input.encode(scene), input.encode(dimmed(scene, 0.02))};
  for (const std::string properties : {"dither=false", "dither=false sharpen=0.5"}) {
    Direct cpu("backend=cpu " + properties, input, input.as("NV12"));
    Direct gpu("backend=cuda " + properties, input, input.as("NV12"));
    const auto first_frame = [&](Direct& engine, int index) {
      engine.restart();
      return engine.process(frames.at(index));
    };
    const std::array expected{first_frame(cpu, 0), first_frame(cpu, 1)};
    for (int frame = 0; frame < 10; ++frame) {
      ASSERT_LE(largest_difference(first_frame(gpu, frame % 2), expected.at(frame % 2)), 2) << properties << frame;
    }
  }
}

// As behind a tee, the consumer has a stream of its own. It is busy, and the producer takes its buffer back at once.
bool stays_intact_behind(const std::string& producer, const Device& device) {
  using Harness = std::unique_ptr<GstHarness, tonemap::gst::Free<gst_harness_teardown>>;
  const auto start = [&](const std::string& description, const Video& from, const Video& to) {
    const ObjectRef<GstElement> element(
        GST_ELEMENT(gst_object_ref_sink(gst_parse_launch(description.c_str(), nullptr))));
    gst_element_set_context(element.get(), device.shared());
    Harness harness(gst_harness_new_with_element(element.get(), "sink", "src"));
    gst_harness_set_caps_str(harness.get(), from.caps().c_str(), to.caps().c_str());
    return harness;
  };
  const Harness first = start(producer, kFrame, kFrame.as("I420"));
  const Harness second = start("cudaconvertscale", kFrame.as("I420"), kFrame);
  const tonemap::gst::Pool pool = device.pool(kFrame, true);
  std::array inputs{device_frame(pool, of_luma(50), kFrame), device_frame(pool, of_luma(100), kFrame),
                    device_frame(pool, of_luma(200), kFrame)};
  const auto through_both = [&](Buffer& input) {
    return Buffer(gst_harness_push_and_pull(second.get(), gst_harness_push_and_pull(first.get(), input.release())));
  };
  // A buffer that is in its pool already needs no allocation, which would wait for the whole device.
  const Buffer warm = through_both(inputs[0]);
  void* consumer_stream = placement_of(warm.get(), device.context(), GST_MAP_READ).stream.stream;
  Buffer again = device_frame(pool, of_luma(50), kFrame);
  through_both(again);
  g_usleep(20'000);
  hold_up(device, consumer_stream);
  const Buffer result = through_both(inputs[1]);
  const Buffer overwriting(gst_harness_push_and_pull(first.get(), inputs[2].release()));
  return std::abs(mean(to_picture(result.get(), kFrame)[0]) - 100) <= 1;
}

// docs/limits.md states this limit.
TEST_F(CudaRace, ABusyConsumerIsNoWorseOffThanBehindAStockElement) {
  if (!ObjectRef<GstElementFactory>(gst_element_factory_find("cudaconvertscale"))) {
    GTEST_SKIP() << "No cudaconvertscale";
  }
  const Device device;
  const bool ours = stays_intact_behind("cudatonemap method=none", device);
  const bool stock = stays_intact_behind("cudaconvertscale", device);
  RecordProperty("intact", testing::PrintToString(std::pair{ours, stock}));
  EXPECT_TRUE(ours || !stock);
}

TEST_F(CudaRace, TwoChainedElementsMayOpenTheGpuAtOnce) {
  const ObjectRef<GstElement> first = make_element("cudatonemap", "backend=cuda");
  const ObjectRef<GstElement> second = make_element("cudatonemap", "backend=cuda");
  ASSERT_TRUE(gst_element_link(first.get(), second.get()));
  // Each is held in its question to the other until both are asking.
  std::atomic<int> asking = 0;
  for (const auto& [element, name] : {std::pair{first.get(), "src"}, {second.get(), "sink"}}) {
    const ObjectRef<GstPad> pad(gst_element_get_static_pad(element, name));
    gst_pad_add_probe(
        pad.get(), static_cast<GstPadProbeType>(GST_PAD_PROBE_TYPE_QUERY_BOTH | GST_PAD_PROBE_TYPE_PUSH),
        [](GstPad*, GstPadProbeInfo* info, gpointer count) {
          if (GST_QUERY_TYPE(GST_PAD_PROBE_INFO_QUERY(info)) != GST_QUERY_CONTEXT) return GST_PAD_PROBE_OK;
          ++*static_cast<std::atomic<int>*>(count);
          g_usleep(200'000);
          return GST_PAD_PROBE_OK;
        },
        &asking, nullptr);
  }
  const auto start = [](GstElement* element) { return gst_element_set_state(element, GST_STATE_PAUSED); };
  std::array starts{std::async(std::launch::async, start, first.get()),
                    std::async(std::launch::async, start, second.get())};
  for (auto& started : starts) {
    // Threads that are stuck cannot be joined.
    if (started.wait_for(std::chrono::seconds(10)) != std::future_status::ready) g_error("The elements are deadlocked");
    EXPECT_EQ(started.get(), GST_STATE_CHANGE_SUCCESS);
  }
  EXPECT_GE(asking, 2);
  for (GstElement* element : {first.get(), second.get()}) gst_element_set_state(element, GST_STATE_NULL);
}

}  // namespace
}  // namespace test::cuda_race_test
