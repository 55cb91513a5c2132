// CUDA memory, contexts and streams.
#include <future>

#include "core/format/pixel_format.h"
#include "cuda/runtime/resources.h"
#include "gst/caps/negotiation.h"
#include "tests/support/backends.h"
#include "tests/support/element/pipeline.h"
#include "tests/support/faults.h"
#include "tests/support/gpu/device.h"

namespace test::cuda_memory_test {
namespace {

using CudaMemory = OnGpu;
using tonemap::cuda::check;
using tonemap::gst::MiniRef;
using tonemap::gst::Pool;

const Video kHdr{.format = "P010_10LE", .width = 320, .height = 180, .colorimetry = kPq, .on_device = true};
const Video kSdr = kHdr.as("NV12");

Video on_host(Video video) {
  video.on_device = false;
  return video;
}

Picture through_host(const Picture& codes, const Video& input, const Video& output, const std::string& properties) {
  return Rig(properties, on_host(input), on_host(output)).process(codes);
}

// Overwrites the luma of a frame on its own stream, after a delay, and does not wait.
void write_late(const Device& device, GstBuffer* buffer, int byte) {
  const tonemap::gst::Placement placement = tonemap::gst::placement_of(buffer, device.context(), GST_MAP_WRITE);
  auto* stream = static_cast<cudaStream_t>(placement.stream.stream);
  GstMapInfo map;
  ASSERT_TRUE(gst_buffer_map(buffer, &map, placement.flags));
  {
    const CurrentContext current(device.context());
    check(cudaLaunchHostFunc(stream, [](void*) { g_usleep(300); }, nullptr), "delay");
    check(cudaMemsetAsync(map.data, byte, placement.layout->offset[1], stream), "write");
    // Memory with no stream must be finished when it is pushed.
    if (stream == nullptr) tonemap::cuda::wait(stream);
  }
  gst_buffer_unmap(buffer, &map);
}

TEST_F(CudaMemory, EveryOfferedFormatGivesThePictureOfSystemMemory) {
  const Device device;
  const Caps offered = tonemap::gst::template_caps(GST_PAD_SINK);
  for (const tonemap::PixelFormat& format : tonemap::pixel_formats()) {
    Video video = kHdr.as(format.name, format.family == tonemap::Family::kRgb ? "sRGB" : "bt709");
    video.width = 70;
    if (!gst_caps_can_intersect(offered.get(), Caps(gst_caps_from_string(video.caps().c_str())).get())) continue;
    const Video output = format.is_writable() ? video : video.as("NV12");
    const Picture codes = video.encode(landscape(70, 180));
    Rig rig("backend=cuda", video, output, device.shared());
    const Buffer result = rig.push(device_frame(device.pool(video, true), codes, video));
    ASSERT_TRUE(result) << format.name;
    EXPECT_EQ(context_of(result.get()), device.context().get());
    EXPECT_TRUE(to_picture(result.get(), output) == through_host(codes, video, output, "backend=cuda")) << format.name;
  }
}

TEST_F(CudaMemory, EitherEngineTakesEitherMemoryOnEitherPad) {
  const Device device;
  const Picture codes = kHdr.encode(landscape(320, 180));
  for (const std::string backend : {"backend=cuda", "backend=cpu"}) {
    for (const Video& input : {kHdr, on_host(kHdr)}) {
      for (const Video& output : {kSdr, on_host(kSdr), Video{}}) {
        Rig rig(backend, input, output, device.shared());
        const Buffer result =
            rig.push(input.on_device ? device_frame(device.pool(input, true), codes, input) : to_buffer(codes, input));
        ASSERT_TRUE(result);
        EXPECT_EQ(context_of(result.get()) != nullptr, output.format.empty() ? input.on_device : output.on_device);
        EXPECT_TRUE(to_picture(result.get(), kSdr) == through_host(codes, kHdr, kSdr, backend))
            << backend << input.caps();
      }
    }
  }
}

TEST_F(CudaMemory, FramesWrittenLateOnOtherStreamsMatchASynchronousRun) {
  const Device device;
  const Video input{.format = "NV12", .width = 64, .height = 36, .on_device = true};
  // With one buffer in each pool, an input that is let go too early is overwritten.
  const std::array pools{device.pool(input, true, 1), device.pool(input, true, 1)};
  Picture codes = input.encode(flat(input, 0));
  for (const Pool& pool : pools) device_frame(pool, codes, input);
  Rig late("backend=cuda post-messages=true", input, input, device.shared());
  Rig synchronous("backend=cuda", on_host(input), on_host(input));
  std::vector<Buffer> outputs;
  for (int frame = 0; frame < 1000; ++frame) {
    Buffer buffer = acquire(pools.at(frame / 7 % 2));
    write_late(device, buffer.get(), 16 + (frame % 200));
    outputs.push_back(late.push(std::move(buffer)));
  }
  EXPECT_EQ(late.finish().size(), 1000U);
  for (int frame = 0; frame < 1000; ++frame) {
    codes[0] = Plane(64, 36, 16 + (frame % 200));
    ASSERT_TRUE(to_picture(outputs[frame].get(), input) == synchronous.process(codes)) << frame;
  }
}

TEST_F(CudaMemory, ItFollowsInputToAnotherContext) {
  const Device first;
  const Device second;
  const Picture codes = kHdr.encode(landscape(320, 180));
  const Picture wanted = through_host(codes, kHdr, kSdr, "backend=cuda");
  Rig rig("backend=cuda", kHdr, kSdr, first.shared());
  for (const Device* device : {&first, &second, &second, &first}) {
    const Buffer result = rig.push(device_frame(device->pool(kHdr, true), codes, kHdr));
    ASSERT_TRUE(result);
    EXPECT_EQ(context_of(result.get()), device->context().get());
    EXPECT_TRUE(to_picture(result.get(), kSdr) == wanted);
  }
}

TEST_F(CudaMemory, NeighboursShareOneContextAndATeeFeedsTwo) {
  const std::string source = "videotestsrc num-buffers=20 pattern=ball ! " + on_host(kHdr).caps() +
                             " ! cudatonemap ! video/x-raw(memory:CUDAMemory)";
  Pipeline teed(source + " ! tee name=t ! queue ! cudatonemap blur=1" + kKeep +
                " t. ! queue ! cudatonemap exposure=1 ! appsink name=other sync=false wait-on-eos=false");
  Pipeline alone(source + " ! cudatonemap blur=1" + kKeep);
  ASSERT_TRUE(teed.run() && alone.run());
  const auto samples = teed.samples();
  const auto others = teed.samples("other");
  const auto wanted = alone.samples();
  ASSERT_EQ(samples.size() + others.size() + wanted.size(), 60U);
  for (std::size_t frame = 0; frame < 20; ++frame) {
    GstBuffer* buffer = gst_sample_get_buffer(samples[frame].get());
    EXPECT_NE(context_of(buffer), nullptr);
    EXPECT_EQ(context_of(buffer), context_of(gst_sample_get_buffer(others[frame].get())));
    EXPECT_TRUE(to_picture(buffer, kSdr) == to_picture(gst_sample_get_buffer(wanted[frame].get()), kSdr));
  }
}

TEST_F(CudaMemory, SixteenElementsEachEqualTheirSoloResult) {
  const Device device;
  const auto play = [&](int index) {
    Rig rig("backend=cuda sharpen=1 method=" + method_names().at(index % 10), kHdr, kSdr, device.shared());
    const Pool pool = device.pool(kHdr, true);
    const std::array frames{device_frame(pool, kHdr.encode(landscape(320, 180, index)), kHdr),
                            device_frame(pool, kHdr.encode(dimmed(landscape(320, 180, index), 0.7)), kHdr)};
    Buffer output;
    for (int frame = 0; frame < 200; ++frame) {
      output = rig.push(Buffer(gst_buffer_copy(frames.at(frame / 50 % 2).get())));
    }
    return to_picture(output.get(), kSdr);
  };
  std::vector<std::future<Picture>> together(16);
  for (int index = 0; index < 16; ++index) together[index] = std::async(std::launch::async, play, index);
  for (const auto& result : together) result.wait();
  for (int index = 0; index < 16; ++index) EXPECT_TRUE(together[index].get() == play(index)) << index;
}

TEST_F(CudaMemory, RestartsOnTheApplicationsContextGiveEverythingBack) {
  const Device device;
  const int handles = live_cuda_handles();
  Pipeline pipeline("videotestsrc num-buffers=2 ! " + on_host(kHdr).caps() +
                    " ! cudatonemap ! video/x-raw(memory:CUDAMemory) ! cudatonemap ! video/x-raw ! fakesink");
  const MiniRef<GstContext> lasting = device.lasting_context();
  gst_element_set_context(pipeline.get(), lasting.get());
  const int references = GST_OBJECT_REFCOUNT_VALUE(device.context().get());
  std::int64_t warm_bytes = 0;
  for (int restart = 0; restart < 205; ++restart) {
    if (restart == 5) warm_bytes = device.used_bytes();
    ASSERT_TRUE(pipeline.run());
    ASSERT_GT(GST_OBJECT_REFCOUNT_VALUE(device.context().get()), references);
    pipeline.stop();
  }
  EXPECT_EQ(GST_OBJECT_REFCOUNT_VALUE(device.context().get()), references);
  EXPECT_EQ(live_cuda_handles(), handles);
  EXPECT_LE(device.used_bytes() - warm_bytes, 2 << 20);
}

TEST_F(CudaMemory, ExhaustedDeviceMemoryIsAnErrorThatSaysSo) {
  const Device device;
  Pipeline pipeline(
      "videotestsrc num-buffers=1 pattern=black ! video/x-raw,format=NV12,width=8192,height=8192 ! cudatonemap ! "
      "fakesink");
  gst_element_set_context(pipeline.get(), device.lasting_context().get());
  {
    const CurrentContext current(device.context());
    std::size_t free_bytes = 0;
    std::size_t total_bytes = 0;
    check(cudaMemGetInfo(&free_bytes, &total_bytes), "count its memory");
    const auto ballast = tonemap::cuda::allocate_device<char>(free_bytes - (std::size_t{128} << 20U));
    EXPECT_FALSE(pipeline.run());
    EXPECT_TRUE(says_once(pipeline.log().errors(), "bytes of device memory: out of memory"));
    pipeline.stop();
  }
  EXPECT_TRUE(pipeline.run());
}

TEST_F(CudaMemory, AFrameOf16384x8192PassesInStrips) {
  const Video video{"NV12", 16384, 8192};
  Bytes bytes(Layout(video).size_bytes);
  unsigned state = 1;
  for (std::uint8_t& byte : bytes) byte = (state = (state * 1664525U) + 1013904223U) >> 24U;
  const Buffer input(gst_buffer_new_memdup(bytes.data(), bytes.size()));
  const Buffer output(gst_buffer_new_allocate(nullptr, bytes.size(), nullptr));
  ASSERT_EQ(Rig("backend=cuda method=none", video, video).transform_into(input.get(), output.get()), GST_FLOW_OK);
  EXPECT_TRUE(bytes_of(output.get()) == bytes);
}

}  // namespace
}  // namespace test::cuda_memory_test
