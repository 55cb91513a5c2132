// When the output is HDR, and what its caps say of its light.
#include "tests/support/backends.h"
#include "tests/support/element/pipeline.h"

namespace test::hdr_caps_test {
namespace {

TEST_BOTH_BACKENDS(HdrCaps);

const Video kGraded{.format = "P010_10LE",
                    .colorimetry = kPq,
                    .more_fields =
                        ",content-light-level=(string)4000:900,mastering-display-info=(string)"
                        "34000:16000:13250:34500:7500:3000:15635:16450:40000000:50"};

Caps caps_after_a_frame(Rig& rig, const Video& input) {
  EXPECT_TRUE(rig.push(to_buffer(input.encode(flat(input, 100)), input)));
  return Caps(gst_pad_get_current_caps(rig.harness()->sinkpad));
}

// The display's peak, MaxCLL and MaxFALL, in nits.
std::vector<guint> light_levels(const Caps& caps) {
  GstVideoMasteringDisplayInfo display;
  GstVideoContentLightLevel content;
  if (!gst_video_mastering_display_info_from_caps(&display, caps.get()) ||
      !gst_video_content_light_level_from_caps(&content, caps.get())) {
    return {};
  }
  return {display.max_display_mastering_luminance / 10000, content.max_content_light_level,
          content.max_frame_average_light_level};
}

TEST_P(HdrCaps, LightLevelsAreTheOutputsOwnAndFollowThePeak) {
  for (const char* colorimetry : {kPq, kHlg}) {
    Rig rig(with("target-peak=600"), kGraded, kGraded.as("P010_10LE", colorimetry));
    EXPECT_EQ(light_levels(caps_after_a_frame(rig, kGraded)), (std::vector<guint>{600, 600, 0}));
    rig.set("target-peak=1500");
    EXPECT_EQ(light_levels(caps_after_a_frame(rig, kGraded)), (std::vector<guint>{1500, 1500, 0}));
    rig.set("sharpen=1");
    EXPECT_EQ(light_levels(caps_after_a_frame(rig, kGraded)), (std::vector<guint>{1500, 0, 0}));
  }
  const Video sdr = kGraded.as("NV12");
  Rig promoted(with(), sdr, sdr.as("P010_10LE", kPq));
  EXPECT_EQ(light_levels(caps_after_a_frame(promoted, sdr)), (std::vector<guint>{1000, 203, 0}));
  Rig mapped(with(), kGraded, sdr);
  EXPECT_TRUE(light_levels(caps_after_a_frame(mapped, kGraded)).empty());
}

TEST_P(HdrCaps, PqWhoseLightIsKeptKeepsItsMetadataAsThatChanges) {
  const auto with_content = [](const std::string& levels) {
    Video video = kGraded;
    video.more_fields.replace(video.more_fields.find("4000:900"), 8, levels);
    return video;
  };
  const Video output = kGraded.as("P010_10LE", kPq);
  for (const char* settings : {"method=none target-peak=10000", ""}) {
    Rig rig(with(settings), with_content("300:120"), output);
    EXPECT_EQ(light_levels(caps_after_a_frame(rig, kGraded)), (std::vector<guint>{4000, 300, 120}));
    rig.renegotiate(with_content("500:200"), output);
    EXPECT_EQ(light_levels(caps_after_a_frame(rig, kGraded)), (std::vector<guint>{4000, 500, 200}));
    rig.set("exposure=1 target-peak=1000");
    EXPECT_EQ(light_levels(caps_after_a_frame(rig, kGraded)), (std::vector<guint>{1000, 1000, 0}));
  }
}

TEST_P(HdrCaps, OnlyDownstreamThatTakesNothingElseGetsHdr) {
  for (const auto& [downstream, wanted] :
       {std::pair{"video/x-raw,format=P010_10LE", "format=P010_10LE,colorimetry=bt709"},
        {"video/x-raw,format=P010_10LE,colorimetry=bt2100-hlg;video/x-raw,format=I420",
         "format=I420,colorimetry=bt709"},
        {"video/x-raw,format=RGB10A2_LE", "format=RGB10A2_LE,colorimetry=1:1:5:1"},
        {"video/x-raw,colorimetry=bt2100-hlg", "format=P010_10LE,colorimetry=bt2100-hlg"},
        {"video/x-raw,format={NV12,I420_10LE},colorimetry=bt2100-pq", "format=I420_10LE,colorimetry=bt2100-pq"}}) {
    Rig rig(with(), kGraded, {});
    gst_harness_set_sink_caps_str(rig.harness(), downstream);
    EXPECT_TRUE(gst_caps_is_subset(caps_after_a_frame(rig, kGraded).get(),
                                   Caps(gst_caps_from_string(("video/x-raw," + std::string(wanted)).c_str())).get()))
        << rig.output_caps();
  }
}

TEST_P(HdrCaps, HdrOnlyPutsSdrWhiteAtReferenceWhite) {
  const Video sdr{"NV12"};
  EXPECT_NEAR(mean(render(flat(sdr, kWhiteNits), sdr, sdr.as("P010_10LE", kPq), "hdr-only=true exposure=-1")[0]), 573,
              1);
  EXPECT_NEAR(mean(render(flat(sdr, kWhiteNits), sdr, sdr.as("P010_10LE", kHlg), "hdr-only=true")[0]), 721, 1);
}

TEST_P(HdrCaps, SubtitlesAreReferenceWhiteAndNotThePeak) {
  if (!ObjectRef<GstElementFactory>(gst_element_factory_find("textoverlay"))) GTEST_SKIP() << "No textoverlay";
  const Video output{"P010_10LE", 320, 180, kPq};
  Pipeline pipeline("videotestsrc num-buffers=2 pattern=black ! " + output.caps() +
                    " ! textoverlay text=Subtitle font-desc=40 ! cudatonemap " + with() + " ! " + output.caps() +
                    kKeep);
  ASSERT_TRUE(pipeline.run());
  EXPECT_NEAR(percentile(to_picture(gst_sample_get_buffer(pipeline.samples().at(1).get()), output)[0], 100), 573, 6);
}

}  // namespace
}  // namespace test::hdr_caps_test
