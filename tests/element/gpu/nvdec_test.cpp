// Behind NVIDIA's decoder.
#include "tests/support/backends.h"
#include "tests/support/element/pipeline.h"
#include "tests/support/gpu/clips.h"
#include "tests/support/gpu/device.h"

namespace test::nvdec_test {
namespace {

class Nvdec : public OnGpu {
 protected:
  void SetUp() override {
    OnGpu::SetUp();
    if (!IsSkipped() && !ObjectRef<GstElementFactory>(gst_element_factory_find("nvh265dec"))) {
      GTEST_SKIP() << "No nvh265dec";
    }
  }

  static std::string decoded(const std::string& clip, const std::string& properties = "") {
    return "filesrc location=" + clip + " ! qtdemux ! h265parse ! nvh265dec " + properties + " ! ";
  }
};

Picture picture_of(GstSample* sample) {
  GstVideoInfo info;
  gst_video_info_from_caps(&info, gst_sample_get_caps(sample));
  return to_picture(gst_sample_get_buffer(sample), {info.finfo->name, info.width, info.height});
}

bool has_cuda_caps(GstElement* element, const char* pad) {
  const Caps caps(gst_pad_get_current_caps(ObjectRef<GstPad>(gst_element_get_static_pad(element, pad)).get()));
  return gst_caps_features_contains(gst_caps_get_features(caps.get(), 0), "memory:CUDAMemory");
}

TEST_F(Nvdec, FramesStayOnTheDeviceAndMatchTheCpuEngine) {
  // From 1.24 the decoder can lend its own surfaces.
  const bool lends = g_object_class_find_property(G_OBJECT_GET_CLASS(make_element("nvh265dec").get()),
                                                  "num-output-surfaces") != nullptr;
  for (const std::string& clip : hevc_clips()) {
    Pipeline cpu(decoded(clip) + "video/x-raw ! cudatonemap backend=cpu dither=false" + kKeep);
    ASSERT_TRUE(cpu.run());
    const auto wanted = cpu.samples();
    for (const std::string surfaces : {"", "num-output-surfaces=8"}) {
      if (!lends && !surfaces.empty()) continue;
      Pipeline gpu(decoded(clip, surfaces) + "cudatonemap name=mapper dither=false" + kKeep);
      ASSERT_TRUE(gpu.run()) << clip;
      EXPECT_TRUE(has_cuda_caps(gpu.element("mapper").get(), "sink") &&
                  has_cuda_caps(gpu.element("mapper").get(), "src"));
      const auto samples = gpu.samples();
      ASSERT_EQ(samples.size(), wanted.size());
      ASSERT_GT(samples.size(), 5U);
      for (std::size_t frame = 0; frame < samples.size(); frame += 4) {
        EXPECT_LE(largest_difference(picture_of(samples[frame].get()), picture_of(wanted[frame].get())), 1)
            << clip << " " << frame;
      }
    }
  }
}

// An encoder copies through the host unless it is the same object.
TEST_F(Nvdec, TheOutputIsInTheDecodersContext) {
  Pipeline pipeline(decoded(hevc_clips()[0]) + "video/x-raw(memory:CUDAMemory) ! tee name=t ! queue ! cudatonemap" +
                    kKeep + " t. ! queue ! appsink name=decoded sync=false wait-on-eos=false");
  ASSERT_TRUE(pipeline.run());
  GstObject* context = context_of(gst_sample_get_buffer(pipeline.samples().at(0).get()));
  EXPECT_NE(context, nullptr);
  EXPECT_EQ(context, context_of(gst_sample_get_buffer(pipeline.samples("decoded").at(0).get())));
}

TEST_F(Nvdec, SeeksGiveTheSameFramesAgain) {
  Pipeline pipeline(decoded(hevc_clips()[0]) + "cudatonemap method=adaptive post-messages=true" + kKeep);
  ASSERT_TRUE(pipeline.run());
  const auto first = pipeline.samples();
  for (int seek = 0; seek < 5; ++seek) {
    ASSERT_TRUE(gst_element_seek_simple(pipeline.get(), GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, 0));
    ASSERT_TRUE(pipeline.run());
    const auto again = pipeline.samples();
    ASSERT_EQ(again.size(), first.size());
    EXPECT_TRUE(picture_of(again.front().get()) == picture_of(first.front().get()));
    EXPECT_TRUE(picture_of(again.back().get()) == picture_of(first.back().get()));
  }
  EXPECT_EQ(pipeline.log().take_stats().size(), 6 * first.size());
}

}  // namespace
}  // namespace test::nvdec_test
