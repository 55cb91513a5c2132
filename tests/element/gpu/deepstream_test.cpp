// Between DeepStream's own elements. TONEMAP_NVMM_FRAMES sets the length of the long run.
#include <dlfcn.h>

#include "tests/support/backends.h"
#include "tests/support/element/pipeline.h"
#include "tests/support/gpu/clips.h"
#include "tests/support/gpu/device.h"

namespace test::deepstream_test {
namespace {

const std::string kNvmm = "video/x-raw(memory:NVMM)";
const std::string kCuda = "video/x-raw(memory:CUDAMemory)";

class DeepStream : public OnGpu {
 protected:
  void SetUp() override {
    OnGpu::SetUp();
    if (!IsSkipped() && !ObjectRef<GstElementFactory>(gst_element_factory_find("nvvideoconvert"))) {
      GTEST_SKIP() << "No DeepStream";
    }
  }

  static std::string decoded(const std::string& clip) {
    return "filesrc location=" + clip + " ! qtdemux ! h265parse ! nvv4l2decoder ! ";
  }

  static std::string uploaded(const std::string& caps, int frames) {
    return "videotestsrc pattern=ball foreground-color=0xffe08030 background-color=0xff204060 num-buffers=" +
           std::to_string(frames) + " ! video/x-raw," + caps + " ! nvvideoconvert ! " + kNvmm + "," + caps + " ! ";
  }
};

ObjectRef<GstPad> mapper_pad(const Pipeline& pipeline, const char* name) {
  return ObjectRef<GstPad>(gst_element_get_static_pad(pipeline.element("mapper").get(), name));
}

bool has_nvmm_caps(const Pipeline& pipeline, const char* pad) {
  const Caps caps(gst_pad_get_current_caps(mapper_pad(pipeline, pad).get()));
  return gst_caps_features_contains(gst_caps_get_features(caps.get(), 0), "memory:NVMM");
}

// Calls `watch(buffer)` for each buffer that passes a pad of the mapper. It must outlive the run.
template <class Watch>
void add_probe(const Pipeline& pipeline, const char* pad, Watch& watch) {
  gst_pad_add_probe(
      mapper_pad(pipeline, pad).get(), GST_PAD_PROBE_TYPE_BUFFER,
      [](GstPad*, GstPadProbeInfo* info, gpointer data) {
        (*static_cast<Watch*>(data))(GST_PAD_PROBE_INFO_BUFFER(info));
        return GST_PAD_PROBE_OK;
      },
      &watch, nullptr);
}

void expect_same_video(Pipeline& pipeline, const Samples& wanted) {
  ASSERT_TRUE(pipeline.run()) << testing::PrintToString(pipeline.log().errors());
  const Samples samples = pipeline.samples();
  ASSERT_EQ(samples.size(), wanted.size());
  ASSERT_GT(samples.size(), 2U);
  double worst_codes = 0;
  for (std::size_t frame = 0; frame < samples.size(); ++frame) {
    worst_codes = std::max(worst_codes, largest_byte_difference(samples[frame].get(), wanted[frame].get()));
  }
  EXPECT_LE(worst_codes, 1);
}

Samples video_of(const std::string& description) {
  Pipeline pipeline(description + kKeep);
  EXPECT_TRUE(pipeline.run()) << description;
  return pipeline.samples();
}

TEST_F(DeepStream, TheDecodersFramesStayInNvmmAndMatchTheCpuEngine) {
  for (const std::string& clip : hevc_clips()) {
    for (const std::string size : {"", ",width=640,height=360", ",width=160,height=160,pixel-aspect-ratio=1/1"}) {
      SCOPED_TRACE(clip + size);
      const Samples wanted = video_of(decoded(clip) + "nvvideoconvert ! video/x-raw,format=P010_10LE ! " +
                                      "cudatonemap backend=cpu ! video/x-raw,format=NV12" + size);
      Pipeline gpu(decoded(clip) + "cudatonemap name=mapper ! " + kNvmm + size +
                   " ! nvvideoconvert ! video/x-raw,format=NV12" + kKeep);
      expect_same_video(gpu, wanted);
      EXPECT_TRUE(has_nvmm_caps(gpu, "sink") && has_nvmm_caps(gpu, "src"));
    }
  }
}

TEST_F(DeepStream, EveryPairOfMemoriesGivesTheSamePicture) {
  const std::string source = uploaded("format=P010_10LE,width=1280,height=720,colorimetry=bt2100-pq", 8);
  const std::string on_host = source + "nvvideoconvert ! video/x-raw,format=P010_10LE ! ";
  const Samples wanted = video_of(on_host + "cudatonemap backend=cpu ! video/x-raw,format=NV12");
  const std::string from_nvmm = " ! nvvideoconvert ! video/x-raw,format=NV12";
  for (const std::string& description :
       {source + "cudatonemap ! video/x-raw", source + "cudatonemap ! " + kCuda + " ! cudadownload ! video/x-raw",
        on_host + "cudatonemap ! " + kNvmm + from_nvmm,
        on_host + "cudaupload ! " + kCuda + " ! cudatonemap ! " + kNvmm + from_nvmm,
        source + "cudatonemap backend=cpu ! " + kNvmm + from_nvmm,
        source + "cudatonemap ! " + kNvmm + ",nvbuf-memory-type=nvbuf-mem-cuda-unified" + from_nvmm,
        source + "cudatonemap ! " + kNvmm + ",nvbuf-memory-type=nvbuf-mem-cuda-pinned" + from_nvmm}) {
    SCOPED_TRACE(description);
    Pipeline pipeline(description + kKeep);
    expect_same_video(pipeline, wanted);
  }
}

TEST_F(DeepStream, EveryFormatIsLaidOutAsDeepStreamHasIt) {
  for (const std::string format :
       {"P010_10LE", "NV12", "I420", "UYVY", "Y444", "RGBA", "BGRx", "RGB", "BGR", "GRAY8", "GRAY16_LE"}) {
    SCOPED_TRACE(format);
    const std::string caps = "format=" + format + ",width=324,height=182";
    const std::string download = "nvvideoconvert ! video/x-raw," + caps;
    const Samples wanted = video_of(uploaded(caps, 3) + download + " ! cudatonemap backend=cpu ! video/x-raw," + caps);
    Pipeline pipeline(uploaded(caps, 3) + "cudatonemap backend=cpu ! " + kNvmm + "," + caps + " ! " + download + kKeep);
    expect_same_video(pipeline, wanted);
  }
}

TEST_F(DeepStream, TheConverterKeepsSystemMemoryOnBothSides) {
  Pipeline pipeline(decoded(hevc_clips()[0]) + "nvvideoconvert ! cudatonemap name=mapper ! nvvideoconvert ! fakesink");
  ASSERT_TRUE(pipeline.run());
  EXPECT_FALSE(has_nvmm_caps(pipeline, "sink") || has_nvmm_caps(pipeline, "src"));
}

TEST_F(DeepStream, TheDecodersFramesStayInNvmmWithNoCapsFilter) {
  Pipeline pipeline(decoded(hevc_clips()[0]) + "cudatonemap name=mapper ! nvvideoconvert ! video/x-raw ! fakesink");
  ASSERT_TRUE(pipeline.run());
  EXPECT_TRUE(has_nvmm_caps(pipeline, "sink") && has_nvmm_caps(pipeline, "src"));
}

TEST_F(DeepStream, ItsMetasComeThrough) {
  using Copy = gpointer (*)(gpointer, gpointer);
  using Release = void (*)(gpointer, gpointer);
  void* library = dlopen("libnvdsgst_meta.so", RTLD_NOW);
  const auto add_meta = reinterpret_cast<GstMeta* (*)(GstBuffer*, gpointer, gpointer, Copy, Release)>(
      dlsym(library, "gst_buffer_add_nvds_meta"));
  ASSERT_NE(add_meta, nullptr);
  Pipeline pipeline(uploaded("format=NV12,width=320,height=180", 5) + "cudatonemap name=mapper ! " + kNvmm +
                    ",width=160 ! fakesink");
  GType api = G_TYPE_NONE;
  int arrived = 0;
  auto attach = [&](GstBuffer* buffer) {
    api = add_meta(
              buffer, &api, nullptr, [](gpointer data, gpointer) { return data; }, [](gpointer, gpointer) {})
              ->info->api;
  };
  auto count = [&](GstBuffer* buffer) { arrived += static_cast<int>(gst_buffer_get_n_meta(buffer, api)); };
  add_probe(pipeline, "sink", attach);
  add_probe(pipeline, "src", count);
  ASSERT_TRUE(pipeline.run());
  EXPECT_EQ(arrived, 5);
}

TEST_F(DeepStream, ALongRunLosesNoFrameAndNoMemory) {
  constexpr std::int64_t kAllowedGrowthBytes = 2'000'000;
  const int frames = from_environment("TONEMAP_NVMM_FRAMES", 3000);
  Pipeline pipeline(
      "videotestsrc num-buffers=1 ! video/x-raw,format=P010_10LE,width=640,height=360,colorimetry=bt2100-pq ! "
      "imagefreeze num-buffers=" +
      std::to_string(frames) + " ! nvvideoconvert ! " + kNvmm +
      " ! cudatonemap name=mapper ! queue max-size-buffers=2 ! nvvideoconvert ! " + kNvmm + ",format=RGBA ! fakesink");
  const Device& device = Device::lasting();
  int received = 0;
  std::vector<std::array<std::int64_t, 2>> used_bytes;
  auto count = [&](GstBuffer*) {
    ++received;
    if (received == frames / 10 || received == frames) used_bytes.push_back({heap_bytes(), device.used_bytes()});
  };
  add_probe(pipeline, "src", count);
  ASSERT_TRUE(pipeline.run(600));
  ASSERT_EQ(received, frames);
  EXPECT_TRUE(has_nvmm_caps(pipeline, "sink") && has_nvmm_caps(pipeline, "src"));
  EXPECT_LE(used_bytes[1][0] - used_bytes[0][0], kAllowedGrowthBytes);
  EXPECT_LE(used_bytes[1][1] - used_bytes[0][1], kAllowedGrowthBytes);
}

}  // namespace
}  // namespace test::deepstream_test
