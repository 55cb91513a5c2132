// What carries over from one frame to the next, and what must not.
#include "tests/support/backends.h"

namespace test::continuity_test {
namespace {

TEST_BOTH_BACKENDS(Continuity);

const Video kHdr{"P010_10LE", 64, 36, kPq};
const Video kSdr = kHdr.as("NV12");

TEST_P(Continuity, EachMessageCountsOnlyItsOwnFrame) {
  const Video grey = kHdr.as("GRAY8");
  Rig rig(with("post-messages=true method=none"), grey, grey);
  for (int frame = 0; frame < 3; ++frame) rig.process(greys(grey, {0, 50, 50, kWhiteNits}));
  const std::vector<Structure> messages = rig.finish();
  ASSERT_EQ(messages.size(), 3U);
  for (const Structure& message : messages) {
    for (const char* field : {"clipped-low", "clipped-high"}) {
      double share = 0;
      EXPECT_TRUE(gst_structure_get_double(message.get(), field, &share));
      EXPECT_NEAR(share, 0.25, 0.01) << field;
    }
  }
}

TEST_P(Continuity, AChangeFromHdrToSdrStartsAsANewElementDoes) {
  const Image dim = dimmed(landscape(64, 36), 0.05);
  Rig rig(with("method=adaptive"), kHdr, kSdr);
  rig.process(dim);
  rig.renegotiate(kSdr, kSdr);
  EXPECT_EQ(rig.process(dim), render(dim, kSdr, kSdr, "method=adaptive"));
}

TEST_P(Continuity, AFlushForgetsASceneThatIsTooSimilarForACut) {
  const Image dimmer = dimmed(landscape(64, 36), 2.5);
  Rig rig(with(), kHdr, kSdr);
  rig.process(dimmed(landscape(64, 36), 4));
  rig.flush();
  EXPECT_EQ(rig.process(dimmer), render(dimmer, kHdr, kSdr));
}

TEST_P(Continuity, ReversePlayAdaptsAtThePaceOfForwardPlay) {
  const auto play = [](int direction) {
    const Rig rig(with(), kHdr, kSdr);
    Buffer output;
    for (int frame = 0; frame < 4; ++frame) {
      Buffer input = to_buffer(kHdr.encode(dimmed(landscape(64, 36), frame == 0 ? 4 : 2.5)), kHdr);
      GST_BUFFER_PTS(input.get()) = (10 + (direction * frame)) * GST_SECOND / 30;
      output.reset(gst_harness_push_and_pull(rig.harness(), input.release()));
    }
    return to_picture(output.get(), kSdr);
  };
  EXPECT_LE(largest_difference(play(-1), play(1)), 1);
  EXPECT_GT(largest_difference(play(1), render(dimmed(landscape(64, 36), 2.5), kHdr, kSdr)), 3);
}

TEST_P(Continuity, PaddingNeverBecomesAlpha) {
  const Video padded = kHdr.as("RGBx", "sRGB");
  for (const char* properties : {"method=none", "method=adaptive"}) {
    Buffer input = to_buffer(padded.encode(landscape(64, 36)), padded);
    for (gsize byte = 3; byte < gst_buffer_get_size(input.get()); byte += 4) gst_buffer_memset(input.get(), byte, 0, 1);
    const Bytes output = bytes_of(Rig(with(properties), padded, kHdr.as("RGBA", "sRGB")).push(std::move(input)).get());
    for (std::size_t byte = 3; byte < output.size(); byte += 4) ASSERT_EQ(output[byte], 255) << properties;
  }
}

}  // namespace
}  // namespace test::continuity_test
