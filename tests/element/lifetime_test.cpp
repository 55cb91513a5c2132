// Long lives: renegotiation, restarts, other threads and many elements.
#include <thread>

#include "tests/support/backends.h"
#include "tests/support/element/mischief.h"
#include "tests/support/element/pipeline.h"

namespace test::lifetime_test {
namespace {

TEST_BOTH_BACKENDS(Lifetime);
TEST_BOTH_BACKENDS(Threads);

constexpr std::int64_t kFlatBytes = 1 << 20;  // less than one engine

const Video kHdr{"P010_10LE", 64, 36, kPq};
const Video kSdr = kHdr.as("NV12");

TEST_P(Lifetime, AHundredChangesOfCapsLoseNoFrameAndNoMemory) {
  const std::vector<Video> inputs{
      kHdr, {"P010_10LE", 64, 36, kHlg}, {"YUY2", 320, 180}, {"GRAY8", 33, 17, ""}, {"RGBA_F32LE", 50, 50, kLinearRgb}};
  Rig rig(with("post-messages=true"), kHdr, {});
  std::int64_t warm_bytes = 0;
  std::size_t reports = 0;
  for (std::size_t change = 0; change < 110; ++change) {
    if (change == 10) warm_bytes = heap_bytes();
    const Video& input = inputs[change % inputs.size()];
    rig.renegotiate(input, {});
    ASSERT_TRUE(rig.push(to_buffer(input.encode(flat(input, 20)), input))) << change;
    reports += rig.log().take_stats().size();
  }
  EXPECT_LT(heap_bytes() - warm_bytes, kFlatBytes);
  EXPECT_EQ(reports + rig.finish().size(), 110U);
}

TEST_P(Lifetime, TwoHundredRestartsLeaveMemoryFlat) {
  Pipeline pipeline("videotestsrc num-buffers=2 ! " + kHdr.caps() + " ! cudatonemap blur=1 " + with() + " ! fakesink");
  std::int64_t warm_bytes = 0;
  for (int restart = 0; restart < 205; ++restart) {
    if (restart == 5) warm_bytes = heap_bytes();
    ASSERT_TRUE(pipeline.run());
    pipeline.stop();
  }
  EXPECT_LT(heap_bytes() - warm_bytes, kFlatBytes);
}

TEST_P(Threads, EveryPropertyMayBeSetWhilePlaying) {
  const Scratch scratch;
  Rig rig(with("n-threads=3"), kHdr, {});
  const Picture codes = kHdr.encode(landscape(64, 36));
  Mischief mischief(scratch.write("a.cube", "LUT_1D_SIZE 2\n1 1 1\n0 0 0\n"));
  const std::jthread setter([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) mischief.change_a_property(rig.element());
  });
  for (int frame = 0; frame < 300; ++frame) {
    ASSERT_TRUE(rig.push(to_buffer(codes, kHdr))) << testing::PrintToString(rig.log().errors());
    rig.log().take_stats();
  }
}

TEST_P(Threads, EachFrameUsesOneSetOfValues) {
  const Video input{"P010_10LE", 320, 180, kPq};
  const Picture codes = input.encode(landscape(320, 180));
  const Picture plain = render(codes, input, input.as("NV12"));
  const Picture darker = render(codes, input, input.as("NV12"), "exposure=-1");
  Rig rig(with("n-threads=3"), input, input.as("NV12"));
  const std::jthread setter([&](const std::stop_token& stop) {
    for (double stops = 0; !stop.stop_requested(); stops = -1 - stops) {
      g_object_set(rig.element(), "exposure", stops, nullptr);
    }
  });
  for (int frame = 0; frame < 30; ++frame) {
    const Picture output = rig.process(codes);
    ASSERT_TRUE(output == plain || output == darker);
  }
}

}  // namespace
}  // namespace test::lifetime_test
