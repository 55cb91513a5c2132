// Input as it really comes: padded, untagged, wrongly tagged, interlaced.
#include "tests/support/backends.h"

namespace test::input_test {
namespace {

TEST_BOTH_BACKENDS(Input);

const Video kHdr{"P010_10LE", 64, 64, kPq};
const Video kSdr = kHdr.as("NV12");
const Video kSensor{"GRAY16_LE", 160, 120, ""};
const Video kGray = kSensor.as("GRAY8", kFullRange709);

TEST_P(Input, NoneWithTheSameSdrCapsKeepsEveryByte) {
  for (const Video& video : {kSdr, kSdr.as("I420", "bt601"), kSdr.as("YUY2"), kSdr.as("RGBA", "sRGB"),
                             kSdr.as("BGRx", "sRGB"), kSdr.as("I420_10LE"), kSdr.as("GRAY8", kFullRange709)}) {
    Picture codes = video.encode(flat(video, 0));
    unsigned state = 1;
    for (Plane& plane : codes) {
      for (double& code : plane.cells) {
        code = (state = (state * 1664525U) + 1013904223U) >> (32 - video.encoding().bits);
      }
    }
    const Buffer output = Rig(with("method=none dither=true"), video, video).push(to_buffer(codes, video));
    EXPECT_TRUE(bytes_of(output.get()) == pack(codes, video, Layout(video))) << video.format;
  }
}

TEST_P(Input, PaddingChangesNeitherPictureNorStatistics) {
  const Video video{"NV12", 33, 17};
  const Picture codes = video.encode(landscape(33, 17));
  for (const std::string method : {"adaptive", "equalize"}) {
    const auto run = [&](const Layout& layout) {
      Rig rig(with("post-messages=true method=" + method), video, video);
      const Picture output = to_picture(rig.push(to_buffer(codes, video, layout)).get(), video);
      return std::pair{output,
                       std::string(tonemap::gst::Text(gst_structure_to_string(rig.finish().at(0).get())).get())};
    };
    ASSERT_EQ(Layout(video, 28).strides[0], 64);
    EXPECT_TRUE(run(Layout(video, 28)) == run(Layout(video)));
    EXPECT_TRUE(run(Layout(video, 3, true)) == run(Layout(video)));
  }
}

TEST_P(Input, WrongOrAbsentMetadataChangesNothing) {
  Video input{"P010_10LE", 1024, 8, kPq};
  const Image ramp =
      Image::of(1024, 8, [](int x, int) { return reference::scaled({1, 1, 1}, 4000.0 * (x + 1) / 1024); });
  const Picture untagged = render(ramp, input, input.as("NV12"));
  EXPECT_LT(untagged[0].at(127, 0), untagged[0].at(255, 0));
  EXPECT_LT(untagged[0].at(255, 0), untagged[0].at(511, 0));
  for (const char* metadata : {",content-light-level=(string)600:200",
                               ",mastering-display-info=(string)35400:14600:8500:39850:6550:2300:15635:16450:1000:1"}) {
    input.more_fields = metadata;
    EXPECT_TRUE(render(ramp, input, input.as("NV12")) == untagged);
  }
}

TEST_P(Input, NewLightLevelMetadataCausesNoJump) {
  const auto play = [](const char* later_metadata) {
    Video input = kHdr;
    input.more_fields = ",content-light-level=(string)1000:400";
    Rig rig(with("method=adaptive"), input, kSdr);
    rig.process(landscape(64, 64));
    input.more_fields = later_metadata;
    rig.renegotiate(input, kSdr);
    return rig.process(dimmed(landscape(64, 64), 0.5));
  };
  EXPECT_TRUE(play(",content-light-level=(string)4000:400") == play(",content-light-level=(string)1000:400"));
}

TEST_P(Input, ANewSizeOrFormatInMidSceneCausesNoJump) {
  const Video small{"P010_10LE", 160, 90, kPq};
  const Video large{"P010_10LE", 320, 180, kPq};
  for (const std::string method : {"method=natural", "method=adaptive"}) {
    for (const Video& next : {large, small.as("I420_10LE", kPq)}) {
      Rig rig(with(method), small, small.as("NV12"));
      double before = 0;
      for (int frame = 0; frame < 16; ++frame) {
        before = mean(rig.process(dimmed(landscape(160, 90), 4 * std::exp2(-std::min(frame, 14) / 6.0)))[0]);
      }
      rig.renegotiate(next, next.as("NV12"));
      const Image scene = dimmed(landscape(next.width, next.height), 4 * std::exp2(-14 / 6.0));
      EXPECT_NEAR(mean(rig.process(scene)[0]), before, 1.5) << method << next.caps();
      EXPECT_GE(mean(render(scene, next, next.as("NV12"), method)[0]), before + 5) << "a fresh start would jump";
    }
  }
}

TEST_P(Input, AnSrgbTagOnCountsIsIgnored) {
  const Picture frame = thermal_scene(160, 120, 6743, 7077);
  EXPECT_TRUE(render(frame, kSensor.as("GRAY16_LE", "2:4:7:1"), kGray) == render(frame, kSensor, kGray));
}

TEST_P(Input, UntaggedTenBitIsSdrWithOneWarning) {
  const Video tagged{"I420_10LE", 64, 720};
  const Picture codes = tagged.encode(landscape(64, 720));
  Rig rig(with(), tagged.as("I420_10LE", ""), tagged.as("I420"));
  EXPECT_TRUE(rig.process(codes) == render(codes, tagged, tagged.as("I420")));
  rig.renegotiate(tagged.as("P010_10LE", ""), tagged.as("I420"));
  rig.process(codes);
  EXPECT_TRUE(says_once(rig.log().warnings(), "input-colorimetry"));
}

TEST_P(Input, InputColorimetryOverridesTheCaps) {
  for (const Video& truth : {Video{"P010_10LE", 64, 36, kPq}, Video{"RGBA64_LE", 64, 36, kPqRgb}}) {
    const Picture codes = truth.encode(landscape(64, 36));
    Rig rig(with("input-colorimetry=bt2100-pq"), truth.as(truth.format, ""), truth.as("NV12"));
    EXPECT_TRUE(rig.process(codes) == render(codes, truth, truth.as("NV12"))) << truth.format;
    EXPECT_TRUE(rig.log().warnings().empty());
  }
}

TEST_P(Input, MjpegIsFullRangeAndNeedsNoWarning) {
  const Video input{"Y42B", 64, 8, "1:4:0:0"};
  Picture codes = input.encode(flat(input, 0));
  codes[0] = Plane::of(64, 8, [](int x, int) { return x * 4; });
  Rig rig(with("method=none"), input, input.as("RGBA", "sRGB"));
  EXPECT_TRUE(rig.process(codes)[1] == codes[0]);
  EXPECT_TRUE(rig.log().warnings().empty());
}

TEST_P(Input, FieldsDoNotMix) {
  for (const std::string mode : {"interleaved", "mixed"}) {
    const Video video{.format = "I420", .interlaced = true};
    Picture codes = video.encode(flat(video, 0));
    codes[0] = Plane::of(64, 64, [](int, int y) { return y % 2 == 0 ? 16 : 235; });
    const Video labelled{.format = "I420", .more_fields = ",interlace-mode=" + mode};
    Rig rig(with("blur=3 sharpen=1"), labelled, labelled);
    Buffer input = to_buffer(codes, video);
    GST_BUFFER_FLAG_SET(input.get(), GST_VIDEO_BUFFER_FLAG_INTERLACED);
    EXPECT_TRUE(to_picture(rig.push(std::move(input)).get(), video) == codes) << mode;
    EXPECT_EQ(rig.process(codes) == codes, mode == "interleaved")
        << "an unflagged frame of a mixed stream is progressive";
  }
}

TEST_P(Input, AFlushingSeekStartsAfresh) {
  Rig rig(with("method=adaptive"), kHdr, kSdr);
  rig.process(landscape(64, 64));
  rig.flush();
  const Image darker = dimmed(landscape(64, 64), 0.3);  // which would be no cut
  EXPECT_TRUE(rig.process(darker) == render(darker, kHdr, kSdr, "method=adaptive"));
}

}  // namespace
}  // namespace test::input_test
